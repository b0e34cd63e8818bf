#include "subcommand.h"

#include "failure.h"
#include "memory_limit.h"
#include "progress.h"
#include "report.h"
#include "solver.h"

#include <inttypes.h>

/* The random part's eigenvalues are within about 1.2 sqrt(n) of zero, so the shift makes the matrix
 * positive definite while every entry still matters to the residual. */
static struct matrix generate(int64_t n)
{
    struct matrix a = matrix_random(n, n, false);
    for (int64_t j = 0; j < n; j++) {
        set_entry(&a, j, j, 2 * sqrt((double)n));
        for (int64_t i = 0; i < j; i++)
            set_entry(&a, i, j, entry(&a, j, i));
    }
    return a;
}

static double cholesky_seconds(int64_t n)
{
    struct factorization f = factorize(METHOD_CHOLESKY, generate(n));
    factorization_free(&f);
    return f.run.seconds;
}

/* Doubling n takes 8 times as long, and QR 4 times as long as Cholesky: under 2 s at this size. */
static int64_t choose_size(void)
{
    int64_t n = 256;
    cholesky_seconds(n); /* starts the threads and devices */
    while (cholesky_seconds(n) < 0.05 && n < 8192 &&
           solver_memory(2.0 * (double)n, 2.0 * (double)n, 1, false) < memory_limit().bytes / 2)
        n *= 2;
    return n;
}

/* Solving for a random vector, with no refinement, probes every entry of the factors. */
static double probe(const struct factorization *f, const struct matrix *a)
{
    struct system system = {*a, matrix_random(a->rows, 1, false), .trans = 'N'};
    struct iterate z = iterate_make(&system, 0, 1);
    struct matrix w = matrix_copy(&system.b, z.height);
    factorization_solve(f, &w);
    for (int64_t i = 0; i < z.height; i++)
        z.unknowns[i] = entry(&w, i, 0);
    const double residual = iterate_measure(&z);
    iterate_free(&z);
    matrix_free(&system.b);
    matrix_free(&w);
    return residual;
}

static void demonstrate(enum method method, const char *name, const struct matrix *a)
{
    struct factorization f = factorize(method, matrix_copy(a, a->rows));
    if (f.pivot)
        fail(EXIT_NUMERICAL, "%s failed at pivot %" PRId64, name, f.pivot);
    const double residual = probe(&f, a);
    progress_clear();
    putchar('\n');
    report(stdout, "method", "%s", name);
    report_run(stdout, &f.run);
    report(stdout, "residual", "%.2g (scaled; under 30 is rounding error)", residual);
    if (!is_rounding_error(residual))
        fail(EXIT_NUMERICAL, "the residual of %s is too large", name);
    factorization_free(&f);
}

void run_demonstration(void)
{
    start_library();
    struct matrix a = generate(choose_size());
    report(stdout, "matrix", "%" PRId64 " x %" PRId64 ", real, generated", a.rows, a.columns);
    demonstrate(METHOD_CHOLESKY, "Cholesky", &a);
    demonstrate(METHOD_QR, "QR", &a);
    matrix_free(&a);
}
