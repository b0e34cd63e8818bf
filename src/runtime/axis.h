/* One dimension of a block-cyclic layout: blocks of indices are dealt to processes in turn. */
#ifndef ASHLAR_RUNTIME_AXIS_H
#define ASHLAR_RUNTIME_AXIS_H

#include "base/view.h"

struct axis {
    int64_t block;
    int processes, first; /* `first` has block 0 */
    int me;
};

static inline int axis_owner(const struct axis *axis, int64_t index)
{
    return (int)((index / axis->block + axis->first) % axis->processes);
}

/* How many blocks come before the process's first one. */
static inline int64_t axis_turn(const struct axis *axis, int process)
{
    return (process - axis->first + axis->processes) % axis->processes;
}

/* How many of the indices below `end` a process has. For the owner of index `end`, that is its
 * local index. */
static inline int64_t axis_count(const struct axis *axis, int64_t end, int process)
{
    int64_t round = axis->block * axis->processes;
    int64_t in_last_round = end % round - axis_turn(axis, process) * axis->block;
    return end / round * axis->block + min64(max64(in_last_round, 0), axis->block);
}

static inline int64_t axis_global(const struct axis *axis, int64_t local)
{
    return (local / axis->block * axis->processes + axis_turn(axis, axis->me)) * axis->block +
           local % axis->block;
}

#endif
