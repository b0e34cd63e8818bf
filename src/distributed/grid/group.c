#include "distributed/grid/group.h"

struct group group_of(const struct axis *axis, int root, struct range indices)
{
    int64_t blocks = ceil_div(indices.end, axis->block) - indices.begin / axis->block;
    return (struct group){root, axis_owner(axis, indices.begin),
                          (int)min64(blocks, axis->processes), axis->processes};
}

static int steps_from_first(struct group group, int process)
{
    return (process - group.first + group.processes) % group.processes;
}

bool group_has(struct group group, int process)
{
    return process == group.root || steps_from_first(group, process) < group.count;
}

/* Members are numbered from the root, 0, and then in cyclic order without it. */

static int number_of(struct group group, int process)
{
    int steps = steps_from_first(group, process);
    return process == group.root ? 0 : steps + (steps < steps_from_first(group, group.root));
}

static int member(struct group group, int64_t number)
{
    int64_t steps = number - (number <= steps_from_first(group, group.root));
    return number == 0 ? group.root : (int)((group.first + steps) % group.processes);
}

/* A member's parent has its number less the highest bit. */
struct route group_route(struct group group, int process, int base, int stride)
{
    int size = group.count + (steps_from_first(group, group.root) >= group.count);
    int number = number_of(group, process);
    struct route route = {.parent = NOBODY};
    for (int64_t bit = 1; bit < size; bit *= 2) {
        if (bit <= number)
            route.parent = base + stride * member(group, number - bit);
        else if (number + bit < size)
            route.children[route.child_count++] = base + stride * member(group, number + bit);
    }
    return route;
}
