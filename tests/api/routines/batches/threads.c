/* A batch's threads, on which no bit depends. */

#include <string.h>

#include "api/routines/batches/problems.h"

/* Beyond a group's sizes, OpenBLAS's oldest kernels round by a matrix's alignment. */
static void the_bits_depend_on_neither_place_count_nor_threads(void **state)
{
    (void)state;
    const char *library;
    expect_equal(ashlar_blas_describe(&library), ASHLAR_SUCCESS);
    FOR_SETUPS_AND_DIRECT (s, 1) {
        int64_t kernels;
        expect_equal(ashlar_get_option(s.context, ASHLAR_OPTION_KERNELS, &kernels), ASHLAR_SUCCESS);
        for (enum routine routine = s.number / 3 % 2; routine < ROUTINES; routine += 2) {
            bool is_small = random_between(0, 3) ||
                            (kernels == ASHLAR_KERNELS_BLAS && strstr(library, "Prescott"));
            int64_t n = is_small ? random_between(2, 18) : random_between(65, 70);
            struct problem *p =
                new_problem(s, routine, n + random_between(-1, 1), n, n > 18 ? 4 : MOST);
            struct problem *few = keep(1, sizeof *few);
            *few = *p;
            few->count = random_between(1, 4);
            for (int64_t i = 0; i < few->count; i++) {
                few->a[i] = p->a[p->count - 1 - i];
                few->b[i] = p->b[p->count - 1 - i];
            }
            set_option(s.context, ASHLAR_OPTION_NUM_THREADS, random_between(2, 5));
            struct run all = run_problem(s, p);
            set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 1);
            struct run some = run_problem(s, few);
            for (int64_t i = 0; i < few->count; i++)
                expect_same_bits(p, all, p->count - 1 - i, some, i);
            free_kept();
        }
    }
}

static void the_largest_matrices_take_all_threads_and_keep_their_bits(void **state)
{
    (void)state;
    for (int i = 0; i < repeats(3); i++) {
        struct setup s = untiled(setup_number(setup_count() / 8 * 4 - 1));
        set_option(s.context, ASHLAR_OPTION_GPUS, 0);
        int64_t n = (int64_t[]){380, 480, 600}[i % 3];
        struct problem *p = new_problem(s, (enum routine[]){GELS, GESV, POSV}[i % 3], n, n, 2);
        make_dependent(p, p->a[0], n - 9, 0);
        set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 1);
        struct run one = run_problem(s, p);
        set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 9);
        struct run nine = run_problem(s, p);
        expect(statistic(ASHLAR_STATISTIC_THREADS) == 9 && statistic(ASHLAR_STATISTIC_TILE) > 0);
        expect(nine.pivots[0] == n - 8 && nine.pivots[1] == 0);
        expect_same_bits(p, one, 1, nine, 1);
        expect_small(solve_ratio(s.type, op(p->trans, p->a[1]), load(member(nine.b, 1)), p->b[1]));
    }
}

static int cancel(void *user, double fraction)
{
    *(double *)user = fraction;
    return 1;
}

static void threads_follow_the_work_and_a_callback_cancels(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        struct problem *p =
            new_problem(s, POTRF, 0, s.number % 3 ? 32 : 70, s.number % 3 ? MOST : 12);
        struct run r = prepare(s, p);
        double fraction = -1;
        ashlar_set_progress(s.context, cancel, &fraction);
        expect_equal(call_batch(s, p, POTRF, r), ASHLAR_ERROR_CANCELLED);
        expect(fraction >= 0 && fraction < 1);
        ashlar_set_progress(s.context, NULL, NULL);
        set_option(untiled(s).context, ASHLAR_OPTION_NUM_THREADS, 3);
        run_problem(s, p);
        expect(statistic(ASHLAR_STATISTIC_THREADS) == 3 &&
               statistic(ASHLAR_STATISTIC_HOST_TASKS) > 2);
        run_problem(s, new_problem(s, POTRF, 0, 3, 40));
        expect_equal(statistic(ASHLAR_STATISTIC_THREADS), 1);
    }
}

int batch_thread_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bits_depend_on_neither_place_count_nor_threads),
        cmocka_unit_test(the_largest_matrices_take_all_threads_and_keep_their_bits),
        cmocka_unit_test(threads_follow_the_work_and_a_callback_cancels),
    };
    return cmocka_run_group_tests_name("batches' threads", tests, NULL, NULL);
}
