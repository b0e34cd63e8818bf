/* Repeatability, concurrent callers, progress and cancellation. */
#include <pthread.h>

#include "api/routines/suites.h"

/* Cholesky of one matrix, and QR with each tree of three more. */
struct job {
    struct setup s;
    struct stored matrices[4];
    int failures;
};

static struct job random_job(struct setup s)
{
    struct job job = {s, {store(s.type, s.layout, dominant_matrix(s.type, 120))}, 0};
    for (int i = 1; i < 4; i++)
        job.matrices[i] = store(s.type, s.layout, random_matrix(s.type, 130, 70));
    return job;
}

static struct job copy_of(struct job job)
{
    for (int i = 0; i < 4; i++)
        job.matrices[i] = duplicate(job.matrices[i]);
    return job;
}

static void *run_job(void *argument)
{
    struct job *job = argument;
    struct setup s = job->s;
    struct stored *a = job->matrices;
    job->failures +=
        CALL(s.type, potrf, s.context, s.layout, s.uplo, a->rows, a->data, a->ld, NULL) != 0;
    for (ashlar_tree tree = ASHLAR_TREE_COLUMN; tree <= ASHLAR_TREE_BINARY; tree++) {
        ashlar_qr *qr = NULL;
        a++;
        job->failures += CALL(s.type, qr_factor, s.context, s.layout, tree, a->rows, a->cols,
                              a->data, a->ld, &qr) != 0;
        ashlar_qr_destroy(qr);
    }
    return NULL;
}

static void expect_same_results(const struct job *a, const struct job *b)
{
    expect_equal(a->failures + b->failures, 0);
    for (int i = 0; i < 4; i++)
        expect(same_bits(a->matrices[i], b->matrices[i]));
}

static void one_two_and_eight_threads_give_the_same_bits(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        set_tiles(s, random_between(12, 48), 8, s.number % 2 ? ASHLAR_AUTO : 6);
        struct job input = random_job(s), runs[3];
        for (int i = 0; i < 3; i++) {
            runs[i] = copy_of(input);
            set_option(s.context, ASHLAR_OPTION_NUM_THREADS, i == 2 ? 8 : i + 1);
            run_job(&runs[i]);
            expect_same_results(&runs[0], &runs[i]);
        }
    }
}

static ashlar_context *context_like(ashlar_context *model)
{
    ashlar_context *context = NULL;
    expect_equal(ashlar_context_create(&context), 0);
    int64_t value;
    for (int option = 0; !ashlar_get_option(model, option, &value); option++)
        set_option(context, option, value);
    return context;
}

/* The shared context is released under the callers, too. */
static void four_callers_get_what_each_would_alone(void **state)
{
    (void)state;
    for (int number = 0; number < repeats(10); number++) {
        struct setup s = setup_number(number * 5);
        bool share = number % 2 == 0;
        struct job alone[4], together[4];
        pthread_t threads[4];
        for (int i = 0; i < 4; i++) {
            alone[i] = random_job(s);
            together[i] = copy_of(alone[i]);
            together[i].s.context = share ? s.context : context_like(s.context);
            run_job(&alone[i]);
        }
        for (int i = 0; i < 4; i++)
            expect_equal(pthread_create(&threads[i], NULL, run_job, &together[i]), 0);
        for (int i = 0; i < 4; i++) {
            expect_equal(ashlar_context_release(s.context), 0);
            pthread_join(threads[i], NULL);
        }
        for (int i = 0; i < 4; i++) {
            expect_same_results(&alone[i], &together[i]);
            if (!share)
                ashlar_context_destroy(together[i].s.context);
        }
    }
}

struct watcher {
    pthread_t caller;
    int calls, cancel_at;
    double fraction;
    bool orderly;
};

static int watch(void *user, double fraction)
{
    struct watcher *w = user;
    w->orderly &=
        pthread_equal(w->caller, pthread_self()) && fraction >= w->fraction && fraction <= 1;
    w->fraction = fraction;
    return ++w->calls == w->cancel_at;
}

static void a_callback_cancels_and_the_next_call_works(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct watcher w = {pthread_self(), .cancel_at = 1, .orderly = true};
        struct dense a = dominant_matrix(s.type, 100);
        struct stored f = store(s.type, s.layout, a);
        expect_equal(ashlar_set_progress(s.context, watch, &w), 0);
        expect_equal(CALL(s.type, potrf, s.context, s.layout, s.uplo, 100, f.data, f.ld, NULL),
                     ASHLAR_ERROR_CANCELLED);
        expect_equal(w.calls, 1);
        expect_equal(statistic(ASHLAR_STATISTIC_HOST_TASKS) + statistic(ASHLAR_STATISTIC_GPU_TASKS),
                     0);
        check_potrf(s, a);
        expect(w.orderly && w.calls > 1);
    }
}

/* The matrix doubles until the call lasts long enough to be reported on again. */
static void progress_rises_and_can_cancel_midway(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    set_tiles(s, 8, 4, 4);
    ashlar_status status = ASHLAR_SUCCESS;
    struct watcher w;
    expect_equal(ashlar_set_progress(s.context, watch, &w), 0);
    for (int64_t n = 400; n <= 3200 && !status; n *= 2) {
        w = (struct watcher){pthread_self(), .cancel_at = 4, .orderly = true};
        struct stored f = store(s.type, s.layout, dominant_matrix(s.type, n));
        status = CALL(s.type, potrf, s.context, s.layout, s.uplo, n, f.data, f.ld, NULL);
    }
    expect_equal(status, ASHLAR_ERROR_CANCELLED);
    expect(w.orderly && w.calls == 4 && w.fraction > 0);
}

int control_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_two_and_eight_threads_give_the_same_bits),
        cmocka_unit_test(four_callers_get_what_each_would_alone),
        cmocka_unit_test(a_callback_cancels_and_the_next_call_works),
        cmocka_unit_test(progress_rises_and_can_cancel_midway),
    };
    return cmocka_run_group_tests_name("control", tests, NULL, NULL);
}
