#include "api/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "api/direct.h"
#include "base/errors.h"
#include "base/stderr_line.h"
#include "runtime/timing/virtual_clock.h"

static _Thread_local struct {
    int64_t statistics[STATISTICS];
    bool timed;
    struct totals totals;
} last;

/* A light call leaves its mark in the thread's room instead. */
static void catch_up(void)
{
    struct direct_room *room = thread_buffer_peek(&direct_rooms);
    if (!room || !room->kernels)
        return;
    memset(last.statistics, 0, sizeof last.statistics);
    set_direct_statistics(last.statistics, room->kernels, room->cols);
    last.timed = false;
    room->kernels = 0;
}

static bool is_timed(const struct call *call)
{
    return call->settings.options.value[ASHLAR_OPTION_TIMING] == 1 || call->settings.trace ||
           call->settings.experiment.predicted;
}

static bool is_verbose(const struct call *call)
{
    return call->settings.options.value[ASHLAR_OPTION_VERBOSE] == 1;
}

static int64_t clock_of(const struct call *call)
{
    return call->settings.experiment.predicted ? virtual_now_ns() : now_ns();
}

static int lane_of(const struct call *call)
{
    return call->settings.trace && !call->settings.experiment.predicted ? gettid() : 1;
}

void report_begin(struct call *call)
{
    if (is_timed(call))
        memset(&call->totals, 0, sizeof call->totals);
    if (is_timed(call) || is_verbose(call))
        call->start_ns = clock_of(call);
}

struct timeline report_timeline(struct call *call)
{
    return (struct timeline){{timeline_host_task, .master.id = lane_of(call)},
                             .totals = is_timed(call) ? &call->totals : NULL,
                             .trace = call->settings.trace};
}

static void print_line(const struct call *call, const char *name, int64_t end_ns)
{
    const int64_t *s = call->statistics;
    char left_off[64] = "";
    for (unsigned left = call->lacking, at = 0; left; left &= left - 1)
        at += sprintf(left_off + at, at ? ",%s" : " left_off=%s", method_name(left & -left));
    stderr_line("ashlar: %s n=%" PRId64 " m=%" PRId64 " host_tasks=%" PRId64 " gpu_tasks=%" PRId64
                " gpu_faults=%" PRId64 " threads=%" PRId64 " gpus=%d tile=%" PRId64
                " host_width=%" PRId64 " narrow_width=%" PRId64 " kernels=%s microseconds=%" PRId64
                " integer_tasks=%" PRId64 "%s status=%s%s\n",
                name, call->cols, call->rows, s[ASHLAR_STATISTIC_HOST_TASKS],
                s[ASHLAR_STATISTIC_GPU_TASKS], s[ASHLAR_STATISTIC_GPU_FAULTS],
                s[ASHLAR_STATISTIC_THREADS], count_gpus(s[ASHLAR_STATISTIC_GPUS]),
                s[ASHLAR_STATISTIC_TILE], s[ASHLAR_STATISTIC_HOST_WIDTH],
                s[ASHLAR_STATISTIC_NARROW_WIDTH], ashlar_kernels_name(s[ASHLAR_STATISTIC_KERNELS]),
                (end_ns - call->start_ns) / 1000, s[ASHLAR_STATISTIC_INTEGER_TASKS], left_off,
                ashlar_status_name(call->status),
                call->settings.experiment.predicted ? " (prediction)" : "");
}

static void report_faults(struct call *call)
{
    char text[sizeof call->faults.cause + 80];
    call->statistics[ASHLAR_STATISTIC_GPU_FAULTS] = count_gpus(call->faults.gpus);
    snprintf(text, sizeof text, "%s%s: %s; %s", precision_name(call->precision), call->routine,
             call->faults.cause,
             call->status == ASHLAR_ERROR_DEVICE ? "the result was lost"
                                                 : "the call went on without it");
    context_note_faults(call->context, call->faults.gpus, text);
    if (is_verbose(call))
        stderr_line("ashlar: %s\n", text);
}

void report_end(struct call *call)
{
    if (call->faults.gpus)
        report_faults(call);
    catch_up();
    memcpy(last.statistics, call->statistics, sizeof last.statistics);
    last.timed = is_timed(call);
    if (!last.timed && !is_verbose(call))
        return;
    int64_t end_ns = clock_of(call);
    char name[32];
    snprintf(name, sizeof name, "%s%s", call->untyped ? "" : precision_name(call->precision),
             call->routine);
    if (last.timed) {
        last.totals = call->totals;
        last.totals.wall = 1e-9 * (double)(end_ns - call->start_ns);
        if (call->direct)
            last.totals.host.kernels = last.totals.busiest_thread = last.totals.wall;
    }
    if (call->settings.trace) {
        trace_add(call->settings.trace, lane_of(call), "caller",
                  (struct span){name, call->start_ns, end_ns, call->rows, call->cols,
                                .predicted = call->settings.experiment.predicted});
        trace_flush(call->settings.trace);
    }
    if (is_verbose(call))
        print_line(call, name, end_ns);
}

ashlar_status ashlar_last_statistic(ashlar_statistic statistic, int64_t *value)
{
    if ((unsigned)statistic >= STATISTICS)
        return fail(ASHLAR_ERROR_ARGUMENT, "statistic is %d, which names none", (int)statistic);
    if (!value)
        return fail(ASHLAR_ERROR_ARGUMENT, "value is NULL");
    catch_up();
    *value = last.statistics[statistic];
    return ASHLAR_SUCCESS;
}

const struct totals *ashlar_private_totals(void)
{
    catch_up();
    return last.timed ? &last.totals : NULL;
}

ashlar_status ashlar_last_time(ashlar_time time, int64_t place, double *seconds)
{
    if ((unsigned)time > ASHLAR_TIME_BUSIEST)
        return fail(ASHLAR_ERROR_ARGUMENT, "time is %d, which names none", (int)time);
    if (place < ASHLAR_HOST || place >= MAX_GPUS)
        return fail(ASHLAR_ERROR_ARGUMENT, "place is %" PRId64 ", but must be the host or a GPU",
                    place);
    if (!seconds)
        return fail(ASHLAR_ERROR_ARGUMENT, "seconds is NULL");
    if (!ashlar_private_totals())
        return fail(ASHLAR_ERROR_SETTING, "the latest call was not timed: set ASHLAR_TIMING to 1");

    const struct totals *totals = &last.totals;
    bool host = place == ASHLAR_HOST;
    const struct place_total *total = host ? &totals->host : &totals->gpus[place];
    int64_t units = host ? last.statistics[ASHLAR_STATISTIC_THREADS]
                         : last.statistics[ASHLAR_STATISTIC_GPUS] >> place & 1;
    *seconds = (double[]){
        [ASHLAR_TIME_WALL] = totals->wall,
        [ASHLAR_TIME_KERNELS] = total->kernels,
        [ASHLAR_TIME_COPIES] = total->copies,
        [ASHLAR_TIME_IDLE] = fmax(0, (double)units * totals->wall - total->kernels - total->copies),
        [ASHLAR_TIME_UPLOAD] = total->upload,
        [ASHLAR_TIME_DOWNLOAD] = total->download,
        [ASHLAR_TIME_BUSIEST] = host ? totals->busiest_thread : total->kernels,
    }[time];
    return ASHLAR_SUCCESS;
}
