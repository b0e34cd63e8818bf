/* One typed call for each level-3 task. A tall output may be given whole: it is cut into tasks of
 * the size that suits the place where it lives. */
#ifndef ASHLAR_ALGORITHMS_LEVEL3_TASKS_H
#define ASHLAR_ALGORITHMS_LEVEL3_TASKS_H

#include "runtime/graph/graph.h"

/* One task of any kernel that takes only blocks. */
#define submit(graph, kernel_, ...) \
    graph_submit(graph, &(struct request){.kernel = (kernel_), .operand = {__VA_ARGS__}})

/* A request of one of the kinds below, as a task for each run of its output's rows if they are
 * independent. */
void submit_by_rows(struct graph *graph, struct request request);

enum side { LEFT, RIGHT };

/* A = L L^H */
void potf2(struct graph *graph, struct block a);

/* B = T^-1 B, or B T^-1 */
void trsm(struct graph *graph, enum side side, struct block t, struct block b);

/* B = B L^-H, for a B that syrk will read. So the host packs it on the way. */
void trsm_panel(struct graph *graph, struct block l, struct block b);

/* B = alpha T B, or alpha B T */
void trmm(struct graph *graph, enum side side, double alpha, struct block t, struct block b);

/* C += alpha A B. If C is lower, B is the adjoint of A's first rows. If C is planned on a GPU, it
 * and B may run over the same top-level columns. */
void gsmm(struct graph *graph, double alpha, struct block a, struct block b, struct block c);

/* The lower trapezoid C -= L L1^H, where L1 is L's first rows. L is part of a Cholesky factor. If C
 * is planned on a GPU, L may run over several top-level columns. */
void syrk(struct graph *graph, struct block l, struct block c);

/* C += alpha A B, for a Hermitian A given by its lower triangle */
void hemm(struct graph *graph, double alpha, struct block a, struct block b, struct block c);

/* T = alpha T^-1 */
void trtri(struct graph *graph, double alpha, struct block t);

/* The lower triangle of L^H L replaces L. */
void lauum(struct graph *graph, struct block l);

/* A = 0 */
void set_zero(struct graph *graph, struct block a);

/* A = I, for a square block */
void set_unit(struct graph *graph, struct block a);

/* Sets whole columns of a matrix to those of the identity. */
void set_identity(struct graph *graph, struct matrix *a, struct range cols);

#endif
