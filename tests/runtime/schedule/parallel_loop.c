#include "runtime/schedule/parallel_loop.h"

#include <fenv.h>

#include "support/testing.h"

enum { MOST_PASSES = 40, THREADS = 6 };

static struct workers workers;
static pthread_barrier_t meeting;

static void count_pass(void *counts, int64_t i)
{
    ((int *)counts)[i]++;
}

static void every_pass_runs_once(void **state)
{
    (void)state;
    for (int count = 0; count < MOST_PASSES; count++) {
        for (int threads = 1; threads <= THREADS; threads++) {
            int counts[MOST_PASSES] = {0};
            parallel_loop(&workers, threads, count, count_pass, counts);
            for (int i = 0; i < MOST_PASSES; i++)
                expect_equal(counts[i], i < count);
        }
    }
}

static void meet(void *modes, int64_t i)
{
    ((int *)modes)[i] = fegetround();
    pthread_barrier_wait(&meeting);
}

/* The passes end only once all run at the same time. */
static void every_thread_takes_part_in_the_callers_rounding_mode(void **state)
{
    (void)state;
    int modes[THREADS];
    pthread_barrier_init(&meeting, NULL, THREADS);
    fesetround(FE_UPWARD);
    parallel_loop(&workers, THREADS, THREADS, meet, modes);
    fesetround(FE_TONEAREST);
    pthread_barrier_destroy(&meeting);
    for (int i = 0; i < THREADS; i++)
        expect_equal(modes[i], FE_UPWARD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pass_runs_once),
        cmocka_unit_test(every_thread_takes_part_in_the_callers_rounding_mode),
    };
    workers = (struct workers){.lock = BRIEF_LOCK};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    workers_destroy(&workers);
    return failed;
}
