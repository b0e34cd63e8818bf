/* Passes over a matrix between a call's graphs, made where the matrix is. The views of one pass lie
 * alike and in the same memory. A GPU's failure fails the call, and a result is then NaN. */
#ifndef ASHLAR_API_PASSES_H
#define ASHLAR_API_PASSES_H

#include "api/call.h"

/* The array if passes can be made on it, or else as on_host. */
struct view for_passes(struct call *call, struct view array);

/* Work on device arrays may now fail for lack of room on their GPU. If
 * call_tolerates_failure then says so, it is to be done again on copies on the host. */
void begin_trying_on_gpu(struct call *call);

/* These are as in struct elementwise and struct primitives. pass_scale needs no call in host
 * memory. */
double pass_largest(struct call *call, struct view v); /* on the threads of any graph */
void pass_scale(struct call *call, struct view v, double real_factor, double imaginary_factor);
bool pass_convert(struct call *call, struct view from, struct view to);
void pass_copy(struct call *call, struct view from, struct view to);
void pass_add(struct call *call, struct view from, struct view to);
void pass_clear(struct call *call, struct view v);

/* The pivots are in host memory, and contiguous. The call has a graph, and no task under way uses
 * A. On the host this only submits tasks, for which the caller waits. */
void pass_laswp(struct call *call, struct view a, struct view pivots, bool backward);

/* One result for each column. */
void pass_largest_of_columns(struct call *call, struct view v, double *results);

/* T^-1 B replaces B, on the calling thread. Both are in host memory. */
void solve_here(const struct executor *x, struct view t, struct view b);

/* The same where T is, for a B of one column in host memory. The call has a graph with no task
 * under way, which lends its scratch. */
void pass_solve(struct call *call, struct view t, struct view b);

/* Whether the call's graph has GPUs, and they would spoil a solve with this triangle. Then
 * solve_on_host takes their place, on the first rows of the array B, wherever the two are. */
bool gpus_cannot_solve(struct call *call, struct view t);
void solve_on_host(struct call *call, struct view t, struct view b);

/* Whether the call's graph has GPUs, and this operand of a solve has an infinity or NaN. cuBLAS
 * does not promise to keep that from the unknowns that do not depend on it. */
bool gpus_would_spread(struct call *call, struct view v);

/* Only on a GPU. */
double pass_hermitian_norm(struct call *call, struct view a);
void pass_batch(struct call *call, const struct batch *batch, const struct batch_notes *notes,
                char *scratch);

#endif
