/* The model against a simulation of every mapping, at sizes that take seconds. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"
#include "support/testing.h"
#include "verdict.h"

static void the_pick_is_within_3_percent_of_the_best_for_a_fiftieth_of_the_work(void **state)
{
    (void)state;
    static const struct {
        void (*make)(struct example *e, int64_t n);
        int64_t n;
    } cases[] = {{make_matmul, 48},         {make_matmul, 64},     {make_syrk, 80},
                 {make_jacobi_1d, 1 << 17}, {make_jacobi_2d, 256}, {make_stencil_9, 256}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct example e;
        struct verdict v;
        cases[i].make(&e, cases[i].n);
        expect(!judge_model(NULL, &e.nest, NULL, &v));
        describe_case("%s: %s takes %.0f cycles, and %s %.0f", e.name, v.pick, v.pick_cycles,
                      v.best, v.best_cycles);
        expect(v.pick_cycles <= 1.03 * v.best_cycles);
        expect(v.model_iterations > 0 && 50 * v.model_iterations <= v.truth_iterations);
        example_free(&e);
    }
}

static int check_order(void *latest, const char *mapping, double cycles)
{
    describe_case("%s", mapping);
    expect(cycles >= *(double *)latest);
    expect(strstr(mapping, "A=shared:") && strstr(mapping, "B=cached") &&
           strstr(mapping, "tile=24"));
    *(double *)latest = cycles;
    return 0;
}

static void a_ranking_is_in_order_keeps_what_is_given_and_writes_nothing(void **state)
{
    (void)state;
    struct example e, untouched;
    double latest = 0;
    make_matmul(&e, 100);
    make_matmul(&untouched, 100);
    expect(!ashlar_stream_rank(NULL, &e.nest, "A=shared,B=cached,tile=24", check_order, &latest));
    expect(latest > 0 && isfinite(latest));
    expect(memcmp(e.arrays[2].data, untouched.arrays[2].data, sizeof(float[100][100])) == 0);
    example_free(&e);
    example_free(&untouched);
}

static void an_array_too_large_for_any_buffer_is_cached(void **state)
{
    (void)state;
    struct example e;
    struct verdict v;
    make_spmv(&e, 1 << 19);
    expect(!ask_model(NULL, &e.nest, &v));
    describe_case("%s", v.pick);
    expect(strstr(v.pick, "x=cached") && strchr(v.pick, ':'));
    example_free(&e);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pick_is_within_3_percent_of_the_best_for_a_fiftieth_of_the_work),
        cmocka_unit_test(a_ranking_is_in_order_keeps_what_is_given_and_writes_nothing),
        cmocka_unit_test(an_array_too_large_for_any_buffer_is_cached)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
