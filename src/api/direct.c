#include "api/direct.h"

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
