/* The simulator's teeth from end to end: Ashlar's own Cholesky goes wrong without its waits. */
#include "kernels_gpu/rig.h"

#include <ashlar/ashlar.h>
#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { ORDER = 96, TILE = 16, SEEDS = 16 };

static bool *drops_waits;

/* Each seed has its own matrix, so that what an earlier run left on the device is of no use. */
static double element(int seed, int64_t i, int64_t j)
{
    return i == j ? ORDER : sin((double)(seed + 1) * (double)(i + j * ORDER));
}

static bool factor_is_right(int seed)
{
    static double a[ORDER * ORDER];
    for (int j = 0; j < ORDER; j++)
        for (int i = j; i < ORDER; i++)
            a[i + j * ORDER] = element(seed, i, j);
    ashlar_sim_control.reseed(seed);
    ashlar_status status = ashlar_dpotrf(NULL, ASHLAR_COL_MAJOR, 'L', ORDER, a, ORDER, NULL);
    if (status == ASHLAR_ERROR_NOT_POSITIVE_DEFINITE)
        return false;
    assert_int_equal(status, ASHLAR_SUCCESS);

    struct view l = view_shaped(view_of(PRECISION_D, a, ORDER, ORDER, ORDER), SHAPE_LOWER);
    bool right = true;
    for (int j = 0; j < ORDER; j++)
        for (int i = j; i < ORDER; i++)
            right &= cabs(element_of_product(l, view_adjoint(l), i, j) - element(seed, i, j)) <
                     30 * DBL_EPSILON * ORDER;
    return right;
}

static int wrong_factors(bool without_waits)
{
    *drops_waits = without_waits;
    int wrong = 0;
    for (int seed = 0; seed < SEEDS; seed++)
        wrong += !factor_is_right(seed);
    return wrong;
}

static void the_factor_is_right_with_the_waits_and_not_without(void **state)
{
    (void)state;
    drops_waits = dlsym(dlopen(getenv("ASHLAR_CUDA_PLUGIN"), RTLD_NOW), "drops_waits");
    assert_non_null(drops_waits);
    assert_int_equal(ashlar_set_option(NULL, ASHLAR_OPTION_GPUS, ASHLAR_ALL_GPUS), 0);
    assert_int_equal(ashlar_set_option(NULL, ASHLAR_OPTION_TILE, TILE), 0);
    assert_int_equal(ashlar_set_option(NULL, ASHLAR_OPTION_HOST_WIDTH, 0), 0);

    assert_int_equal(wrong_factors(false), 0);
    int wrong = wrong_factors(true);
    print_message("without waits, %d of %d factors are wrong\n", wrong, SEEDS);
    assert_true(wrong > 0);
    assert_int_equal(wrong_factors(false), 0);
    assert_int_equal(ashlar_sim_control.violations(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_factor_is_right_with_the_waits_and_not_without),
    };
    return cmocka_run_group_tests(tests, load_plugin, NULL);
}
