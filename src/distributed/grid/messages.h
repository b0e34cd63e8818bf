/* Blocks on their way between processes, as tasks of the local graph.
 *
 *     block -> POST -> wire -> SEND ... RECEIVE -> wire -> FILE -> block
 *
 * The wire is a ring of contiguous pieces, which MPI can move without the sender's attention. Every
 * process submits its messages in the order of one global loop, so the earliest that is unfinished
 * always has both ends in their windows, and none waits for ever. After a failure, messages are
 * sent empty, which stops the receiver's kernels too. */
#ifndef ASHLAR_DISTRIBUTED_GRID_MESSAGES_H
#define ASHLAR_DISTRIBUTED_GRID_MESSAGES_H

#include "distributed/grid/network.h"
#include "runtime/graph/graph.h"

enum { NOBODY = -1, MOST_CHILDREN = 31 };

/* This process's place in a tree. */
struct route {
    int parent; /* NOBODY at the root */
    int child_count, children[MOST_CHILDREN];
};

struct messages {
    struct network *network;
    struct graph *graph;
    char *wire;
    int64_t wire_bytes, next;
    uint64_t tests;       /* of all messages, so far */
    int *sent, *received; /* for each process, the next tag */
};

/* Room for two panels of this size to be under way. */
void messages_lay_out(struct messages *messages, int64_t panel_bytes, struct carver *carver);

/* Receives the block from the parent, if there is one, and sends it to the children. */
void messages_pass(struct messages *messages, struct block b, const struct route *route);

static inline void messages_send(struct messages *messages, struct block b, int to)
{
    messages_pass(messages, b, &(struct route){NOBODY, 1, {to}});
}

static inline void messages_receive(struct messages *messages, struct block b, int from)
{
    messages_pass(messages, b, &(struct route){.parent = from});
}

#endif
