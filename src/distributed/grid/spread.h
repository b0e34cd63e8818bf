/* Runs a tile algorithm on matrices that are spread block-cyclically over a grid of processes.
 *
 * Every process runs the same loop on the `front` graph, in the whole matrices' coordinates, with
 * the layout's blocks as top-level tiles. Of each request it submits to its local graph the part
 * whose output it owns, and the messages that it must send or receive for all the parts. */
#ifndef ASHLAR_DISTRIBUTED_GRID_SPREAD_H
#define ASHLAR_DISTRIBUTED_GRID_SPREAD_H

#include "distributed/grid/group.h"

enum { ROWS, COLS };

struct spread_matrix {
    struct matrix whole; /* first, so that its address is this one's; it has no data */
    struct axis axes[2];
    struct matrix *local;
};

/* A range of rows may also name the local rows of one process row, which are not neighbours in the
 * whole matrix. QR's domains are such. */
static inline struct range rows_of_process(int process, int64_t begin, int64_t end)
{
    int64_t base = (int64_t)(process + 1) << 32;
    return range(base + begin, base + end);
}

/* That process row, or NOBODY for rows of the whole matrix. */
static inline int process_of_rows(struct range rows)
{
    return (int)(rows.begin >> 32) - 1;
}

static inline const struct spread_matrix *spread_of(struct block b)
{
    return (const struct spread_matrix *)b.matrix;
}

/* The block's rows in this process row, and its columns as their owner has them. */
struct block local_part(struct block b);

/* A block that has been sent along this process row, and the slot that it went to. */
struct copy {
    struct block block; /* its local_part, but with the whole matrix and its columns */
    struct group receivers;
    uint64_t last_use;
};

enum { PANEL_SLOTS = 3, TILE_SLOTS = 16 };

struct spread {
    struct graph front; /* first, likewise */
    struct graph *graph;
    struct messages messages;
    int strides[2]; /* between the numbers of neighbouring processes along each axis */

    /* Local workspace. A slot is a top-level column. */
    struct matrix *panels; /* PANEL_SLOTS, for tall blocks from this process row */
    struct matrix *tiles;  /* `kept_tiles` slots for short ones, then a ring for all the others */
    struct matrix *box;    /* a tile for each of the output's columns, with the same owner */
    int kept_tiles;
    int64_t ring_uses;
    uint64_t uses;
    struct copy panel_copies[PANEL_SLOTS], tile_copies[TILE_SLOTS];
};

/* Adds the workspace to the local graph, for an algorithm that reads A and writes `output`, which
 * may be A. Both have their local matrices. */
void spread_begin(struct spread *spread, const struct spread_matrix *a,
                  const struct spread_matrix *output, bool qr);

/* The number of the process at these places along the two axes. */
static inline int process_at(const struct spread *spread, int row, int col)
{
    return row * spread->strides[ROWS] + col * spread->strides[COLS];
}

/* The local part of an input, for the owner of the output's columns. Every process of this process
 * row calls it. On first use it goes to all that own those columns or later ones. */
struct block fetch_along_row(struct spread *spread, struct block input, struct block output);

/* Where to receive a short block from another process row. It has the model's sizes and flags. */
struct block next_ring_slot(struct spread *spread, struct block model);

#endif
