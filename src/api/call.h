/* One call of a routine: its argument checks, the graphs that it runs, and its report.
 *
 *     call_begin; check_*; [if (call_start) { call_run...; call_finish; }]...; return call_end
 *
 * The first failure sticks, and whatever follows it does nothing. */
#ifndef ASHLAR_API_CALL_H
#define ASHLAR_API_CALL_H

#include "api/context.h"
#include "api/exceptions.h"
#include "api/residence.h"
#include "base/checks.h"
#include "plan/plan.h"

enum { STATISTICS = ASHLAR_STATISTIC_INTEGER_TASKS + 1 };

struct call {
    const char *routine;
    ashlar_context *context;
    enum precision precision;
    int layout;
    ashlar_kernels kernels;
    struct direct_room *room; /* NULL until the thread's first direct call */
    struct exceptions exceptions;

    int64_t rows, cols; /* for the verbose line */
    int64_t pivot;
    ashlar_status status;
    unsigned tolerated; /* a bit for each status that is not final, and leaves no last error */
    bool is_open;       /* the fields from `residence.arrays` on have values */
    bool has_graph;     /* from call_start to call_finish */
    bool direct;        /* it ran no graph */
    bool untyped;       /* its name has no precision's letter */
    struct residence residence;

    int64_t statistics[STATISTICS];
    int64_t start_ns;
    int cancel_state; /* the caller's, for pthread_cancel */
    struct faults faults;
    unsigned lacking; /* the methods that it went without, since a GPU had failed them */

    struct settings settings;
    struct resources *resources; /* NULL until they are needed */
    struct memory backup;

    /* For a part of a larger problem: the limits to plan within, and how to add its matrices. */
    struct limits limits;
    void (*add_matrices)(struct call *call);

    /* If not NULL, follows call_compute's loop, while the graph still has its threads. */
    void (*last_pass)(struct call *call);

    /* Between call_start and call_finish. */
    struct problem problem;
    struct graph graph;

    struct totals totals; /* only if the call is timed */
};

/* `routine` is the name without its precision's letter. The layout is checked. */
void call_begin(struct call *call, ashlar_context *context, enum precision precision,
                const char *routine, int layout);

/* Completes a call_begin_lightly, unless that has been done. */
void call_open(struct call *call);

INLINE struct checker checker_of(struct call *call)
{
    return (struct checker){&call->status, precision_name(call->precision), call->routine,
                            call->precision, call->layout};
}

/* Whether its outputs hold what the status promises, and not unfinished work. */
static inline bool call_has_results(const struct call *call)
{
    return call->status == ASHLAR_SUCCESS || call->status == ASHLAR_ERROR_NOT_POSITIVE_DEFINITE ||
           call->status == ASHLAR_ERROR_RANK_DEFICIENT;
}

/* Puts the routine's name before the message. */
__attribute__((cold, format(printf, 3, 4))) void call_fail(struct call *call, ashlar_status status,
                                                           const char *format, ...);

/* Ends all tolerance. If the call had failed with a tolerated status, it goes on, and this is true.
 */
bool call_tolerates_failure(struct call *call);

/* Sets call->resources. False if out of memory. */
bool call_hold_resources(struct call *call);

/* plan_make, with the context's profile. False if the call has failed. */
bool call_plan(struct call *call, const struct problem *problem, const struct limits *limits,
               struct graph_plan *plan);

/* Zeroed memory, to be freed. NULL has failed the call. */
void *call_allocate(struct call *call, int64_t bytes);

/* Plans and starts a graph, on as many of the chosen GPUs as will serve. False if the call has
 * failed, or if A is empty. Nothing has been written by then. */
bool call_start(struct call *call, const struct problem *problem);

/* Runs an algorithm to its end on the started problem, unless something has failed. It is the
 * problem's own, or one that solves for its B. True if all is well. */
bool call_run(struct call *call, const struct algorithm *algorithm);

void call_finish(struct call *call);

/* Start, run and finish; again from the backup, if there is one, as often as GPUs fail. */
void call_compute(struct call *call, const struct problem *problem);

/* With no GPU, whatever the options say. The problem is in host memory. */
bool call_start_on_host(struct call *call, const struct problem *problem);
void call_compute_on_host(struct call *call, const struct problem *problem);

enum { DIRECT_SCRATCH_BYTES = 1 << 20 };

/* For a problem so small that planning a graph would take longer than the work: whether its arrays
 * and the options let the calling thread compute it on the native kernels. If so, gives the
 * executor, with the thread's own scratch. */
bool call_go_direct(struct call *call, struct executor *x);

void call_fail_at_pivot(struct call *call, int64_t pivot);
void call_fail_at_zero(struct call *call, int64_t pivot);
void call_fail_as_cancelled(struct call *call);

/* `pivot` may be NULL. */
ashlar_status call_end(struct call *call, int64_t *pivot);

/* Fails the call if the triangle's diagonal has a zero. True if all is well. */
bool call_require_full_rank(struct call *call, struct view triangle);

#endif
