/* This program has more thread-local data than a default stack holds. */
#include <stdlib.h>

#include "api/process/probes.h"
#include "api/process/tour.h"

static _Thread_local volatile char ballast[9 << 20];

static void every_kind_of_thread_starts_and_works(void **state)
{
    (void)state;
    struct tour tour = {.order = 70};
    ballast[sizeof ballast - 1] = 1;
    tour_prepare();
    take_tour(&tour);
    expect_equal(tour.failures, 0);
    expect(factors_exactly(NULL, 600));
    if (getenv("ASHLAR_GPUS"))
        expect(statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0);
    expect_equal(statistic(ASHLAR_STATISTIC_THREADS), getenv("ASHLAR_GPUS") ? 2 : 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_of_thread_starts_and_works)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
