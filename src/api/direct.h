/* Calls so small that planning a graph would take longer than the work, which the calling thread
 * does itself. The smallest cannot afford to open the call either:
 *
 *     call_begin_lightly; check_*; if (call_stays_small) {...} else {...}; return call_end_lightly
 *
 * Such a call is light, that is, never opened, if its context has no setting that would show, the
 * thread has no traps and has lately seen that the process has no CUDA, and nothing goes wrong. */
#ifndef ASHLAR_API_DIRECT_H
#define ASHLAR_API_DIRECT_H

#include "api/call.h"
#include "kernels_cpu/kernel_sets.h"
#include "runtime/device/pointers.h"

/* What a thread keeps for its direct calls. */
struct direct_room {
    int64_t tick_without_cuda;
    int64_t kernels, cols; /* of its latest call, if that was light; otherwise 0 */
    _Alignas(SCRATCH_ALIGNMENT) char scratch[DIRECT_SCRATCH_BYTES];
};

extern struct thread_buffer direct_rooms;

void set_direct_statistics(int64_t statistics[STATISTICS], int64_t kernels, int64_t cols);

/* As call_begin, but only the checks may follow, until call_stays_small or call_open. */
INLINE void call_begin_lightly(struct call *call, ashlar_context *context, enum precision precision,
                               const char *routine, int layout)
{
    call->routine = routine;
    call->context = context;
    call->precision = precision;
    call->layout = layout;
    memset(&call->rows, 0, offsetof(struct call, residence.arrays) - offsetof(struct call, rows));
    exceptions_peek(&call->exceptions);
    call->room = thread_buffer_peek(&direct_rooms);
    call->kernels = context_plain_kernels(context);
    if (!USUALLY(call->kernels && !exceptions_trap(&call->exceptions) && call->room &&
                 call->room->tick_without_cuda == coarse_tick()))
        call_open(call);
    require_layout(checker_of(call));
}

INLINE void set_direct_executor(struct executor *x, const struct call *call)
{
    const struct primitives *ops = kernel_sets[call->kernels].primitives[call->precision];
    char *scratch = call->room->scratch;
    *x = (struct executor){.ops = ops, .scratch = scratch};
}

/* As `is_small && call_go_direct`. If it is false, the call is open. If true, the call may still be
 * light, and then only the fields before `residence.arrays` have values. */
INLINE bool call_stays_small(struct call *call, bool is_small, struct executor *x)
{
    if (USUALLY(is_small && !call->is_open && !call->status && call->rows && call->cols)) {
        call->direct = true;
        set_direct_executor(x, call);
        return true;
    }
    call_open(call);
    return is_small && call_go_direct(call, x);
}

/* How many of that many threads an open call may use. */
int64_t direct_threads(const struct call *call, int64_t useful);

/* A parallel loop within a direct call, which it opens. Each pass has as much scratch as `x`. */
void direct_loop(struct call *call, const struct executor *x, int64_t count,
                 void (*body)(void *argument, int64_t i, char *scratch), void *argument);

INLINE ashlar_status call_end_lightly(struct call *call, int64_t *pivot)
{
    bool is_judged = call->exceptions.kept != FE_ALL_EXCEPT;
    if (!USUALLY(!call->is_open && !call->status &&
                 !(is_judged && exceptions_arose(&call->exceptions))))
        return call_end(call, pivot);
    call->room->kernels = call->kernels;
    call->room->cols = call->cols;
    if (pivot)
        *pivot = 0;
    return ASHLAR_SUCCESS;
}

#endif
