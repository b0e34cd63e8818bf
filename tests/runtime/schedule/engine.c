/* The engine and its workers, on made-up kernels. */
#include "runtime/schedule/engine.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "support/testing.h"

enum { WINDOW = 2048 };

static struct workers workers;
static struct memory space;
static pthread_t master;

static void start(struct engine *engine, int threads, bool sequential)
{
    *engine = (struct engine){.job.threads = threads, .workers = &workers};
    if (!sequential) {
        struct carver sizes = {0};
        engine_lay_out(engine, 128 * threads, 0, &sizes);
        expect(memory_reserve(&space, sizes.used));
        engine_lay_out(engine, 128 * threads, 0, &(struct carver){.base = space.data});
    }
    engine_start(engine);
}

static void stop(struct engine *engine)
{
    engine_wait(engine);
    engine_stop(engine);
    memory_free(&space);
}

static double no_cost(const struct task *task)
{
    (void)task;
    return 0;
}

enum { GRIDS = 3, SIDE = 12 };
typedef uint64_t grid[SIDE][SIDE];

/* What is written depends on all that is read, and on what was there. */
static int64_t run_mix(const struct executor *x, const struct task *task)
{
    (void)x;
    uint64_t hash = task->pivot_offset;
    for (int writing = 0; writing < 2; writing++) {
        for (const struct access *a = task->access; a < task->access + task->access_count; a++) {
            for (int64_t i = a->rows.begin; i < a->rows.end; i++) {
                for (int64_t j = a->cols.begin; j < a->cols.end; j++) {
                    uint64_t *cell = &(*(grid *)a->object)[i][j];
                    hash = (hash ^ *cell) * 0x100000001b3U + 1;
                    if (writing && a->writes)
                        *cell = hash;
                }
            }
        }
        if (hash % 16 == 0)
            sched_yield();
    }
    return 0;
}

static const struct kernel mix = {"MIX", .run = run_mix, .cost = no_cost};
static const struct kernel master_mix = {"MIX", WORK_GEMM, KERNEL_MASTER_ONLY, .run = run_mix,
                                         .cost = no_cost};

static struct range random_range(int64_t longest)
{
    int64_t begin = random_between(0, SIDE - 1);
    return range(begin, min64(SIDE, begin + random_between(1, longest)));
}

static void run_random_graph(uint64_t seed, int threads, grid grids[GRIDS])
{
    struct engine engine;
    start(&engine, threads ? threads : 1, threads == 0);
    seed_random(seed);
    memset(grids, 0, GRIDS * sizeof(grid));
    int64_t longest = random_between(1, SIDE), write_odds = random_between(1, 20);
    for (int id = 0; id < 3 * WINDOW; id++) {
        struct task task = {.place = HOST, .pivot_offset = id};
        task.kernel = random_between(0, 50) ? &mix : &master_mix;
        task.priority = random_between(PRIORITY_STAGING, PRIORITY_BULK);
        for (int64_t i = random_between(1, TASK_OPERANDS); i > 0; i--) {
            struct range rows = random_range(longest), cols = random_range(longest);
            grid *object = &grids[random_between(0, GRIDS - 1)];
            task_add_access(&task, object, rows, cols, random_between(0, write_odds) == 0);
        }
        engine_submit(&engine, &task);
    }
    stop(&engine);
    expect_equal(engine.outcome.host_tasks, 3 * (int64_t)WINDOW);
}

static void random_graphs_match_sequential_execution(void **state)
{
    (void)state;
    for (int seed = 0; seed < repeats(25); seed++) {
        grid sequential[GRIDS], parallel[GRIDS];
        describe_case("seed %d", seed);
        run_random_graph(seed, 0, sequential);
        run_random_graph(seed, 1 + seed % 8, parallel);
        expect(memcmp(sequential, parallel, sizeof parallel) == 0);
    }
}

struct exchange {
    int polls;
    bool on_master, carried_failure, received;
    atomic_bool unblocked;
};

static int64_t start_message(const struct executor *x, const struct task *task)
{
    (void)x;
    struct exchange *message = task->user;
    message->on_master = pthread_equal(pthread_self(), master);
    message->carried_failure = task->after_failure;
    return 0;
}

static enum task_state poll_message(struct task *task)
{
    struct exchange *message = task->user;
    message->on_master &= pthread_equal(pthread_self(), master) != 0;
    return message->unblocked && ++message->polls == 3 ? TASK_DONE : TASK_RUNNING;
}

static int64_t unblock(const struct executor *x, const struct task *task)
{
    (void)x;
    ((struct exchange *)task->user)->unblocked = true;
    return 0;
}

static int64_t receive(const struct executor *x, const struct task *task)
{
    (void)x;
    struct exchange *message = task->user;
    message->received = message->polls == 3;
    return 0;
}

static int64_t fail_at_one(const struct executor *x, const struct task *task)
{
    (void)x;
    (void)task;
    return 1;
}

static const struct kernel sending = {"SEND",
                                      WORK_COPY,
                                      KERNEL_MASTER_ONLY | KERNEL_COMMUNICATES,
                                      .run = start_message,
                                      .cost = no_cost,
                                      .poll = poll_message};
static const struct kernel unblocking = {"UNBLOCK", .run = unblock, .cost = no_cost};
static const struct kernel receiving = {"RECEIVE", .run = receive, .cost = no_cost};
static const struct kernel failing = {"FAIL", WORK_COPY, KERNEL_COMMUNICATES, .run = fail_at_one,
                                      .cost = no_cost};

static void submit(struct engine *engine, const struct kernel *kernel, struct exchange *message,
                   int64_t row, int64_t offset)
{
    struct task task = {.kernel = kernel, .place = HOST, .user = message, .pivot_offset = offset};
    task_add_access(&task, message, range(row, row + 1), range(0, 1), true);
    engine_submit(engine, &task);
}

/* The message completes only after another kernel has run, so a master that blocked would hang. */
static void the_master_polls_an_asynchronous_task_between_kernels(void **state)
{
    (void)state;
    for (int threads = 1; threads <= 3; threads++) {
        struct engine engine;
        struct exchange message = {0};
        start(&engine, threads, false);
        submit(&engine, &sending, &message, 0, 0);
        submit(&engine, &receiving, &message, 0, 0);
        submit(&engine, &unblocking, &message, 1, 0);
        stop(&engine);
        expect(message.on_master && message.received && !message.carried_failure);
    }
}

static void after_a_failure_only_communication_runs_and_the_lowest_pivot_wins(void **state)
{
    (void)state;
    struct engine engine;
    struct exchange message = {.unblocked = true};
    start(&engine, 2, false);
    submit(&engine, &failing, &message, 0, 30);
    submit(&engine, &failing, &message, 0, 10);
    submit(&engine, &failing, &message, 0, 20);
    submit(&engine, &sending, &message, 0, 0);
    submit(&engine, &receiving, &message, 0, 0);
    stop(&engine);
    expect_equal(engine.outcome.failure, FAILURE_BREAKDOWN);
    expect_equal(engine.outcome.pivot, 11);
    expect(message.carried_failure && message.polls == 3 && !message.received);
}

static pthread_barrier_t meeting;

static int64_t meet(const struct executor *x, const struct task *task)
{
    (void)x;
    *(int *)task->user = fegetround();
    pthread_barrier_wait(&meeting);
    return 0;
}

/* The tasks end only once all run at the same time, one of them on the master. */
static void every_thread_computes_in_the_callers_rounding_mode(void **state)
{
    (void)state;
    enum { THREADS = 6 };
    static const struct kernel meeting_kernel = {"MEET", .run = meet, .cost = no_cost};
    int modes[THREADS];
    struct engine engine;
    pthread_barrier_init(&meeting, NULL, THREADS);
    fesetround(FE_UPWARD);
    start(&engine, THREADS, false);
    for (int i = 0; i < THREADS; i++)
        engine_submit(&engine,
                      &(struct task){.kernel = &meeting_kernel, .place = HOST, .user = &modes[i]});
    stop(&engine);
    fesetround(FE_TONEAREST);
    pthread_barrier_destroy(&meeting);
    for (int i = 0; i < THREADS; i++)
        expect_equal(modes[i], FE_UPWARD);
}

static atomic_int worker_tasks;

static int64_t note_thread(const struct executor *x, const struct task *task)
{
    (void)x;
    (void)task;
    worker_tasks += !pthread_equal(pthread_self(), master);
    sched_yield();
    return 0;
}

static void workers_stay_out_while_callers_fill_the_thread_count(void **state)
{
    (void)state;
    static const struct kernel noting = {"NOTE", .run = note_thread, .cost = no_cost};
    struct job other_caller = {.threads = 1};
    struct engine engine;
    workers_open(&workers, &other_caller);
    start(&engine, 2, false);
    for (int i = 0; i < 5000; i++)
        engine_submit(&engine, &(struct task){.kernel = &noting, .place = HOST});
    engine_wait(&engine);
    expect_equal(worker_tasks, 0);

    workers_close(&workers, &other_caller);
    while (worker_tasks == 0)
        engine_submit(&engine, &(struct task){.kernel = &noting, .place = HOST});
    stop(&engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_match_sequential_execution),
        cmocka_unit_test(the_master_polls_an_asynchronous_task_between_kernels),
        cmocka_unit_test(after_a_failure_only_communication_runs_and_the_lowest_pivot_wins),
        cmocka_unit_test(every_thread_computes_in_the_callers_rounding_mode),
        cmocka_unit_test(workers_stay_out_while_callers_fill_the_thread_count),
    };
    master = pthread_self();
    workers.lock = BRIEF_LOCK;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    workers_destroy(&workers);
    return failed;
}
