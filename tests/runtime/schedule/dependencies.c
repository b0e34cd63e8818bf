/* The index of accesses, against a comparison of every pair. */
#include "runtime/schedule/dependencies.h"

#include <string.h>

#include "support/testing.h"

enum { SLOTS = 64 };

static const char objects[3];
static struct memory space;

static struct dependencies *new_index(int slots)
{
    struct carver sizes = {0};
    dependencies_lay_out(slots, &sizes);
    expect(memory_reserve(&space, sizes.used));
    memset(space.data, 0xa5, space.bytes);
    return dependencies_lay_out(slots, &(struct carver){.base = space.data});
}

static bool conflict(const struct task *a, const struct task *b)
{
    for (const struct access *p = a->access; p < a->access + a->access_count; p++)
        for (const struct access *q = b->access; q < b->access + b->access_count; q++)
            if (p->object == q->object && (p->writes || q->writes) && overlaps(p->rows, q->rows) &&
                overlaps(p->cols, q->cols))
                return true;
    return false;
}

static struct range random_range(int64_t side, int64_t longest)
{
    int64_t begin = random_between(0, side);
    return random_between(0, 30) ? range(begin, begin + random_between(1, longest)) : everything();
}

static struct task random_task(int64_t side, int64_t longest)
{
    struct task task = {0};
    for (int64_t i = random_between(0, TASK_OPERANDS); i > 0; i--) {
        struct range rows = random_range(side, longest), cols = random_range(side / 4, longest);
        task_add_access(&task, &objects[random_between(0, 2)], rows, cols, !random_between(0, 3));
    }
    return task;
}

/* A slot is used again only once its task could have ended: when it follows no other. */
static void a_task_follows_just_those_that_it_conflicts_with(void **state)
{
    (void)state;
    for (int seed = 0; seed < repeats(200); seed++) {
        seed_random(seed);
        describe_case("seed %d", seed);
        static struct task tasks[SLOTS];
        uint64_t ancestors[SLOTS] = {0};
        memset(tasks, 0, sizeof tasks);
        struct dependencies *index = new_index(SLOTS);
        int64_t side = random_between(1, 60), longest = random_between(1, side);
        for (int count = 0; count < 8 * SLOTS; count++) {
            int slot = count;
            while (slot >= SLOTS || ancestors[slot])
                slot = (int)random_between(0, SLOTS - 1);
            for (int i = 0; i < SLOTS; i++)
                ancestors[i] &= ~(UINT64_C(1) << slot);
            tasks[slot] = random_task(side, longest);
            struct predecessors found = dependencies_add(index, slot, &tasks[slot]);
            uint64_t listed = 0;
            for (const int *p = found.slots; p < found.slots + found.count; p++) {
                expect(*p != slot && !(listed >> *p & 1) && conflict(&tasks[*p], &tasks[slot]));
                listed |= UINT64_C(1) << *p;
                ancestors[slot] |= ancestors[*p] | listed;
            }
            for (int i = 0; i < SLOTS; i++)
                expect(i == slot || !conflict(&tasks[i], &tasks[slot]) || ancestors[slot] >> i & 1);
        }
    }
}

/* As QR's updates do: no one write covers the one before. */
static void writes_that_shrink_down_a_column_form_a_chain(void **state)
{
    (void)state;
    enum { STEPS = 1000 };
    struct dependencies *index = new_index(STEPS);
    for (int k = 0; k < STEPS; k++) {
        struct task task = {0};
        task_add_access(&task, objects, range(k, k + 1), range(0, 1), true);
        task_add_access(&task, objects, range(k + 1, STEPS + 1), range(0, 1), true);
        expect_equal(dependencies_add(index, k, &task).count, k > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_follows_just_those_that_it_conflicts_with),
        cmocka_unit_test(writes_that_shrink_down_a_column_form_a_chain),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    memory_free(&space);
    return failed;
}
