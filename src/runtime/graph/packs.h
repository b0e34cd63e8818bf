/* Packed copies of finished panels, which every host update of a step reads.
 *
 * The buffers are a fixed pool, handed out in submission order. A task that refills one follows its
 * last readers through ordinary dependencies. */
#ifndef ASHLAR_RUNTIME_GRAPH_PACKS_H
#define ASHLAR_RUNTIME_GRAPH_PACKS_H

#include "base/memory.h"
#include "runtime/matrix.h"

enum { PACKS_PER_FORM = 3 };

/* A product's left factor is packed in slivers of its rows. So a panel P has two forms: one for
 * P X, and one for P^H X. */
enum pack_form { PACK_PLAIN, PACK_ADJOINT, PACK_FORMS };

struct pack_plan {
    int64_t rows, cols;    /* the largest panel */
    int count[PACK_FORMS]; /* with none, each product packs for itself */
};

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
 * rows not yet there. */
struct view packs_fetch(struct graph *graph, struct task *task, struct block b);

/* The block is about to be written. */
void packs_invalidate(struct packs *packs, struct block b);

#endif
