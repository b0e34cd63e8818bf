/* The processes of one row or column of the grid that take part in a broadcast or a sum. */
#ifndef ASHLAR_DISTRIBUTED_GRID_GROUP_H
#define ASHLAR_DISTRIBUTED_GRID_GROUP_H

#include "distributed/grid/messages.h"

/* A root, and `count` processes in cyclic order from `first`, among which the root may be. */
struct group {
    int root, first, count;
    int processes;
};

/* The root, and those that own any of the indices. */
struct group group_of(const struct axis *axis, int root, struct range indices);

bool group_has(struct group group, int process);

/* A member's place in a binomial tree, in which `first` is served first. Process p of the group has
 * the number base + p * stride in the network. */
struct route group_route(struct group group, int process, int base, int stride);

#endif
