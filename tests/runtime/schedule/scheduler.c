/* The scheduler alone, with no threads and no data, on a virtual clock. */
#include "runtime/schedule/scheduler.h"

#include <stdlib.h>

#include "support/testing.h"

static const struct kernel plain = {.name = "PLAIN"};
static const char objects[4];

enum { WINDOW = 2048 };

static struct scheduler *new_scheduler(int gpus)
{
    struct carver sizes = {0};
    scheduler_lay_out(WINDOW, gpus, &sizes);
    return scheduler_lay_out(WINDOW, gpus, &(struct carver){.base = aligned_alloc(64, sizes.used)});
}

static struct task task_on(int place, int id, int object, struct range rows, bool writes)
{
    struct task task = {.kernel = &plain,
                        .place = place,
                        .role = STREAM_UPDATE,
                        .priority = PRIORITY_BULK,
                        .pivot_offset = id};
    task_add_access(&task, &objects[object], rows, range(0, 1), writes);
    return task;
}

static void add(struct scheduler *s, struct task task)
{
    scheduler_prepare(s, &task);
    expect(scheduler_add(s));
}

static void only_conflicting_ranges_wait(void **state)
{
    (void)state;
    struct scheduler *s = new_scheduler(0);
    add(s, task_on(HOST, 0, 0, range(0, 10), false));
    add(s, task_on(HOST, 1, 0, range(0, 10), false));
    add(s, task_on(HOST, 2, 0, range(10, 20), true));
    add(s, task_on(HOST, 3, 1, range(0, 10), true));
    add(s, task_on(HOST, 4, 0, range(9, 10), true));
    expect_equal(scheduler_ready(s, QUEUE_HOST), 4);
    scheduler_done(s, scheduler_take(s, QUEUE_HOST));
    expect_equal(scheduler_ready(s, QUEUE_HOST), 3);
    scheduler_done(s, scheduler_take(s, QUEUE_HOST));
    expect_equal(scheduler_ready(s, QUEUE_HOST), 3);
    free(s);
}

static void the_critical_path_goes_first_and_then_program_order(void **state)
{
    (void)state;
    struct scheduler *s = new_scheduler(0);
    seed_random(1);
    for (int id = 0; id < 500; id++) {
        struct task task = task_on(HOST, id, 0, range(0, 1), false);
        task.priority = random_between(PRIORITY_STAGING, PRIORITY_BULK);
        add(s, task);
    }
    int64_t last = -1;
    for (struct task *task; (task = scheduler_take(s, QUEUE_HOST));) {
        int64_t rank = task->priority * INT64_C(500) + task->pivot_offset;
        expect(rank > last);
        last = rank;
        scheduler_done(s, task);
    }
    expect_equal(scheduler_live(s), 0);
    free(s);
}

static void a_follower_overtakes_older_critical_tasks(void **state)
{
    (void)state;
    static const struct kernel follower = {.name = "FOLLOWER", .flags = KERNEL_FOLLOWS};
    struct scheduler *s = new_scheduler(0);
    for (int id = 0; id < 4; id++) {
        struct task task = task_on(HOST, id, id % 2, range(0, 1), true);
        task.kernel = id < 2 ? &plain : &follower;
        task.priority = PRIORITY_CRITICAL;
        add(s, task);
    }
    const int order[] = {0, 2, 1, 3};
    for (int i = 0; i < 4; i++) {
        struct task *task = scheduler_take(s, QUEUE_HOST);
        expect_equal(task->pivot_offset, order[i]);
        scheduler_done(s, task);
    }
    free(s);
}

static void issuing_releases_successors_on_the_same_gpu_only(void **state)
{
    (void)state;
    struct scheduler *s = new_scheduler(2);
    add(s, task_on(0, 0, 0, range(0, 1), true));
    add(s, task_on(0, 1, 0, range(0, 1), false));
    add(s, task_on(1, 2, 0, range(0, 1), false));
    add(s, task_on(HOST, 3, 0, range(0, 1), false));
    struct task *writer = scheduler_take(s, gpu_queue(0, STREAM_UPDATE));
    expect_equal(scheduler_ready(s, gpu_queue(0, STREAM_UPDATE)), 0);
    scheduler_issued(s, writer, 7);
    add(s, task_on(0, 4, 0, range(0, 1), false));
    for (int i = 0; i < 2; i++)
        expect_equal(scheduler_take(s, gpu_queue(0, STREAM_UPDATE))->after[STREAM_UPDATE], 7);
    expect_equal(scheduler_ready(s, gpu_queue(1, STREAM_UPDATE)) + scheduler_ready(s, QUEUE_HOST),
                 0);
    scheduler_done(s, writer);
    expect_equal(scheduler_ready(s, gpu_queue(1, STREAM_UPDATE)) + scheduler_ready(s, QUEUE_HOST),
                 2);
    free(s);
}

/* Each tick, every core finishes one task. The chains are as many as the cores, so none idles; and
 * they are far longer than the window, in whose fixed memory they run. */
static void independent_chains_fill_a_virtual_machine(void **state)
{
    (void)state;
    enum { CORES = 64, LENGTH = 1000 };
    struct scheduler *s = new_scheduler(0);
    int submitted = 0, ticks = 0;
    for (; submitted < CORES * LENGTH || scheduler_live(s) > 0; ticks++) {
        for (; submitted < CORES * LENGTH && scheduler_live(s) < WINDOW; submitted++)
            add(s,
                task_on(HOST, submitted, 0, range(submitted % CORES, submitted % CORES + 1), true));
        struct task *running[CORES];
        for (int core = 0; core < CORES; core++) {
            running[core] = scheduler_take(s, QUEUE_HOST);
            expect_equal(running[core]->pivot_offset / CORES, ticks);
        }
        for (int core = 0; core < CORES; core++)
            scheduler_done(s, running[core]);
    }
    expect_equal(ticks, LENGTH);
    free(s);
}

/* Every reader follows every writer, which is far more edges than there is room for. */
static void a_task_with_no_room_for_its_edges_waits_for_others_to_end(void **state)
{
    (void)state;
    enum { WRITERS = 1000, READERS = 100 };
    struct scheduler *s = new_scheduler(0);
    for (int id = 0; id < WRITERS; id++)
        add(s, task_on(HOST, id, 0, range(id, id + 1), true));
    int done = 0;
    for (int id = WRITERS; id < WRITERS + READERS; id++) {
        struct task reader = task_on(HOST, id, 0, range(0, WRITERS), false);
        scheduler_prepare(s, &reader);
        for (; !scheduler_add(s); done++)
            scheduler_done(s, scheduler_take(s, QUEUE_HOST));
    }
    expect(done > 0 && done < WRITERS);
    expect_equal(scheduler_ready(s, QUEUE_HOST), WRITERS - done);
    for (; done < WRITERS; done++)
        scheduler_done(s, scheduler_take(s, QUEUE_HOST));
    expect_equal(scheduler_ready(s, QUEUE_HOST), READERS);
    free(s);
}

/* Each of a chain of writers is ready only when the one before is done, though the slots that it
 * was prepared against have been used again. */
static void tasks_that_are_prepared_ahead_keep_their_order(void **state)
{
    (void)state;
    enum { TASKS = 3 * WINDOW };
    struct scheduler *s = new_scheduler(0);
    seed_random(2);
    for (int id = 0, done = 0; done < TASKS;) {
        bool has_room = true;
        for (int64_t i = random_between(1, 2 * (int64_t)MOST_PREPARED); i > 0 && has_room; i--) {
            struct task task = task_on(HOST, id++, 0, range(0, 1), true);
            has_room = scheduler_prepare(s, &task);
        }
        expect(has_room == (scheduler_prepared(s) < MOST_PREPARED));
        while (scheduler_prepared(s) > 0 || scheduler_live(s) > MOST_PREPARED) {
            if (scheduler_prepared(s) > 0 && (scheduler_live(s) == 0 || random_between(0, 1))) {
                expect(scheduler_add(s));
                continue;
            }
            expect_equal(scheduler_ready(s, QUEUE_HOST), 1);
            struct task *task = scheduler_take(s, QUEUE_HOST);
            expect_equal(task->pivot_offset, done++);
            scheduler_done(s, task);
        }
    }
    free(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_conflicting_ranges_wait),
        cmocka_unit_test(the_critical_path_goes_first_and_then_program_order),
        cmocka_unit_test(a_follower_overtakes_older_critical_tasks),
        cmocka_unit_test(issuing_releases_successors_on_the_same_gpu_only),
        cmocka_unit_test(a_task_with_no_room_for_its_edges_waits_for_others_to_end),
        cmocka_unit_test(tasks_that_are_prepared_ahead_keep_their_order),
        cmocka_unit_test(independent_chains_fill_a_virtual_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
