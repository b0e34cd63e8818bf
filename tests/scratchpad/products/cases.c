#include "scratchpad/products/cases.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

static char one_of(const char *letters)
{
    return letters[random_between(0, (int64_t)strlen(letters) - 1)];
}

static double complex draw_scalar(char type, bool real, bool special)
{
    int64_t kind = random_between(special ? 0 : 2, 5);
    double complex z = *random_matrix(type, 1, 1).data;
    return kind < 2 ? (double)kind : real || kind == 2 ? creal(z) : z;
}

static bool is_in(char uplo, int64_t i, int64_t j)
{
    return uplo == 'L' ? i >= j : i <= j;
}

static struct dense combined(double complex x, struct dense a, double complex y, struct dense b)
{
    struct dense sum = zeros(a.rows, a.cols);
    for (int64_t i = 0; i < a.rows * a.cols; i++)
        sum.data[i] = x * a.data[i] + y * b.data[i];
    return sum;
}

static struct dense mirrored(char uplo, struct dense a, bool conjugated)
{
    struct dense full = zeros(a.rows, a.cols);
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++)
            *at(full, i, j) = is_in(uplo, i, j) ? *at(a, i, j) : *at(a, j, i);
    return conjugated ? hermitian(uplo, a) : full;
}

static struct stored store_triangle(const struct level3_case *c, struct dense a, bool hermitian)
{
    struct dense half = triangle(c->uplo, a, NAN);
    for (int64_t i = 0; i < a.rows; i++) {
        double *parts = (double *)at(half, i, i);
        parts[0] = c->diag == 'U' ? NAN : parts[0];
        parts[1] = hermitian ? NAN : parts[1];
    }
    return store(c->type, c->layout, half);
}

/* Gives op(X), which is rows x cols. */
static struct dense general(const struct level3_case *c, char trans, int64_t rows, int64_t cols,
                            struct stored *stored)
{
    struct dense x = random_matrix(c->type, trans == 'N' ? rows : cols, trans == 'N' ? cols : rows);
    *stored = store(c->type, c->layout, c->alpha == 0 ? scaled(x, NAN) : x);
    return op(trans, x);
}

static struct dense by_side(const struct level3_case *c, struct dense a, struct dense b)
{
    return c->side == 'L' ? product(a, b) : product(b, a);
}

static void build_product(struct level3_case *c)
{
    struct dense ab, old = random_matrix(c->type, c->m, c->n);
    if (c->routine == GEMM) {
        ab = product(general(c, c->transa, c->m, c->k, &c->a),
                     general(c, c->transb, c->k, c->n, &c->b));
    } else {
        c->k = c->side == 'L' ? c->m : c->n;
        struct dense a = mirrored(c->uplo, random_matrix(c->type, c->k, c->k), c->routine == HEMM);
        c->a = store_triangle(c, a, c->routine == HEMM);
        ab = by_side(c, a, general(c, 'N', c->m, c->n, &c->b));
    }
    c->expected = combined(c->alpha, ab, c->beta, old);
    c->c = store(c->type, c->layout, c->beta == 0 ? scaled(old, NAN) : old);
}

static void build_rank_update(struct level3_case *c)
{
    bool conjugated = c->routine == HERK || c->routine == HER2K;
    char flip = conjugated ? 'C' : 'T';
    c->m = c->n;
    if (c->transa != 'N' && is_complex_type(c->type))
        c->transa = flip;
    struct dense a = general(c, c->transa, c->n, c->k, &c->a);
    struct dense b = c->routine >= SYR2K ? general(c, c->transa, c->n, c->k, &c->b) : a;
    double complex second = c->routine < SYR2K ? 0 : conjugated ? conj(c->alpha) : c->alpha;
    struct dense ab = combined(c->alpha, product(a, op(flip, b)), second, product(b, op(flip, a)));
    struct dense old = mirrored(c->uplo, random_matrix(c->type, c->n, c->n), conjugated);
    c->expected = triangle(c->uplo, combined(1, ab, c->beta, old), NAN);
    bool untouched = c->beta == 1 && (c->alpha == 0 || c->k == 0);
    c->c = store_triangle(c, c->beta == 0 ? scaled(old, NAN) : old, conjugated && !untouched);
}

/* Small elements off the diagonal keep a solve well conditioned, and are scaled exactly. */
static void build_triangular(struct level3_case *c)
{
    c->k = c->side == 'L' ? c->m : c->n;
    struct dense t = random_matrix(c->type, c->k, c->k), x = random_matrix(c->type, c->m, c->n);
    t = triangle(c->uplo,
                 scaled(t, c->routine == TRSM ? ldexp(1, -ilogb((double)c->k + 1) / 2 - 2) : 1), 0);
    for (int64_t i = 0; i < c->k; i++)
        *at(t, i, i) =
            c->diag == 'U' ? 1 : (double)random_between(4, 8) / 4 + I * cimag(*at(t, i, i));
    c->a = store_triangle(c, t, false);
    struct dense tx = by_side(c, op(c->transa, t), x), b = c->routine == TRSM ? tx : x;
    c->expected = combined(c->alpha, c->routine == TRSM ? x : tx, 0, x);
    c->c = store(c->type, c->layout, c->alpha == 0 ? scaled(b, NAN) : b);
}

static struct level3_case make_case(int number, int64_t size, bool square, int64_t length,
                                    int64_t few)
{
    free_kept();
    seed_random(number);
    struct level3_case c = {.routine = number % ROUTINES, .type = "sdcz"[number / ROUTINES % 4]};
    if (!is_complex_type(c.type) && (c.routine == HEMM || c.routine == HERK || c.routine == HER2K))
        c.routine--;
    c.layout = random_between(0, 1) ? ASHLAR_COL_MAJOR : ASHLAR_ROW_MAJOR;
    c.side = one_of("LR");
    c.uplo = one_of("LU");
    c.transa = one_of("NNTC");
    c.transb = one_of("NNTC");
    c.diag = one_of(c.routine >= TRMM ? "NU" : "N");
    int64_t *sizes[] = {&c.m, &c.n, &c.k};
    for (int i = 0; i < 3; i++)
        *sizes[i] = square ? size : random_between(0, random_between(0, 5) ? size : 4);
    if (few) {
        bool is_update = c.routine >= SYRK && c.routine <= HER2K;
        *sizes[random_between(is_update, c.routine == GEMM || is_update ? 2 : 1)] =
            random_between(1, random_between(0, 1) ? few : 2);
    }
    if (length)
        *((c.routine >= TRMM ? c.side == 'R' : c.layout == ASHLAR_COL_MAJOR) ? &c.m : &c.n) =
            length;
    c.alpha = draw_scalar(c.type, c.routine == HERK, !square && random_between(0, 1));
    c.beta = draw_scalar(c.type, c.routine == HERK || c.routine == HER2K, !square);
    (c.routine <= HEMM    ? build_product
     : c.routine <= HER2K ? build_rank_update
                          : build_triangular)(&c);
    describe_case("case %d: %c routine %d, layout %d, %c%c%c%c%c, %" PRId64 " x %" PRId64
                  " x %" PRId64,
                  number, c.type, c.routine, c.layout, c.side, c.uplo, c.transa, c.transb, c.diag,
                  c.m, c.n, c.k);
    return c;
}

struct level3_case draw_case(int number, int64_t largest)
{
    return make_case(number, largest, false, 0, 0);
}

struct level3_case square_case(int number, int64_t order)
{
    return make_case(number, order, true, 0, 0);
}

struct level3_case tall_case(int number, int64_t rows, int64_t others)
{
    return make_case(number, others, true, rows, 0);
}

struct level3_case skinny_case(int number, int64_t largest, int64_t few)
{
    return make_case(number, largest, false, 0, few);
}

#define ARRAY(x) c->x.data, c->x.ld
#define HERMITIAN(name, ...) \
    (c->type == 'c' ? ashlar_c##name(__VA_ARGS__) : ashlar_z##name(__VA_ARGS__))

// NOLINTBEGIN(bugprone-narrowing-conversions): each scalar is exact in the case's precision
ashlar_status run_case(ashlar_scratchpad *pad, const struct level3_case *c)
{
    switch (c->routine) {
    case GEMM:
        return CALL(c->type, gemm, pad, c->layout, c->transa, c->transb, c->m, c->n, c->k, c->alpha,
                    ARRAY(a), ARRAY(b), c->beta, ARRAY(c));
    case SYMM:
        return CALL(c->type, symm, pad, c->layout, c->side, c->uplo, c->m, c->n, c->alpha, ARRAY(a),
                    ARRAY(b), c->beta, ARRAY(c));
    case HEMM:
        return HERMITIAN(hemm, pad, c->layout, c->side, c->uplo, c->m, c->n, c->alpha, ARRAY(a),
                         ARRAY(b), c->beta, ARRAY(c));
    case SYRK:
        return CALL(c->type, syrk, pad, c->layout, c->uplo, c->transa, c->n, c->k, c->alpha,
                    ARRAY(a), c->beta, ARRAY(c));
    case HERK:
        return HERMITIAN(herk, pad, c->layout, c->uplo, c->transa, c->n, c->k, c->alpha, ARRAY(a),
                         c->beta, ARRAY(c));
    case SYR2K:
        return CALL(c->type, syr2k, pad, c->layout, c->uplo, c->transa, c->n, c->k, c->alpha,
                    ARRAY(a), ARRAY(b), c->beta, ARRAY(c));
    case HER2K:
        return HERMITIAN(her2k, pad, c->layout, c->uplo, c->transa, c->n, c->k, c->alpha, ARRAY(a),
                         ARRAY(b), c->beta, ARRAY(c));
    case TRMM:
        return CALL(c->type, trmm, pad, c->layout, c->side, c->uplo, c->transa, c->diag, c->m, c->n,
                    c->alpha, ARRAY(a), ARRAY(c));
    default:
        return CALL(c->type, trsm, pad, c->layout, c->side, c->uplo, c->transa, c->diag, c->m, c->n,
                    c->alpha, ARRAY(a), ARRAY(c));
    }
}
// NOLINTEND(bugprone-narrowing-conversions)

/* Every element of a factor is about 1 or less, so each of C is bounded by itself. */
void expect_right(ashlar_scratchpad *pad, const struct level3_case *c)
{
    ashlar_status status = run_case(pad, c);
    if (status)
        print_error("%s\n", ashlar_last_error());
    expect_equal(status, ASHLAR_SUCCESS);
    struct dense got = load(c->c);
    double unit = epsilon(c->type) * (double)(c->k + 2);
    for (int64_t i = 0; i < got.rows * got.cols; i++) {
        double complex wanted = c->expected.data[i];
        if (isnan(creal(wanted)))
            expect(isnan(creal(got.data[i])));
        else if (!(cabs(got.data[i] - wanted) < unit))
            expect_small(cabs(got.data[i] - wanted) / unit);
    }
    for (int64_t i = 0; (c->routine == HERK || c->routine == HER2K) && i < c->n; i++)
        expect(cimag(*at(got, i, i)) == 0);
    expect(padding_is_intact(c->c));
}

ashlar_scratchpad *new_pad(ashlar_context *context, const ashlar_dma *dma, int64_t bytes)
{
    ashlar_scratchpad *pad = NULL;
    if (ashlar_scratchpad_create(context, dma, NULL, bytes, &pad))
        fail_msg("%s", ashlar_last_error());
    return pad;
}

void set_pad(ashlar_scratchpad *pad, ashlar_scratchpad_option option, int64_t value)
{
    expect_equal(ashlar_scratchpad_set(pad, option, value), ASHLAR_SUCCESS);
}

int64_t planned(ashlar_scratchpad *pad, ashlar_plan_figure figure)
{
    int64_t value = -1;
    expect_equal(ashlar_scratchpad_plan(pad, figure, &value), ASHLAR_SUCCESS);
    return value;
}

static atomic_bool has_put;

static const char *counted_put(void *state, const ashlar_region *from, const ashlar_region *to,
                               ashlar_event *event)
{
    has_put = true;
    return ashlar_dma_named("strict")->put(state, from, to, event);
}

ashlar_scratchpad *new_counted_default(ashlar_context *context, int64_t bytes)
{
    ashlar_dma dma = *ashlar_dma_named("strict");
    dma.put = counted_put;
    ashlar_scratchpad *pad = new_pad(context, &dma, bytes);
    has_put = false;
    ashlar_scratchpad_set_default(pad);
    return pad;
}

bool moved_data(void)
{
    return atomic_exchange(&has_put, false);
}

struct launched launched;

void last_to_first(void *state, int64_t threads, void (*body)(void *, int64_t), void *argument)
{
    (void)state;
    launched = (struct launched){launched.times + 1, threads};
    while (threads > 0)
        body(argument, --threads);
}

void use_random_kernels(ashlar_context *context)
{
    while (
        ashlar_set_option(context, ASHLAR_OPTION_KERNELS, random_between(0, ASHLAR_KERNELS_NEON)))
        continue;
}

void expect_message(const char *part)
{
    if (!strstr(ashlar_last_error(), part))
        fail_msg("\"%s\" lacks \"%s\"", ashlar_last_error(), part);
}

int run_with_context(const struct CMUnitTest *tests, int count, ashlar_context **context)
{
    if (ashlar_context_create(context))
        return 1;
    int failures = _cmocka_run_group_tests("tests", tests, count, NULL, NULL);
    free_kept();
    ashlar_context_destroy(*context);
    return failures;
}
