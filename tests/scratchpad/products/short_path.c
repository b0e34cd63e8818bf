/* Small and skinny products, which `direct` makes without a plan. */
#include <string.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_products_are_right),
        cmocka_unit_test(slices_are_right_on_any_number_of_threads),
        cmocka_unit_test(skinny_products_are_right),
    };
    return run_with_context(tests, COUNT(tests), &context);
}
