/* The schedules' rules, on tasks that do nothing but note when they ran. */
#include "scratchpad/products/percolation.h"

#include <pthread.h>
#include <sched.h>

#include "support/testing.h"

enum { MOST_SETS = 24, MOST_TASKS = 6, MOST_THREADS = 5 };

struct record {
    int began, ended, runs;
    int thread;
};

/* The records are plain memory, so the thread sanitizer checks the ordering too. */
struct trial {
    struct pipeline pipeline;
    void (*schedule)(void *pipeline, int64_t thread);
    struct record records[STAGES][MOST_SETS][MOST_TASKS];
    atomic_int clock, helping, next_thread;
    atomic_bool too_many_helpers, too_early;
    bool stalls; /* the first computation task lasts until the next step's last but one has begun */
    atomic_bool released;
};

static void require(struct trial *t, enum stage stage, int64_t set)
{
    for (int task = 0; set >= 0 && task < t->pipeline.tasks[stage]; task++)
        if (!t->records[stage][set][task].ended)
            t->too_early = true;
}

static void check_dependencies(struct trial *t, enum stage stage, int64_t set, int task)
{
    int64_t steps = t->pipeline.steps;
    if (stage == FETCH)
        require(t, COMPUTE, set - 2);
    if (stage == LOAD || stage == COMPUTE)
        require(t, STORED, (stage == LOAD ? set : set / steps) - 2);
    for (int step = 0; stage == STORE && step < steps; step++)
        require(t, COMPUTE, set * steps + step);
    if (stage == COMPUTE) {
        require(t, FETCH, set);
        require(t, FETCHED, set);
        require(t, LOADED, set / steps);
    }
    bool waits = stage == FETCHED || stage == LOADED || stage == STORED;
    if ((waits && !t->records[stage - 1][set][task].ended) ||
        (stage == COMPUTE && set > 0 && !t->records[stage][set - 1][task].ended))
        t->too_early = true;
}

static bool note(void *work, enum stage stage, int64_t set, int task, int thread)
{
    struct trial *t = work;
    struct record *record = &t->records[stage][set][task];
    bool moves = stage == FETCH || stage == LOAD || stage == STORE;
    check_dependencies(t, stage, set, task);
    record->began = atomic_fetch_add_explicit(&t->clock, 1, memory_order_relaxed) + 1;
    if (moves && atomic_fetch_add_explicit(&t->helping, 1, memory_order_relaxed) >=
                     t->pipeline.first_helpers)
        t->too_many_helpers = true;
    if ((record->began + thread) % 3 == 0)
        sched_yield();
    if (stage == COMPUTE && set == 1 && task == t->pipeline.tasks[COMPUTE] - 2)
        t->released = true;
    while (t->stalls && stage == COMPUTE && set == 0 && task == t->pipeline.tasks[COMPUTE] - 1 &&
           !t->released)
        sched_yield();
    atomic_fetch_sub_explicit(&t->helping, moves, memory_order_relaxed);
    record->runs++;
    record->thread = thread;
    record->ended = atomic_fetch_add_explicit(&t->clock, 1, memory_order_relaxed) + 1;
    return true;
}

static void *take_part(void *trial)
{
    struct trial *t = trial;
    t->schedule(&t->pipeline, t->next_thread++);
    return NULL;
}

/* Only `present` of the threads ever start. */
static void run_trial(struct trial *t, int present)
{
    struct pipeline *p = &t->pipeline;
    pthread_t threads[MOST_THREADS];
    p->run = note;
    p->work = t;
    for (int i = 0; i < present; i++)
        expect_equal(pthread_create(&threads[i], NULL, take_part, t), 0);
    for (int i = 0; i < present; i++)
        pthread_join(threads[i], NULL);
    expect(!t->too_early);
    for (enum stage stage = 0; stage < STAGES; stage++)
        for (int set = 0; set < p->blocks * (stage <= COMPUTE ? p->steps : 1); set++)
            for (int task = 0; task < p->tasks[stage]; task++)
                expect_equal(t->records[stage][set][task].runs, 1);
}

static void every_task_runs_once_after_those_it_needs_and_within_the_cap(void **state)
{
    (void)state;
    for (int number = 0; number < repeats(600); number++) {
        seed_random(number);
        describe_case("case %d", number);
        int fetches = (int)random_between(0, 4), stores = (int)random_between(0, 3);
        int loads = (int)random_between(0, 1) * stores, helpers = (int)random_between(1, 3);
        struct trial t = {
            .pipeline = {random_between(1, 6),
                         random_between(1, 4),
                         {fetches, (int)random_between(0, 1) * fetches,
                          (int)random_between(1, MOST_TASKS), loads, loads, stores, stores},
                         (int)random_between(1, MOST_THREADS),
                         helpers,
                         .first_helpers = helpers},
            .schedule = number % 4 ? percolate : run_with_barriers};
        run_trial(&t, number % 3 ? t.pipeline.threads : (int)random_between(1, t.pipeline.threads));
        expect(t.schedule != percolate || !t.too_many_helpers);
    }
}

static bool spans(const struct trial *t, enum stage stage, int64_t set, int64_t step)
{
    const struct record *computation = &t->records[COMPUTE][step][0];
    return t->records[stage][set][0].ended < computation->began &&
           computation->ended < t->records[stage + 1][set][0].began;
}

static void one_thread_computes_while_each_transfer_is_in_flight(void **state)
{
    (void)state;
    enum { BLOCKS = 5, STEPS = 3 };
    struct trial t = {
        .pipeline =
            {BLOCKS, STEPS, {1, 1, 1, 1, 1, 1, 1}, .threads = 1, .helpers = 1, .first_helpers = 1},
        .schedule = percolate};
    run_trial(&t, 1);
    for (int64_t step = 1; step < (int64_t)BLOCKS * STEPS; step++)
        expect(spans(&t, FETCH, step, step - 1));
    for (int64_t block = 1; block < BLOCKS; block++)
        expect(spans(&t, LOAD, block, block * STEPS - 1) &&
               spans(&t, STORE, block - 1, block * STEPS));
}

/* With a barrier after each set, this would never end. */
static void a_stalled_thread_leaves_the_next_buffer_to_the_other(void **state)
{
    (void)state;
    struct trial t = {
        .pipeline = {2, 3, {2, 2, 4, 1, 1, 1, 1}, .threads = 2, .helpers = 1, .first_helpers = 1},
        .schedule = percolate,
        .stalls = true};
    run_trial(&t, 2);
    for (int task = 0; task < 3; task++)
        expect(t.records[COMPUTE][1][task].thread != t.records[COMPUTE][0][3].thread);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_task_runs_once_after_those_it_needs_and_within_the_cap),
        cmocka_unit_test(one_thread_computes_while_each_transfer_is_in_flight),
        cmocka_unit_test(a_stalled_thread_leaves_the_next_buffer_to_the_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
