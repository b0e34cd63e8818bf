/* A GPU's memory for matrices, cut into strips that each hold one top-level column, by columns, so
 * that a column's updates merge into one tall call. The master alone tracks them, at submission.
 *
 * In core, a GPU has a strip for each column that it owns, and a few for the panels of others. Out
 * of core, nearly all its memory goes to the matrix that an algorithm is working through, a batch
 * of columns at a time, and is cut anew as a triangle's columns get shorter.
 *
 * A lone GPU in core has the columns of a matrix that it writes in order and side by side, so that
 * one task may take several. */
#ifndef ASHLAR_RUNTIME_DEVICE_STRIPS_H
#define ASHLAR_RUNTIME_DEVICE_STRIPS_H

#include "runtime/device/fleet.h"

/* The fewest that serve. Below the second number, a strip for the panel that is on its way would
 * cost more in traffic than it hides. */
enum { LEAST_STRIPS = 3, ROOMY_STRIPS = 7 };

struct strip {
    char *data;
    int64_t column; /* the top-level column that it holds, or -1 */
    bool dirty;     /* its wide tile column is newer than the home's */
    uint64_t last_use;
    struct range *valid; /* for each tile column, the rows that are up to date */
};

/* One matrix on one GPU. */
struct replica {
    int64_t ample, count; /* strips: enough to be in core, and those it has */
    int64_t first_row;    /* of each */
    bool side_by_side;
    struct strip *strips;
    struct strip **holder; /* for each top-level column; NULL if it is not here */
};

/* A block, and where it lies on a GPU. */
struct device_block {
    struct block block;
    int place;
    const struct strip *strip;
};

void strips_lay_out_host(struct fleet *fleet, struct carver *host);

/* For the strips alone. */
struct arena_sizes strips_sizes(struct fleet *fleet, int place);

/* Gives the GPU's strips this memory, which is at least strips_sizes' least. */
void strips_place(struct fleet *fleet, int place, char *base, int64_t bytes);

/* The strip that holds the top-level column around `col`, or NULL. */
static inline struct strip *strip_of(const struct matrix *matrix, int place, int64_t col)
{
    return matrix->replicas[place].holder[col / matrix->tiling.tile];
}

/* The same, but if need be it takes over the strip that will be missed least, and sends that one's
 * column home. The strips claimed since the last strips_next_task stay. */
struct strip *strip_claim(struct fleet *fleet, struct matrix *matrix, int place, int64_t col);
void strips_next_task(struct fleet *fleet);

/* Empties every strip, without sending anything home. */
void strips_forget(struct fleet *fleet);

/* Declares the task's access, and gives the view. */
struct view use_device_block(struct task *task, struct device_block d, bool writes);

#endif
