#include "tools/ashlar/commands/commands.h"

#include "tools/ashlar/matrices/matrix_market.h"
#include "tools/ashlar/solve/any_rank.h"
#include "tools/common/failure.h"
#include "tools/common/memory_limit.h"
#include "tools/common/output_file.h"
#include "tools/common/progress.h"
#include "tools/common/report.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

struct request {
    const char *a_path, *b_path, *x_path;
    enum method method;
};

static struct request parse_request(int argc, char **argv)
{
    static const char *const methods[] = {[METHOD_AUTO] = "auto",
                                          [METHOD_CHOLESKY] = "cholesky",
                                          [METHOD_QR] = "qr",
                                          [METHOD_LU] = "lu",
                                          NULL};
    const char *output = NULL, *method = "auto";
    const struct parameter parameters[] = {
        {"output", 'o', .text = &output}, {"method", .text = &method}, {0}};
    char **paths = read_options(&solve_subcommand, argc, argv, parameters, 1, 2);
    const struct request request = {paths[0], paths[1], output,
                                    one_of("--method", method, methods)};
    if (request.b_path && strcmp(request.a_path, "-") == 0 && strcmp(request.b_path, "-") == 0)
        fail(EXIT_BAD_INPUT, "A and B cannot both come from standard input");
    return request;
}

/* ---- Reading --------------------------------------------------------------------------------- */

/* A real A solves for the real and imaginary parts of a complex B as separate columns. */
static void check_memory(const struct mm_reader *a, const struct mm_reader *b)
{
    const bool is_complex = a->field == MM_COMPLEX;
    const double sides =
        !b ? 1 : (double)b->columns * (b->field == MM_COMPLEX && !is_complex ? 2 : 1);
    const double needed = solver_memory((double)a->rows, (double)a->columns, sides, is_complex);
    const struct memory_limit limit = memory_limit();
    const struct mm_reader *culprit = b ? b : a;
    if (needed > limit.bytes)
        mm_fail(culprit,
                "solving with this %" PRId64 " x %" PRId64 " matrix, stored dense, takes %.3g GB "
                "of memory, more than the %.3g GB %s",
                culprit->rows, culprit->columns, 1e-9 * needed, 1e-9 * limit.bytes, limit.source);
}

/* Both headers are checked before the entries of either file are read. */
static void open_files(const struct request *request, struct mm_reader *a, struct mm_reader *b)
{
    mm_open(a, request->a_path);
    if ((request->method == METHOD_CHOLESKY || request->method == METHOD_LU) &&
        a->rows != a->columns)
        mm_fail(a, "%s needs a square matrix, not %" PRId64 " x %" PRId64 "; use --method qr",
                method_title(request->method), a->rows, a->columns);
    check_memory(a, NULL);
    if (!request->b_path)
        return;
    mm_open(b, request->b_path);
    if (b->rows != a->rows)
        mm_fail(b, "the right-hand side has %" PRId64 " row%s, but %s has %" PRId64, b->rows,
                plural(b->rows), a->name, a->rows);
    check_memory(a, b);
}

static struct matrix times_ones(const struct matrix *a)
{
    struct matrix b = matrix_zeros(a->rows, 1, a->is_complex);
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < a->rows; i++)
            set_entry(&b, i, 0, entry(&b, i, 0) + entry(a, i, j));
    if (!matrix_is_finite(&b))
        fail(EXIT_NUMERICAL, "A times ones overflows; give a right-hand side");
    return b;
}

static void replace(struct matrix *a, struct matrix by)
{
    matrix_free(a);
    *a = by;
}

/* [Re B, Im B] */
static struct matrix split_parts(const struct matrix *b)
{
    struct matrix parts = matrix_zeros(b->rows, 2 * b->columns, false);
    for (int64_t j = 0; j < b->columns; j++)
        for (int64_t i = 0; i < b->rows; i++) {
            set_entry(&parts, i, j, creal(entry(b, i, j)));
            set_entry(&parts, i, b->columns + j, cimag(entry(b, i, j)));
        }
    return parts;
}

static struct matrix join_parts(const struct matrix *parts)
{
    struct matrix x = matrix_zeros(parts->rows, parts->columns / 2, true);
    for (int64_t j = 0; j < x.columns; j++)
        for (int64_t i = 0; i < x.rows; i++) {
            const double re = creal(entry(parts, i, j)), im = creal(entry(parts, i, x.columns + j));
            set_entry(&x, i, j, make_complex(re, im));
        }
    return x;
}

/* Sets *is_split if the system's B holds the parts of a complex one. */
static struct system read_system(const struct request *request, FILE *out, bool *is_split)
{
    struct mm_reader a_file, b_file;
    progress_phase("reading A");
    open_files(request, &a_file, &b_file);
    struct matrix a = mm_read(&a_file, false);
    progress_phase("reading B");
    struct matrix b = request->b_path ? mm_read(&b_file, a.is_complex) : times_ones(&a);
    report(out, "matrix", "%" PRId64 " x %" PRId64 ", %s, %" PRId64 " right-hand side%s%s", a.rows,
           a.columns, a.is_complex ? "complex" : "real", b.columns, plural(b.columns),
           request->b_path ? "" : " (A times ones)");
    *is_split = b.is_complex && !a.is_complex;
    if (*is_split)
        replace(&b, split_parts(&b));
    const bool is_wide = a.rows < a.columns;
    if (is_wide)
        replace(&a, matrix_adjoint(&a));
    return (struct system){a, b, is_wide ? 'C' : 'N', .x_is_small = !request->b_path};
}

/* ---- Solving --------------------------------------------------------------------------------- */

static bool suits_cholesky(const struct request *request, const struct matrix *a)
{
    if (request->method == METHOD_QR || request->method == METHOD_LU)
        return false;
    int64_t i = 0, j = 0;
    progress_phase("checking for symmetry");
    const bool is_hermitian = matrix_is_hermitian(a, &i, &j);
    if (!is_hermitian && request->method == METHOD_CHOLESKY)
        fail(EXIT_BAD_INPUT,
             "%s: Cholesky needs a symmetric or Hermitian matrix, but entry (%" PRId64 ", %" PRId64
             ") is not %s (%" PRId64 ", %" PRId64 "); use --method lu",
             request->a_path, i + 1, j + 1, a->is_complex ? "the conjugate of" : "equal to", j + 1,
             i + 1);
    return is_hermitian;
}

/* Each of these reports the method once it is settled. */

static struct solution solve_square(const struct request *request, const struct system *system,
                                    FILE *out)
{
    char remark[64] = "";
    if (suits_cholesky(request, &system->a)) {
        const struct solution solution = solve_by_cholesky(system);
        if (!solution.pivot) {
            report(out, "method", "Cholesky");
            return solution;
        }
        if (request->method == METHOD_CHOLESKY)
            fail(EXIT_NUMERICAL, "%s: the matrix is not positive definite, at pivot %" PRId64,
                 request->a_path, solution.pivot);
        sprintf(remark, " (not positive definite, at pivot %" PRId64 ")", solution.pivot);
    }
    const enum method method = request->method == METHOD_AUTO ? METHOD_LU : request->method;
    struct solution solution = solve_by(method, system);
    if (request->method != METHOD_AUTO || needs_no_qr(system, &solution)) {
        report(out, "method", "%s%s", method_title(method), remark);
        return solution;
    }
    matrix_free(&solution.x);
    report(out, "method", "QR (LU left the solution in doubt)");
    return solve_by(METHOD_QR, system);
}

static struct solution solve(const struct request *request, const struct system *system, FILE *out)
{
    if (system->a.rows == system->a.columns)
        return solve_square(request, system, out);
    const struct solution solution = solve_by(METHOD_QR, system);
    if (!solution.x.data && request->method == METHOD_AUTO) {
        const struct solution deficient = solve_at_any_rank(system);
        if (deficient.x.data) {
            report(out, "method", "pivoted QR, least squares of minimum norm");
            report(out, "rank", "%" PRId64 " of %" PRId64 ": many X fit equally well",
                   deficient.rank, system->a.columns);
            return deficient;
        }
    }
    report(out, "method", "QR, %s", system->trans == 'N' ? "least squares" : "minimum norm");
    return solution;
}

static double distance_from_ones(const struct matrix *x)
{
    double distance = 0;
    for (int64_t i = 0; i < x->rows; i++)
        distance = fmax(distance, modulus(entry(x, i, 0) - 1));
    return distance;
}

/* Reports the solution, and fails unless it is fit to write. */
static void judge(const struct request *request, const struct system *system,
                  const struct solution *solution, FILE *out)
{
    const bool is_wide = system->trans == 'C';
    const bool is_tall = !is_wide && system->a.rows > system->a.columns;
    const char *advice = request->method == METHOD_LU ? "; if LU is to blame, try --method qr" : "";
    if (!solution->x.data)
        fail(EXIT_NUMERICAL,
             "%s: the matrix is numerically singular%s: its condition estimate is %.2g after "
             "equilibration%s",
             request->a_path, is_wide || is_tall ? " (rank-deficient)" : "", solution->condition,
             advice);
    if (!matrix_is_finite(&solution->x))
        fail(EXIT_NUMERICAL, "the solution overflows double precision");
    if (!is_rounding_error(solution->residual) && (is_wide || is_tall))
        fail(EXIT_NUMERICAL,
             "%s: the matrix has full rank, but its %s differ too much in size, or it is too "
             "ill-conditioned, for double precision to determine the solution",
             request->a_path, is_wide ? "columns" : "rows");

    report_run(out, &solution->run);
    report(out, "residual", "%.2g (scaled, of the worst equation; under 30 is rounding error)",
           solution->residual);
    report(out, "condition", "%.2g (1-norm estimate, after equilibration)", solution->condition);
    if (!request->b_path && !is_wide && !solution->is_deficient)
        report(out, "error", "%.2g (the largest |x - 1|)", distance_from_ones(&solution->x));
    if (!is_rounding_error(solution->residual))
        fail(EXIT_NUMERICAL, "the residual is too large for the solution to be trusted%s", advice);
}

static void run_solve(int argc, char **argv)
{
    const struct request request = parse_request(argc, argv);
    start_library();
    struct output_file output = {0};
    if (request.x_path)
        output_prepare(&output, request.x_path);
    FILE *out = output.stream == stdout ? stderr : stdout;

    bool is_split = false;
    struct system system = read_system(&request, out, &is_split);
    struct solution solution = solve(&request, &system, out);
    judge(&request, &system, &solution, out);
    matrix_free(&system.a);
    matrix_free(&system.b);

    if (is_split)
        replace(&solution.x, join_parts(&solution.x));
    if (request.x_path) {
        FILE *stream = output_begin(&output);
        progress_phase(isatty(fileno(stream)) ? NULL : "writing X");
        mm_write(stream, &solution.x);
        output_commit(&output);
    }
    matrix_free(&solution.x);
}

const struct subcommand solve_subcommand = {
    .name = "solve",
    .arguments = " A.mtx [B.mtx] [-o X.mtx] [--method auto|cholesky|lu|qr]",
    .summary = "Solve A X = B, given as Matrix Market files",
    .details =
        "With no B, it is A times a vector of ones. A tall A gets the least-squares solution,\n"
        "and a wide one the solution of least norm. If either is rank-deficient, X is the\n"
        "least-squares solution of least norm. A file named - is standard input or output.\n"
        "\n"
        "  -o, --output X.mtx  Write X as a dense array at full precision, whole or not at all\n"
        "  --method METHOD     auto, the default, takes Cholesky for a positive definite matrix,\n"
        "                      LU for another square one, and QR for the rest or if LU fails.\n"
        "                      qr refuses a rank-deficient matrix\n"
        "\n"
        "Exit status: 0 on success, 1 for a numerical failure such as a singular matrix,\n"
        "2 for bad usage or input.\n",
    .run = run_solve,
};
