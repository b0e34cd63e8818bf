/* What a column must wait for before the caller's array takes it. A fault at a random call seldom
 * finds one stream far behind another, so these tests stall one, and then fail it. */
#include "runtime/device/stalling_plugin.h"
#include "support/ratios.h"
#include "support/setups.h"

enum { TILE = 8 };

static struct stall *stall;

/* Factors on the two streams' GPUs, and gives the pivot. The columns before it must be right. */
static int64_t factor_with_stall(struct dense a, struct stream_name stalled,
                                 struct stream_name overtaking)
{
    *stall = (struct stall){.stalled = stalled, .overtaking = overtaking};
    ashlar_context *context = NULL;
    expect_equal(ashlar_context_create(&context), 0);
    set_option(context, ASHLAR_OPTION_GPUS, 1 << stalled.device | 1 << overtaking.device);
    set_option(context, ASHLAR_OPTION_TILE, TILE);
    set_option(context, ASHLAR_OPTION_HOST_WIDTH, 0);
    struct stored f = store('d', ASHLAR_COL_MAJOR, a);
    int64_t pivot = -1;
    ashlar_status status = ashlar_dpotrf(context, f.layout, 'L', a.rows, f.data, f.ld, &pivot);
    expect_equal(status, pivot ? ASHLAR_ERROR_NOT_POSITIVE_DEFINITE : ASHLAR_SUCCESS);
    expect_equal(statistic(ASHLAR_STATISTIC_GPU_FAULTS), 1);
    expect(stall->overtaken);
    ashlar_context_destroy(context);
    int64_t good = pivot ? pivot - 1 : a.rows;
    expect_small(
        cholesky_ratio('d', 'L', part(a, 0, 0, good, good), part(load(f), 0, 0, good, good)));
    return pivot;
}

/* GPU 1 reads the first column from its peer, and has sent the second down when the first is lost.
 * The first will be computed again, perhaps with other rounding, and so must the second. */
static void a_column_computed_from_a_lost_panel_is_computed_again(void **state)
{
    (void)state;
    struct stream_name first = {0, STREAM_DOWNLOAD}, second = {1, STREAM_DOWNLOAD};
    expect_equal(factor_with_stall(dominant_matrix('d', INT64_C(2) * TILE), first, second), 0);
    expect_equal(stall->potrf_calls, 2 + 2);
}

/* The column has come down when its GPU fails, but the solver has not reported on it. */
static void a_failed_pivot_is_found_though_its_report_is_lost(void **state)
{
    (void)state;
    struct dense a = dominant_matrix('d', TILE);
    *at(a, 5, 5) = -1;
    struct stream_name solver = {0, STREAM_SOLVER}, download = {0, STREAM_DOWNLOAD};
    expect_equal(factor_with_stall(a, solver, download), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_computed_from_a_lost_panel_is_computed_again),
        cmocka_unit_test(a_failed_pivot_is_found_though_its_report_is_lost),
    };
    if (!setups_begin(true) || !(stall = plugin_symbol("stall")))
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    setups_end();
    return failed;
}
