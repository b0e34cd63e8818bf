/* Times a strided batch: one call of Ashlar's, or an OpenMP loop over a peer on one thread. */
#include <ashlar/ashlar.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/element.h"
#include "base/memory.h"
#include "host/batches.h"

enum { BATCH_ROUTINES = BATCH_GELS + 1, DEFAULT_BYTES = 16 << 20, WORK_COLS = 64 };

static const char *const names[BATCH_ROUTINES] = {"potrf", "potrs", "posv",  "getrf",
                                                  "getrs", "gesv",  "geqrf", "gels"};

/* The routine whose identity checks the result. */
static const enum routine checked_as[BATCH_ROUTINES] = {POTRF, POSV, POSV,  GETRF,
                                                        GELS,  GELS, GEQRF, GELS};

bool parse_batch(const char *text, struct batch_case *c)
{
    char name[16], single[200];
    int length = 0;
    if (sscanf(text, "%15[a-z]_batch%n", name, &length) != 1 || length == 0)
        return false;
    c->routine = 0;
    while (c->routine < (int)BATCH_ROUTINES && strcmp(name + 1, names[c->routine]) != 0)
        c->routine++;
    if (c->routine == (int)BATCH_ROUTINES)
        return false;
    snprintf(single, sizeof single, "%c%s%s", *name, routine_names[checked_as[c->routine]],
             text + length);
    struct bench_case *one = &c->one;
    if (!parse_case(single, one))
        return false;
    if (!strstr(text, "batch="))
        one->batch = max64(DEFAULT_BYTES / (one->m * one->n * element_bytes(one->precision)), 8);
    return one->m == one->n || (c->routine != BATCH_GETRS && c->routine != BATCH_GESV);
}

/* The matrices follow each other with no gaps. B serves as tau too. */
struct arrays {
    struct view a, b; /* all the storage */
    int64_t *ipiv;
};

static struct view new_array(const struct bench_case *c, int64_t elements)
{
    void *data = calloc(elements * c->batch, element_bytes(c->precision));
    if (!data)
        abort();
    return view_of(c->precision, data, elements, c->batch, elements);
}

static struct arrays new_arrays(const struct bench_case *c)
{
    int64_t *ipiv = calloc(c->n * c->batch, sizeof *ipiv);
    if (!ipiv)
        abort();
    return (struct arrays){new_array(c, c->m * c->n), new_array(c, c->m * c->nrhs), ipiv};
}

static void copy_arrays(const struct bench_case *c, struct arrays from, struct arrays to)
{
    memcpy(to.a.data, from.a.data, (size_t)view_bytes(from.a));
    memcpy(to.b.data, from.b.data, (size_t)view_bytes(from.b));
    memcpy(to.ipiv, from.ipiv, c->n * c->batch * sizeof *to.ipiv);
}

static void free_arrays(struct arrays x)
{
    free(x.a.data);
    free(x.b.data);
    free(x.ipiv);
}

static struct view matrix_in(const struct bench_case *c, struct view all, int64_t i, int64_t rows,
                             int64_t cols)
{
    char *data = view_cols(all, i, 1).data;
    return c->by_rows ? view_adjoint(view_of(c->precision, data, cols, rows, cols))
                      : view_of(c->precision, data, rows, cols, rows);
}

static struct operands operands_of(const struct bench_case *c, struct arrays x, int64_t i)
{
    return (struct operands){.a = matrix_in(c, x.a, i, c->m, c->n),
                             .b = matrix_in(c, x.b, i, c->m, c->nrhs),
                             .tau = matrix_in(c, x.b, i, c->n, 1),
                             .pivots = x.ipiv + i * c->n};
}

/* The systems are well conditioned by one heavy element in each column. But for Cholesky those are
 * in a random order of rows, so that each matrix has exchanges of its own. */
static void generate(const struct bench_case *c, struct arrays x)
{
    fill_with_noise(x.a, 0);
    fill_with_noise(x.b, INT64_C(1) << 40);
    for (int64_t i = 0; c->routine != GETRF && c->routine != GEQRF && i < c->batch; i++) {
        int64_t *order = x.ipiv + i * c->n;
        for (int64_t j = 0; j < c->n; j++) {
            int64_t other = (int64_t)((noise(i * c->n + j) + 1) / 2 * (double)(j + 1));
            other = c->routine == GELS ? min64(other, j) : j;
            order[j] = order[other];
            order[other] = j;
        }
        for (int64_t j = 0; j < c->n; j++)
            element_set(operands_of(c, x, i).a, order[j], j, 4 * sqrt((double)c->n) + 2);
    }
}

#define CALL(name, ...)                                                                \
    (c->precision == PRECISION_S   ? ashlar_s##name##_batch(NULL, layout, __VA_ARGS__) \
     : c->precision == PRECISION_D ? ashlar_d##name##_batch(NULL, layout, __VA_ARGS__) \
     : c->precision == PRECISION_C ? ashlar_c##name##_batch(NULL, layout, __VA_ARGS__) \
                                   : ashlar_z##name##_batch(NULL, layout, __VA_ARGS__))
#define ARRAY(name) (void *)x.name.data, o.name.ld, x.name.ld

static bool run_ours(const struct bench_case *c, enum batch_routine routine, struct arrays x)
{
    struct operands o = operands_of(c, x, 0);
    int layout = c->by_rows ? ASHLAR_ROW_MAJOR : ASHLAR_COL_MAJOR;
    char uplo = c->upper ? 'U' : 'L';
    int64_t m = c->m, n = c->n, nrhs = c->nrhs, count = c->batch;
    switch (routine) {
    case BATCH_POTRF:
        return !CALL(potrf, uplo, n, ARRAY(a), count, NULL);
    case BATCH_POTRS:
        return !CALL(potrs, uplo, n, nrhs, ARRAY(a), ARRAY(b), count);
    case BATCH_POSV:
        return !CALL(posv, uplo, n, nrhs, ARRAY(a), ARRAY(b), count, NULL);
    case BATCH_GETRF:
        return !CALL(getrf, m, n, ARRAY(a), x.ipiv, n, count, NULL);
    case BATCH_GETRS:
        return !CALL(getrs, 'N', n, nrhs, ARRAY(a), x.ipiv, n, ARRAY(b), count);
    case BATCH_GESV:
        return !CALL(gesv, n, nrhs, ARRAY(a), x.ipiv, n, ARRAY(b), count, NULL);
    case BATCH_GEQRF:
        return !CALL(geqrf, m, n, ARRAY(a), (void *)x.b.data, x.b.ld, count);
    default:
        return !CALL(gels, 'N', m, n, nrhs, ARRAY(a), ARRAY(b), count, NULL);
    }
}

/* One thread's share of the loop. Only three arguments change, so it is as lean as a user's. */
static int run_peer_share(const struct bench_case *c, enum batch_routine routine, struct arrays x,
                          fortran_routine *function)
{
    int m = (int)c->m, n = (int)c->n, nrhs = (int)c->nrhs, info = -1, failures = 0;
    int size = (m + nrhs + 2 * WORK_COLS) * WORK_COLS;
    const char *uplo = c->upper ? "U" : "L";
    static _Thread_local struct memory work;
    if (!memory_reserve(&work, size * element_bytes(c->precision)))
        abort();
    char a, b, ipiv; /* their addresses mark the places */
    const void *one = (const void *)1;
    const void *table[BATCH_ROUTINES][FORTRAN_ARGUMENTS] =
        {
            [BATCH_POTRF] = {uplo, &n, &a, &m, &info, one},
            [BATCH_POTRS] = {uplo, &n, &nrhs, &a, &m, &b, &m, &info, one},
            [BATCH_POSV] = {uplo, &n, &nrhs, &a, &m, &b, &m, &info, one},
            [BATCH_GETRF] = {&m, &n, &a, &m, &ipiv, &info},
            [BATCH_GETRS] = {"N", &n, &nrhs, &a, &m, &ipiv, &b, &m, &info, one},
            [BATCH_GESV] = {&n, &nrhs, &a, &m, &ipiv, &b, &m, &info},
            [BATCH_GEQRF] = {&m, &n, &a, &m, &b, work.data, &size, &info},
            [BATCH_GELS] = {"N", &m, &n, &nrhs, &a, &m, &b, &m, work.data, &size, &info, one},
        },
               **v = table[routine], *unused, **at_a = &unused, **at_b = &unused,
               **at_ipiv = &unused;
    for (int k = 0; k < FORTRAN_ARGUMENTS; k++) {
        at_a = v[k] == &a ? &v[k] : at_a;
        at_b = v[k] == &b ? &v[k] : at_b;
        at_ipiv = v[k] == &ipiv ? &v[k] : at_ipiv;
    }
    int64_t bytes = element_bytes(c->precision);
#pragma omp for schedule(static)
    for (int64_t i = 0; i < c->batch; i++) {
        *at_a = x.a.data + i * x.a.ld * bytes;
        *at_b = x.b.data + i * x.b.ld * bytes;
        *at_ipiv = x.ipiv + i * n;
        call_fortran(function, v);
        failures += info != 0;
    }
    return failures;
}

static bool run(const struct bench_case *c, enum batch_routine routine, struct arrays x)
{
    if (!library_is_peer())
        return run_ours(c, routine, x);
    char name[16];
    snprintf(name, sizeof name, "%c%s_", "sdcz"[c->precision], names[routine]);
    fortran_routine *function = library_peer_routine(name);
    int failures = 0;
    if (!function || c->by_rows)
        return false;
#pragma omp parallel reduction(+ : failures)
    failures += run_peer_share(c, routine, x, function);
    return failures == 0;
}

/* Every result is checked: by its residual, unless it has the bits of the last one that was. */
static bool is_right(const struct bench_case *c, struct arrays in, struct arrays out,
                     uint64_t *checked, double *worst)
{
    int64_t count = c->n * c->batch;
    uint64_t sum = checksum(out.a) + checksum(out.b) +
                   checksum(view_of(PRECISION_D, out.ipiv, count, 1, count));
    for (int64_t i = 0; sum != *checked && i < c->batch; i++) {
        struct operands before = operands_of(c, in, i), after = operands_of(c, out, i);
        double residual = routine_residual(c, &before, &after);
        if (!(residual < RESIDUAL_LIMIT))
            return false;
        *worst = fmax(*worst, residual);
    }
    *checked = sum;
    return true;
}

static double flops(const struct batch_case *c)
{
    struct bench_case factors = c->one;
    double solves = 2 * (double)(factors.n * factors.n * factors.nrhs * factors.batch) *
                    (is_complex(factors.precision) ? 4 : 1);
    factors.routine = GETRF;
    return c->routine == BATCH_POTRS || c->routine == BATCH_GETRS ? solves
           : c->routine == BATCH_GESV                             ? solves + routine_flops(&factors)
                                                                  : routine_flops(&c->one);
}

/* The factorization for a routine that only solves is not timed. */
void run_batch_case(struct bench_state *state, const void *argument)
{
    const struct batch_case *whole = argument;
    const struct bench_case *c = &whole->one;
    enum batch_routine routine = whole->routine;
    struct arrays original = new_arrays(c), input = new_arrays(c), x = new_arrays(c);
    generate(c, original);
    copy_arrays(c, original, input);
    library_go_serial(true);
    bool ready = (routine != BATCH_POTRS && routine != BATCH_GETRS) || run(c, routine - 1, input);
    double fastest = INFINITY, worst = 0;
    uint64_t checked = 0;
    while (bench_next(state)) {
        copy_arrays(c, input, x);
        double start = omp_get_wtime();
        bool succeeded = ready && run(c, routine, x);
        double seconds = omp_get_wtime() - start;
        if (succeeded && is_right(c, original, x, &checked, &worst))
            bench_took(state, seconds);
        else
            bench_fail(state, succeeded ? "the result is wrong" : "the call failed");
        fastest = fmin(fastest, seconds);
    }
    bench_counter(state, "gflops", flops(whole) / fastest / 1e9);
    bench_counter(state, "residual", worst);
    bench_label(state, library_description());
    free_arrays(original);
    free_arrays(input);
    free_arrays(x);
}
