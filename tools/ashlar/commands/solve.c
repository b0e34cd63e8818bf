#include "tools/ashlar/commands/commands.h"

#include "tools/ashlar/matrices/matrix_file.h"
#include "tools/ashlar/solve/any_rank.h"
#include "tools/common/failure.h"
#include "tools/common/output_file.h"
#include "tools/common/progress.h"
#include "tools/common/report.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

struct request {
    const char *a_path, *b_path, *x_path;
    enum method method;
    struct traits a_has, b_has;
};

/* For each of a table's traits, the word for NO and the word for YES. */
static const char *const trait_words[] = {
    "no-header", "header", "no-row-names", "row-names", "decimal-point", "decimal-comma", NULL};

static struct traits parse_traits(const char *option, const char *list)
{
    enum answer answers[3] = {UNSAID};
    for (char word[32]; *list; list += *list == ',') {
        const size_t length = strcspn(list, ",");
        snprintf(word, sizeof word, "%.*s", (int)length, list);
        const int k = one_of(option, word, trait_words);
        if (answers[k / 2])
            fail(EXIT_BAD_INPUT, "%s takes only one of %s and %s", option, trait_words[k | 1],
                 trait_words[k & ~1]);
        answers[k / 2] = k % 2 ? YES : NO;
        list += length;
    }
    return (struct traits){answers[0], answers[1], answers[2], option};
}

static struct request parse_request(int argc, char **argv)
{
    static const char *const methods[] = {[METHOD_AUTO] = "auto",
                                          [METHOD_CHOLESKY] = "cholesky",
                                          [METHOD_QR] = "qr",
                                          [METHOD_LU] = "lu",
                                          NULL};
    const char *output = NULL, *method = "auto", *a_has = "", *b_has = "";
    const struct parameter parameters[] = {{"output", 'o', .text = &output},
                                           {"method", .text = &method},
                                           {"a-has", .text = &a_has},
                                           {"b-has", .text = &b_has},
                                           {0}};
    char **paths = read_options(&solve_subcommand, argc, argv, parameters, 1, 2);
    const struct request request = {paths[0],
                                    paths[1],
                                    output,
                                    one_of("--method", method, methods),
                                    parse_traits("--a-has", a_has),
                                    parse_traits("--b-has", b_has)};
    if (request.b_path && strcmp(request.a_path, "-") == 0 && strcmp(request.b_path, "-") == 0)
        fail(EXIT_BAD_INPUT, "A and B cannot both come from standard input");
    return request;
}

/* ---- Reading --------------------------------------------------------------------------------- */

/* Returns the bytes needed. A real A solves for the real and imaginary parts of a complex B as
 * separate columns. */
static double check_memory(const struct matrix_file *a, const struct matrix_file *b,
                           struct memory_limit limit)
{
    const double sides = !b ? 1 : (double)b->columns * (b->is_complex && !a->is_complex ? 2 : 1);
    const double needed = solver_memory((double)a->rows, (double)a->columns, sides, a->is_complex);
    const struct matrix_file *culprit = b ? b : a;
    if (needed > limit.bytes)
        source_fail(
            &culprit->source,
            "solving with this %" PRId64 " x %" PRId64 " matrix, stored dense, takes %.3g GB "
            "of memory, more than the %.3g GB %s",
            culprit->rows, culprit->columns, 1e-9 * needed, 1e-9 * limit.bytes, limit.source);
    return needed;
}

static void open_file(struct matrix_file *file, const char *path, const struct table_hints *hints)
{
    const struct traits *said = &hints->traits;
    matrix_file_open(file, path, hints);
    if (file->format != FORMAT_TABLE && (said->header || said->row_names || said->decimal_comma))
        fail(EXIT_BAD_INPUT, "%s: %s is only for a table of text", path, said->option);
}

/* Both sizes are checked before any entries are read, but for a table's. B may be NULL. */
static void open_files(const struct request *request, struct matrix_file *a, struct matrix_file *b)
{
    struct table_hints hints = {request->a_has, .limit = memory_limit()};
    progress_phase("reading A");
    open_file(a, request->a_path, &hints);
    hints.reserved = check_memory(a, NULL, hints.limit);
    if (b) {
        hints.traits = request->b_has;
        hints.beside_decimal_commas =
            a->format == FORMAT_TABLE && a->table.traits.decimal_comma == YES;
        hints.doubts_points = a->format == FORMAT_TABLE && a->table.doubts_points;
        progress_phase("reading B");
        open_file(b, request->b_path, &hints);
    }
    matrix_file_settle(a, b);
    if ((request->method == METHOD_CHOLESKY || request->method == METHOD_LU) &&
        a->rows != a->columns)
        source_fail(&a->source,
                    "%s needs a square matrix, not %" PRId64 " x %" PRId64 "; use --method qr",
                    method_title(request->method), a->rows, a->columns);
    if (b && b->rows != a->rows)
        source_fail(&b->source, "the right-hand side has %" PRId64 " row%s, but %s has %" PRId64,
                    b->rows, plural(b->rows), a->source.name, a->rows);
    check_memory(a, b, hints.limit);
}

static void report_traits(FILE *out, const char *name, const struct matrix_file *file)
{
    const struct traits *has = &file->table.traits;
    if (file->format == FORMAT_TABLE)
        report(out, name, "%s, %s, %s", trait_words[has->header == YES],
               trait_words[2 + (has->row_names == YES)],
               trait_words[4 + (has->decimal_comma == YES)]);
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

/* What X takes from B. */
struct form {
    bool is_split; /* the system's B holds the parts of a complex one */
    bool is_vector;
};

static struct system read_system(const struct request *request, FILE *out, struct form *form)
{
    struct matrix_file a_file, b_file = {0};
    open_files(request, &a_file, request->b_path ? &b_file : NULL);
    progress_phase("reading A");
    struct matrix a = matrix_file_read(&a_file);
    progress_phase("reading B");
    struct matrix b = request->b_path ? matrix_file_read(&b_file) : times_ones(&a);
    if (a.is_complex)
        matrix_make_complex(&b);
    report(out, "matrix", "%" PRId64 " x %" PRId64 ", %s, %" PRId64 " right-hand side%s%s", a.rows,
           a.columns, a.is_complex ? "complex" : "real", b.columns, plural(b.columns),
           request->b_path ? "" : " (A times ones)");
    report_traits(out, "A has", &a_file);
    report_traits(out, "B has", &b_file);
    *form = (struct form){b.is_complex && !a.is_complex, b_file.is_vector};
    if (form->is_split)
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
    report(out, "|A x - b|", "%.8Lg (%s, in your units)", residual_norm(system, &solution->x),
           solution->x.columns == 1 ? "2-norm" : "2-norm of all entries");
    report(out, "condition", "%.2g (1-norm estimate, after equilibration)", solution->condition);
    if (!request->b_path && !is_wide && !solution->is_deficient)
        report(out, "error", "%.2g (the largest |x - 1|)", distance_from_ones(&solution->x));
    if (!is_rounding_error(solution->residual))
        fail(EXIT_NUMERICAL, "the residual is too large for the solution to be trusted%s", advice);
}

/* A pipe or a device may have any name. */
static struct file_type prepare_output(struct output_file *output, const char *path)
{
    const struct file_type type = type_by_name(path);
    output_prepare(output, path);
    if (type.format == FORMAT_UNKNOWN && !type.is_bare && output->target[0])
        fail(EXIT_BAD_INPUT,
             "%s: cannot write that format; end the name in .mtx, .npy, .csv, .tsv or .txt, and "
             "add .gz to compress it",
             path);
    return type;
}

static void run_solve(int argc, char **argv)
{
    const struct request request = parse_request(argc, argv);
    start_library();
    struct output_file output = {0};
    const struct file_type type =
        request.x_path ? prepare_output(&output, request.x_path) : (struct file_type){0};
    FILE *out = output.stream == stdout ? stderr : stdout;

    struct form form;
    struct system system = read_system(&request, out, &form);
    struct solution solution = solve(&request, &system, out);
    judge(&request, &system, &solution, out);
    matrix_free(&system.a);
    matrix_free(&system.b);

    if (form.is_split)
        replace(&solution.x, join_parts(&solution.x));
    if (request.x_path) {
        const int descriptor = fileno(output_begin(&output));
        progress_phase(isatty(descriptor) ? NULL : "writing X");
        check_writing(output.name,
                      matrix_file_write(descriptor, type, &solution.x, form.is_vector));
        output_commit(&output);
    }
    matrix_free(&solution.x);
}

const struct subcommand solve_subcommand = {
    .name = "solve",
    .arguments = " A [B] [-o X] [--method auto|cholesky|lu|qr] [--a-has LIST] [--b-has LIST]",
    .summary = "Solve A X = B, given as .npy, CSV, text or Matrix Market files",
    .details =
        "With no B, it is A times a vector of ones. A tall A gets the least-squares solution,\n"
        "and a wide one the solution of least norm. If either is rank-deficient, X is the\n"
        "least-squares solution of least norm. A file named - is standard input or output.\n"
        "\n"
        "  -o, --output X      Write X at full precision, whole or not at all, as its name says:\n"
        "                      .npy, .csv, .tsv, .txt or .mtx, and then .gz to compress it.\n"
        "                      With no extension, X is in Matrix Market format\n"
        "  --method METHOD     auto, the default, takes Cholesky for a positive definite matrix,\n"
        "                      LU for another square one, and QR for the rest or if LU fails.\n"
        "                      qr refuses a rank-deficient matrix\n"
        "  --a-has LIST        Settle what a table of text leaves in doubt: header or no-header,\n"
        "  --b-has LIST        row-names or no-row-names, decimal-comma or decimal-point\n"
        "\n"
        "Exit status: 0 on success, 1 for a numerical failure such as a singular matrix,\n"
        "2 for bad usage or input.\n",
    .run = run_solve,
};
