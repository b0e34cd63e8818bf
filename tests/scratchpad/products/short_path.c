/* Small and skinny products, which `direct` makes without a plan. */
#include <fenv.h>
#include <math.h>

#include "scratchpad/products/cases.h"

static ashlar_context *context;

static void expect_right_and_short(ashlar_scratchpad *pad, const struct level3_case *c)
{
    int64_t kernels;
    use_random_kernels(context);
    expect_equal(ashlar_get_option(context, ASHLAR_OPTION_KERNELS, &kernels), ASHLAR_SUCCESS);
    expect_right(pad, c);
    if (kernels != ASHLAR_KERNELS_BLAS && c->m && c->n && c->k && c->alpha != 0)
        expect_equal(planned(pad, ASHLAR_PLAN_BYTES), 0);
}

static void small_products_are_right(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("direct"), ASHLAR_AUTO);
    for (int number = 0; number < CASE_KINDS * repeats(150); number++) {
        struct level3_case c = draw_case(number, number % 5 ? 20 : 70);
        expect_right_and_short(pad, &c);
    }
    ashlar_scratchpad_destroy(pad);
}

static void slices_are_right_on_any_number_of_threads(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("direct"), ASHLAR_AUTO);
    int64_t most = 0;
    for (int number = 0; number < CASE_KINDS * repeats(6); number++) {
        struct level3_case c = number % 5 ? draw_case(number, 125) : square_case(number, 100);
        expect_equal(ashlar_set_option(context, ASHLAR_OPTION_NUM_THREADS, random_between(1, 7)),
                     ASHLAR_SUCCESS);
        expect_right_and_short(pad, &c);
        if (planned(pad, ASHLAR_PLAN_BYTES) == 0 && planned(pad, ASHLAR_PLAN_THREADS) > most)
            most = planned(pad, ASHLAR_PLAN_THREADS);
    }
    expect(most > 2);
    ashlar_scratchpad_destroy(pad);
}

/* Any one or two of the sizes are small. */
static void skinny_products_are_right(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("direct"), ASHLAR_AUTO);
    for (int number = 0; number < CASE_KINDS * repeats(14); number++) {
        struct level3_case c = skinny_case(number, number % 7 ? 200 : 420, 12);
        expect_equal(ashlar_set_option(context, ASHLAR_OPTION_NUM_THREADS, random_between(1, 3)),
                     ASHLAR_SUCCESS);
        use_random_kernels(context);
        expect_right(pad, &c);
    }
    ashlar_scratchpad_destroy(pad);
}

/* With a triangle of ones, an infinity in B reaches only the elements whose sums have it. */
static void a_triangles_zeros_spread_no_infinity(void **state)
{
    (void)state;
    for (int number = 0; number < repeats(400); number++) {
        seed_random(number);
        bool left = random_between(0, 1), lower = random_between(0, 1),
             turned = random_between(0, 1);
        int64_t order = random_between(1, number % 4 ? 14 : 70),
                others = random_between(1, number % 3 ? 3 : 20);
        int64_t m = left ? order : others, n = left ? others : order;
        int64_t row = random_between(0, m - 1), col = random_between(0, n - 1);
        double t[70 * 70], b[70 * 20];
        for (int64_t i = 0; i < order * order; i++)
            t[i] = (lower ? i % order >= i / order : i % order <= i / order) ? 1 : NAN;
        for (int64_t i = 0; i < m * n; i++)
            b[i] = i == row + col * m ? INFINITY : 1;
        feclearexcept(FE_ALL_EXCEPT);
        expect_equal(ashlar_dtrmm(NULL, ASHLAR_COL_MAJOR, left ? 'L' : 'R', lower ? 'L' : 'U',
                                  turned ? 'T' : 'N', 'N', m, n, 1, t, order, b, m),
                     ASHLAR_SUCCESS);
        expect(!fetestexcept(FE_INVALID));
        bool forward = (lower != turned) == left;
        for (int64_t i = 0; i < m * n; i++) {
            int64_t place = left ? i % m : i / m, source = left ? row : col;
            bool reached = (left ? i / m == col : i % m == row) &&
                           (forward ? place >= source : place <= source);
            expect(b[i] == (reached ? INFINITY : (double)(forward ? place + 1 : order - place)));
        }
    }
}

/* Lanes beyond the last row would meet the infinity too. */
static void an_infinity_raises_no_invalid_flag(void **state)
{
    (void)state;
    for (int number = 0; number < repeats(400); number++) {
        seed_random(number);
        int64_t m = random_between(1, 30), n = random_between(1, 30), k = random_between(1, 30);
        char transa = "NT"[random_between(0, 1)], transb = "NT"[random_between(0, 1)];
        float a[30 * 30], b[30 * 30], c[30 * 30];
        for (int i = 0; i < 30 * 30; i++)
            a[i] = b[i] = c[i] = 1;
        *(number % 2 ? a : b) = INFINITY;
        feclearexcept(FE_ALL_EXCEPT);
        if (number % 3)
            expect_equal(ashlar_sgemm(NULL, ASHLAR_COL_MAJOR, transa, transb, m, n, k, 1, a, 30, b,
                                      30, 1, c, 30),
                         ASHLAR_SUCCESS);
        else
            expect_equal(ashlar_ssymm(NULL, ASHLAR_COL_MAJOR, "LR"[k % 2], "LU"[k / 2 % 2], m, n, 1,
                                      a, 30, b, 30, 1, c, 30),
                         ASHLAR_SUCCESS);
        expect(!fetestexcept(FE_INVALID) && c[0] == INFINITY);
    }
}

static void a_long_sum_keeps_its_digits(void **state)
{
    (void)state;
    enum { M = 64, N = 2, K = 100000 };
    static float a[M * K], b[K * N], c[M * N];
    for (int i = 0; i < M * K; i++) {
        a[i] = 0.1F;
        b[i % (K * N)] = 1;
    }
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("direct"), ASHLAR_AUTO);
    for (int kib = 256; kib <= 16384; kib *= 2) {
        describe_case("an L2 cache of %d KiB", kib);
        set_pad(pad, ASHLAR_SCRATCHPAD_L2_BYTES, kib << 10);
        expect_equal(ashlar_sgemm(pad, ASHLAR_COL_MAJOR, 'N', 'N', M, N, K, 1, a, M, b, K, 0, c, M),
                     ASHLAR_SUCCESS);
        for (int i = 0; i < M * N; i++)
            expect(fabs(c[i] / (0.1 * K) - 1) < 2e-5);
    }
    ashlar_scratchpad_destroy(pad);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_products_are_right),
        cmocka_unit_test(slices_are_right_on_any_number_of_threads),
        cmocka_unit_test(skinny_products_are_right),
        cmocka_unit_test(a_triangles_zeros_spread_no_infinity),
        cmocka_unit_test(an_infinity_raises_no_invalid_flag),
        cmocka_unit_test(a_long_sum_keeps_its_digits),
    };
    return run_with_context(tests, COUNT(tests), &context);
}
