/* Level-3 BLAS on special values. Whatever must not be read is NaN to begin with. */
#include <math.h>

#include "api/special_values/reference.h"
#include "scratchpad/products/cases.h"

static const void *scalar(char type, double complex value)
{
    struct dense one = zeros(1, 1);
    *one.data = value;
    return store(type, ASHLAR_COL_MAJOR, one).data;
}

struct outcome {
    struct dense c;
    int alarms;
};

static struct outcome run_reference(const struct level3_case *c)
{
    static const char *const names[] = {"gemm",  "symm",  "hemm", "syrk", "herk",
                                        "syr2k", "her2k", "trmm", "trsm"};
    const char *name = names[c->routine];
    struct stored a = by_columns(c->a), b = c->b.data ? by_columns(c->b) : a, x = by_columns(c->c);
    const void *alpha = scalar(c->type, c->alpha), *beta = scalar(c->type, c->beta);
    const int *m = INTEGER(c->m), *n = INTEGER(c->n), *k = INTEGER(c->k);
    int alarms;
    if (c->routine == GEMM)
        alarms = REFERENCE(c->type, name, &c->transa, &c->transb, m, n, k, alpha, MATRIX(a),
                           MATRIX(b), beta, MATRIX(x));
    else if (c->routine <= HEMM)
        alarms = REFERENCE(c->type, name, &c->side, &c->uplo, m, n, alpha, MATRIX(a), MATRIX(b),
                           beta, MATRIX(x));
    else if (c->routine <= HERK)
        alarms =
            REFERENCE(c->type, name, &c->uplo, &c->transa, n, k, alpha, MATRIX(a), beta, MATRIX(x));
    else if (c->routine <= HER2K)
        alarms = REFERENCE(c->type, name, &c->uplo, &c->transa, n, k, alpha, MATRIX(a), MATRIX(b),
                           beta, MATRIX(x));
    else
        alarms = REFERENCE(c->type, name, &c->side, &c->uplo, &c->transa, &c->diag, m, n, alpha,
                           MATRIX(a), MATRIX(x));
    return (struct outcome){load(x), alarms};
}

/* Runs `check` on cases of every routine, kernel set and back end. */
static void for_cases(void (*check)(ashlar_scratchpad *pad, struct level3_case *c, bool on_gpu))
{
    for (int round = 0; round < repeats(36); round++) {
        struct setup s = setup_number(round);
        const char *dma = s.on_gpus ? "cuda" : round % 4 == 3 ? "memcpy" : "direct";
        ashlar_scratchpad *pad =
            new_pad(s.context, ashlar_dma_named(dma), round % 2 ? 64 << 10 : ASHLAR_AUTO);
        for (int number = round * CASE_KINDS; number < (round + 1) * CASE_KINDS; number++) {
            struct level3_case c = draw_case(number, 52);
            check(pad, &c, s.on_gpus);
        }
        ashlar_scratchpad_destroy(pad);
    }
}

static struct outcome run_ashlar(ashlar_scratchpad *pad, const struct level3_case *c, bool trapping)
{
    begin_watching(trapping);
    ashlar_status status = run_case(pad, c);
    int alarms = end_watching();
    expect_equal(status, ASHLAR_SUCCESS);
    return (struct outcome){load(c->c), alarms};
}

static void check_spike(ashlar_scratchpad *pad, struct level3_case *c, bool on_gpu)
{
    struct stored targets[] = {c->a, c->b.data ? c->b : c->c, c->c};
    spike(targets[random_between(0, 2)], random_special());
    struct outcome want = run_reference(c);
    bool is_real = !is_complex_type(c->type);
    struct outcome got = run_ashlar(pad, c, is_real && !want.alarms);
    expect_agreement(c->type, got.c, want.c, 1);
    if (is_real)
        expect_same_infinities(got.c, want.c);
    if (is_real && !on_gpu)
        expect_equal(got.alarms, want.alarms);
    expect(!got.alarms || has_nan(got.c));
}

static void an_infinity_or_nan_reaches_just_what_depends_on_it(void **state)
{
    (void)state;
    for_cases(check_spike);
}

static void check_zeros(ashlar_scratchpad *pad, struct level3_case *c, bool on_gpu)
{
    (void)on_gpu;
    for (int i = 0; i < 8; i++) {
        spike(c->c, i % 2 ? 0.0 : -0.0);
        if (c->routine != TRSM)
            spike(c->a, 0);
    }
    struct outcome want = run_reference(c), got = run_ashlar(pad, c, true);
    expect_agreement(c->type, got.c, want.c, 1);
}

static void zeros_raise_no_alarm(void **state)
{
    (void)state;
    for_cases(check_zeros);
}

/* Rounds the matrix as it will be at that scale, and returns it there. */
static struct dense round_at(struct stored s, int exponent)
{
    store_into(s, shifted(load(s), exponent));
    struct dense there = load(s);
    store_into(s, shifted(there, -exponent));
    return there;
}

/* The reference runs at scale 1, since it too multiplies by reciprocals. */
static void check_scale(ashlar_scratchpad *pad, struct level3_case *c, bool on_gpu)
{
    (void)on_gpu;
    bool is_tiny = random_between(0, 1), is_triangular = c->routine >= TRMM;
    if (c->diag == 'U' || c->alpha == 0 || !(is_triangular || c->b.data))
        return;
    int exponent = is_tiny ? subnormal_exponent(c->type) : top_exponent(c->type) - 1;
    int other = c->routine == TRSM ? exponent - 2 * !is_tiny : -exponent + (is_tiny ? -16 : 16);
    c->alpha = 1;
    c->beta = 0;
    struct stored b = is_triangular ? c->c : c->b;
    struct dense scaled_a = round_at(c->a, exponent), scaled_b = round_at(b, other);
    struct outcome want = run_reference(c);
    store_into(c->a, scaled_a);
    store_into(b, scaled_b);
    struct dense got = run_ashlar(pad, c, true).c;
    int result = c->routine == TRSM ? other - exponent : other + exponent;
    if (c->routine == SYR2K || c->routine == HER2K)
        got = triangle(c->uplo, got, 0), want.c = triangle(c->uplo, want.c, 0);
    expect_agreement(c->type, shifted(got, -result), want.c,
                     is_tiny && c->routine == TRSM ? 256 : 1);
}

static void subnormals_and_huge_numbers_keep_their_digits(void **state)
{
    (void)state;
    for_cases(check_scale);
}

/* Wherever in C it is, and so whichever thread meets it. */
static void a_true_overflow_is_reported(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 4);
    ashlar_scratchpad *pad = new_pad(s.context, ashlar_dma_named("direct"), ASHLAR_AUTO);
    const int64_t n = 400;
    double *a = keep(n * n, sizeof *a), *b = keep(n * n, sizeof *b), *c = keep(n * n, sizeof *c);
    for (int64_t i = 0; i < n; i += 13) {
        a[i] = b[(n - 1 - i) * n] = 1e200;
        begin_watching(false);
        ashlar_status status =
            ashlar_dgemm(pad, ASHLAR_COL_MAJOR, 'N', 'N', n, n, n, 1, a, n, b, n, 0, c, n);
        expect_equal(end_watching(), FE_OVERFLOW);
        expect_equal(status, ASHLAR_SUCCESS);
        a[i] = b[(n - 1 - i) * n] = 0;
    }
    ashlar_scratchpad_destroy(pad);
}

/* C then holds NaN, so only the kernel itself can keep the flag down. */
static void spare_lanes_raise_nothing(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        ashlar_scratchpad *pad = new_pad(s.context, ashlar_dma_named("direct"), ASHLAR_AUTO);
        double a[] = {1, 2, NAN}, b = INFINITY, c[3];
        begin_watching(false);
        ashlar_status status =
            ashlar_dgemm(pad, ASHLAR_COL_MAJOR, 'N', 'N', 3, 1, 1, 1, a, 3, &b, 1, 0, c, 3);
        expect_equal(end_watching(), 0);
        expect(!status && c[1] == INFINITY && isnan(c[2]));
        ashlar_scratchpad_destroy(pad);
    }
}

int blas_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_infinity_or_nan_reaches_just_what_depends_on_it),
        cmocka_unit_test(zeros_raise_no_alarm),
        cmocka_unit_test(subnormals_and_huge_numbers_keep_their_digits),
        cmocka_unit_test(a_true_overflow_is_reported),
        cmocka_unit_test(spare_lanes_raise_nothing),
    };
    return cmocka_run_group_tests_name("BLAS", tests, NULL, NULL);
}
