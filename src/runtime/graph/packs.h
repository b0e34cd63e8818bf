/* Packed copies of finished panels, which every host update of a step reads.
 *
 * The buffers are a fixed pool, handed out in submission order. A task that refills one follows its
 * last readers through ordinary dependencies. */
#ifndef ASHLAR_RUNTIME_GRAPH_PACKS_H
#define ASHLAR_RUNTIME_GRAPH_PACKS_H

#include "base/memory.h"
#include "runtime/graph_plan.h"
#include "runtime/matrix.h"

struct pack {
    struct view buffer; /* as the panel, with the matrix's row numbers */
    struct block held;  /* what it holds; no matrix if nothing */
    uint64_t last_use;
};

struct packs {
    struct pack pool[PACK_FORMS][PACKS_PER_FORM];
    uint64_t uses;
};

struct graph;

void packs_lay_out(struct graph *graph, struct carver *host);

bool packs_can_hold(const struct graph *graph, struct block b);

/* The block's packed copy, with the task's access to it declared. Submits the tasks that pack the
 * rows not yet there, but for the block's own if the task `writes` them. */
struct view packs_fetch(struct graph *graph, struct task *task, struct block b, bool writes);

/* The block is about to be written. */
void packs_invalidate(struct packs *packs, struct block b);

#endif
