/* What a call needs to alternate between graphs and its own work on the host.
 *
 * A call that runs out of memory must not have written anything, but each graph reserves its own.
 * So all that a graph does here can also be done without one, in memory that was reserved at the
 * start. Small problems go that way too, and the smallest take their memory from the
 * thread's scratch. */
#ifndef ASHLAR_API_PIVOTED_QR_HOST_H
#define ASHLAR_API_PIVOTED_QR_HOST_H

#include "api/call.h"
#include "kernels_cpu/reflector_kernels.h"

struct host {
    struct call *call;
    const struct reflector_kernels *kernels;
    bool is_tiled; /* the options name a tile or GPUs, so no problem is too small for a graph */
    int threads;   /* 0 until they are needed */
    struct executor x;
    struct memory memory;
};

/* Runs lay_out twice, as struct carver says. False if the call has failed, and then nothing is
 * held. */
bool host_begin(struct host *host, struct call *call,
                void (*lay_out)(void *owner, struct carver *carver), void *owner);
void host_end(struct host *host);

struct view carve_view(struct carver *carver, enum precision precision, int64_t rows, int64_t cols);

/* From the context's workspaces. False if out of memory, which does not fail the call. */
bool borrow_memory(struct call *call, int64_t bytes, struct memory *memory);
void return_memory(struct call *call, struct memory *memory);

/* Whether work of so many multiply-adds repays a graph. */
bool repays_graph(const struct host *host, double cost);

/* Whether work with these reflectors is best done by the kernels' blocks, on the calling thread. */
bool stays_here(const struct host *host, const struct view *v, double cost);

/* call_start, if that repays and there is memory for it. */
bool try_graph(struct host *host, const struct problem *problem);

/* Counts work that was done without a graph, and reports progress. True if the call goes on. */
bool host_advance(struct host *host, double cost);

typedef void share_pass(const void *argument, struct range share);

/* A smaller share does not repay a thread. */
enum { LEAST_SHARE_BYTES = 1 << 18 };

void share_among_threads(struct host *host, int64_t most_shares, int64_t count, share_pass *pass,
                         const void *argument);

/* Calls `pass` on ranges that together cover `count` rows or columns, each of `length` elements.
 * The call has no graph. */
static inline void share_out(struct host *host, int64_t count, int64_t length, share_pass *pass,
                             const void *argument)
{
    int64_t shares = count * length * element_bytes(host->call->precision) / LEAST_SHARE_BYTES;
    if (shares >= 2)
        share_among_threads(host, shares, count, pass, argument);
    else if (count > 0)
        pass(argument, range(0, count));
}

/* T^-1 B replaces B. */
void solve_triangle(struct host *host, struct view t, struct view b);

/* Between full views of either orientation. */
void host_copy(struct host *host, struct view from, struct view to);

#endif
