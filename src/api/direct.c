#include "api/direct.h"

#include "base/machine.h"
#include "base/topology.h"
#include "runtime/graph/resources.h"
#include "runtime/schedule/parallel_loop.h"

struct thread_buffer direct_rooms = {.bytes = sizeof(struct direct_room)};

void set_direct_statistics(int64_t statistics[STATISTICS], int64_t kernels, int64_t cols)
{
    statistics[ASHLAR_STATISTIC_KERNELS] = kernels;
    statistics[ASHLAR_STATISTIC_THREADS] = statistics[ASHLAR_STATISTIC_HOST_TASKS] = 1;
    statistics[ASHLAR_STATISTIC_TILE] = statistics[ASHLAR_STATISTIC_HOST_WIDTH] =
        statistics[ASHLAR_STATISTIC_NARROW_WIDTH] = cols;
}

bool call_go_direct(struct call *call, struct executor *x)
{
    if (call->status || !settings_allow_direct(&call->settings) || call->residence.count > 0 ||
        call->statistics[ASHLAR_STATISTIC_TILE] || call->rows == 0 || call->cols == 0)
        return false;
    if (!call->room && (call->room = thread_buffer_get(&direct_rooms)))
        call->room->tick_without_cuda = call->room->kernels = 0;
    if (!call->room)
        return false;
    call->room->tick_without_cuda = tick_without_cuda();
    call->direct = true;
    set_direct_statistics(call->statistics, call->kernels, call->cols);
    set_direct_executor(x, call);
    return true;
}

/* A look at the job's CPUs takes a tenth of such a call, so there is one in a tick. */
int64_t direct_threads(const struct call *call, int64_t useful)
{
    static _Thread_local int64_t last_look;
    int64_t tick = coarse_tick(), set = call->settings.options.value[ASHLAR_OPTION_NUM_THREADS];
    if (tick != last_look)
        machine_follow();
    last_look = tick;
    return set == ASHLAR_AUTO ? machine_cores_up_to((int)min64(useful, MOST_CPUS))
                              : min64(set, useful);
}

void direct_loop(struct call *call, const struct executor *x, int64_t count,
                 void (*body)(void *argument, int64_t i, char *scratch), void *argument)
{
    call_open(call);
    int64_t threads = direct_threads(call, count);
    if (threads < 2 || !call_hold_resources(call)) {
        for (int64_t i = 0; i < count; i++)
            body(argument, i, x->scratch);
        return;
    }
    parallel_loop_with_scratch(&call->resources->workers, (int)threads, count, x->scratch,
                               DIRECT_SCRATCH_BYTES, body, argument);
    call->statistics[ASHLAR_STATISTIC_THREADS] = threads;
    call->statistics[ASHLAR_STATISTIC_HOST_TASKS] = count;
}
