/* A program's own default scratchpad. */
#include <ashlar/streaming.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scratchpad/products/cases.h"

enum { N = 24, CALLERS = 3 };

static ashlar_context *context;

static bool squares_rightly(void)
{
    double a[N * N], c[N * N];
    for (int i = 0; i < N * N; i++)
        a[i] = 1;
    bool right = !ashlar_dgemm(NULL, ASHLAR_COL_MAJOR, 'N', 'N', N, N, N, 1, a, N, a, N, 0, c, N);
    for (int i = 0; right && i < N * N; i++)
        right = c[i] == N;
    return right;
}

static void every_routine_takes_it_however_small(void **state)
{
    (void)state;
    expect(squares_rightly() && ASHLAR_DEFAULT_IS_DIRECT && ashlar_known_direct);
    ashlar_scratchpad *pad = new_counted_default(context, 48 << 10);
    expect(ashlar_scratchpad_default() == pad && !ASHLAR_DEFAULT_IS_DIRECT);
    for (int number = 0; number < 2 * CASE_KINDS; number++) {
        struct level3_case c = square_case(number, number < CASE_KINDS ? 1 : 50);
        expect_right(NULL, &c);
        expect(moved_data());
    }
    double a = 2, c = 9;
    expect(!ashlar_dsemiring_product(NULL, ashlar_dsemiring(ASHLAR_MIN_PLUS), ASHLAR_COL_MAJOR, 'N',
                                     'N', 1, 1, 1, 0, &c, 1, 0, &a, 1, &a, 1));
    expect(c == 4 && moved_data());
    ashlar_scratchpad_destroy(pad);
}

static void the_built_in_one_comes_back(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_counted_default(context, 48 << 10);
    ashlar_scratchpad *direct = new_pad(context, ashlar_dma_named("direct"), ASHLAR_AUTO);
    ashlar_scratchpad_set_default(NULL);
    expect(squares_rightly() && !moved_data() && ASHLAR_DEFAULT_IS_DIRECT);
    ashlar_scratchpad_set_default(direct);
    expect(ASHLAR_DEFAULT_IS_DIRECT && !ashlar_scratchpad_is_direct(pad));
    expect(squares_rightly() && planned(direct, ASHLAR_PLAN_ROWS) == N);
    ashlar_scratchpad_set_default(pad);
    ashlar_scratchpad_destroy(direct);
    expect(squares_rightly() && moved_data());
    ashlar_scratchpad_destroy(pad);
    expect(!ashlar_scratchpad_default() && squares_rightly() && !moved_data());
}

static void one_element(void *user, const int64_t *begin, const int64_t *end,
                        ashlar_rectangle *rectangles)
{
    (void)user;
    rectangles[0] = (ashlar_rectangle){0, begin[0], 1, end[0] - begin[0]};
}

static void square_within(void *user, const int64_t *begin, const int64_t *end,
                          const ashlar_window *windows)
{
    (void)user, (void)begin, (void)end;
    *(int *)windows[0].data = !ashlar_scratchpad_default() && squares_rightly();
}

static void a_nest_takes_it_and_its_kernels_the_built_in_one(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_counted_default(context, 48 << 10);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, CALLERS);
    for (int named = 0; named < 2; named++) {
        int right[40] = {0};
        const ashlar_loop loop = {0, COUNT(right), 1, .independent = 1};
        const ashlar_array array = {"right", right, sizeof *right, COUNT(right), ASHLAR_USE_WRITE};
        const ashlar_nest nest = {
            sizeof nest, 1, 1, &loop, &array, .footprint = one_element, .kernel = square_within};
        expect(!ashlar_stream(named ? pad : NULL, &nest, NULL) && moved_data());
        for (int i = 0; i < COUNT(right); i++)
            expect(right[i]);
    }
    ashlar_scratchpad_destroy(pad);
}

static atomic_bool done, any_wrong;

static void *keep_squaring(void *unused)
{
    while (!done)
        if (!squares_rightly())
            any_wrong = true;
    return unused;
}

static void a_forked_child_has_the_built_in_one_until_it_asks(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_counted_default(context, 48 << 10);
    pid_t child = fork();
    if (child == 0) {
        bool right = squares_rightly() && !moved_data();
        ashlar_scratchpad_set_default(pad);
        _exit(!(right && squares_rightly() && moved_data()));
    }
    int status = -1;
    expect(waitpid(child, &status, 0) == child && status == 0);
    expect(squares_rightly() && moved_data());
    ashlar_scratchpad_destroy(pad);
}

static atomic_bool is_inside, may_leave;

static const char *stalled_put(void *state, const ashlar_region *from, const ashlar_region *to,
                               ashlar_event *event)
{
    for (is_inside = true; !may_leave;)
        sched_yield();
    if (!squares_rightly() || moved_data())
        any_wrong = true;
    return ashlar_dma_named("memcpy")->put(state, from, to, event);
}

static void *square_once(void *unused)
{
    if (!squares_rightly())
        any_wrong = true;
    return unused;
}

/* A child must not wait for that call. Nor may the call's back end wait for the new default, whose
 * own might be waiting for this one. */
static void a_call_on_a_former_default_waits_for_none_and_holds_up_no_child(void **state)
{
    (void)state;
    ashlar_dma dma = *ashlar_dma_named("memcpy");
    dma.put = stalled_put;
    ashlar_scratchpad *former = new_pad(context, &dma, 48 << 10);
    ashlar_scratchpad_set_default(former);
    pthread_t caller;
    expect(!pthread_create(&caller, NULL, square_once, NULL));
    while (!is_inside)
        sched_yield();
    ashlar_scratchpad *pad = new_counted_default(context, 48 << 10);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        ashlar_scratchpad_destroy(former);
        _exit(0);
    }
    may_leave = true;
    pthread_join(caller, NULL);
    int status = -1;
    expect(waitpid(child, &status, 0) == child && status == 0);
    expect(!any_wrong);
    ashlar_scratchpad_destroy(former);
    ashlar_scratchpad_destroy(pad);
}

static void it_may_be_replaced_and_destroyed_under_its_callers(void **state)
{
    (void)state;
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        expect(!pthread_create(&callers[i], NULL, keep_squaring, NULL));
    for (int round = 0; round < 20; round++) {
        ashlar_scratchpad *pad = new_counted_default(context, 48 << 10);
        while (!moved_data())
            sched_yield();
        if (round % 2)
            ashlar_scratchpad_set_default(NULL);
        ashlar_scratchpad_destroy(pad);
    }
    done = true;
    for (int i = 0; i < CALLERS; i++)
        pthread_join(callers[i], NULL);
    expect(!any_wrong);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forked_child_has_the_built_in_one_until_it_asks),
        cmocka_unit_test(every_routine_takes_it_however_small),
        cmocka_unit_test(the_built_in_one_comes_back),
        cmocka_unit_test(a_nest_takes_it_and_its_kernels_the_built_in_one),
        cmocka_unit_test(a_call_on_a_former_default_waits_for_none_and_holds_up_no_child),
        cmocka_unit_test(it_may_be_replaced_and_destroyed_under_its_callers),
    };
    return run_with_context(tests, COUNT(tests), &context);
}
