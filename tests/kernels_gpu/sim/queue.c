#include "kernels_gpu/sim/queue.h"

#include "base/stack.h"
#include "kernels_cpu/lapack_library.h"

#include <stdlib.h>

static const char *const kind_names[] = {
    [HANDLE_STREAM] = "stream",
    [HANDLE_EVENT] = "event",
    [HANDLE_CUBLAS] = "cuBLAS handle",
    [HANDLE_CUSOLVER] = "cuSOLVER handle",
    [HANDLE_PARAMS] = "cuSOLVER parameter set",
};

static struct handle *handles[SIM_MAX_GPUS][HANDLE_PARAMS + 1];

void *handle_open(enum handle_kind kind)
{
    if (!call_ok())
        return NULL;
    int device = call_device();
    struct handle **link = &handles[device][kind];
    while (*link && (*link)->open)
        link = &(*link)->next;
    if (!*link)
        *link = calloc(1, sizeof **link);
    struct handle *handle = *link;
    if (!handle) {
        call_refuse(cudaErrorMemoryAllocation);
        return NULL;
    }
    handle->kind = kind;
    handle->open = true;
    handle->device = device;
    handle->mark = (struct mark){0};
    machine_device(device)->counts.handles++;
    machine_device(device)->counts.creations++;
    return handle;
}

struct handle *handle_anywhere(enum handle_kind kind, const void *pointer)
{
    struct handle *handle = (struct handle *)pointer;
    bool open = handle && handle->open && handle->kind == kind;
    require(open, cudaErrorInvalidResourceHandle, "the %s is %s", kind_names[kind],
            handle ? "not open" : "NULL");
    return open ? handle : NULL;
}

struct handle *handle_of(enum handle_kind kind, const void *pointer)
{
    struct handle *handle = handle_anywhere(kind, pointer);
    return handle && require_current(handle->device, kind_names[kind]) ? handle : NULL;
}

void handle_close(enum handle_kind kind, const void *pointer)
{
    struct handle *handle = handle_of(kind, pointer);
    if (!handle)
        return;
    require(!handle->first, cudaErrorIllegalState, "the stream still has work");
    handle->open = false;
    machine_device(handle->device)->counts.handles--;
}

void handle_set_stream(enum handle_kind kind, const void *pointer, cudaStream_t stream)
{
    struct handle *handle = handle_of(kind, pointer);
    struct handle *queue = handle_of(HANDLE_STREAM, stream);
    if (handle && call_ok())
        handle->mark.stream = queue;
}

static void hold_regions(const struct operation *op, int change)
{
    for (int r = 0; r < OPERATION_REGIONS; r++)
        region_hold(op->regions[r], change);
}

void queue_add(cudaStream_t stream, const struct operation *op)
{
    struct handle *queue = handle_of(HANDLE_STREAM, stream);
    if (!queue || !call_ok())
        return;
    struct operation *copy = malloc(sizeof *copy);
    if (!copy) {
        call_refuse(cudaErrorMemoryAllocation);
        return;
    }
    *copy = *op;
    *(queue->first ? &queue->last->next : &queue->first) = copy;
    queue->last = copy;
    queue->enqueued++;
    machine_device(queue->device)->queued++;
    hold_regions(copy, 1);
}

void count_launch(const struct handle *stream)
{
    struct sim_device_counts *counts = &machine_device(stream->device)->counts;
    counts->launches++;
    counts->urgent_launches += stream->urgent;
}

struct mark queue_launch(enum handle_kind kind, const void *pointer, const struct operation *op)
{
    const struct handle *handle = handle_of(kind, pointer);
    const struct lapack_library *lapack = ashlar_private_lapack();
    require(lapack->usable, cudaErrorNotSupported, "%s", lapack->description);
    if (handle)
        queue_add((cudaStream_t)handle->mark.stream, op);
    if (!handle || !call_ok())
        return (struct mark){0};
    count_launch(handle->mark.stream);
    return queue_end(handle->mark.stream);
}

struct mark queue_end(struct handle *stream)
{
    return (struct mark){stream, stream ? stream->enqueued : 0};
}

static bool reached(struct mark mark)
{
    return !mark.stream || mark.stream->finished >= mark.operations;
}

static bool can_run(const struct handle *stream)
{
    return stream->first && reached(stream->first->after);
}

static void retire_first(struct handle *stream, void (*action)(const struct operation *op))
{
    struct operation *op = stream->first;
    if (action)
        action(op);
    hold_regions(op, -1);
    stream->first = op->next;
    stream->finished++;
    machine_device(stream->device)->queued--;
    free(op);
}

/* Each stream that can run is equally likely. There is one while there is work, since a wait can
 * only be for work that was enqueued before it. */
static struct handle *choose_stream(int device)
{
    struct handle *chosen = NULL;
    int64_t seen = 0;
    for (struct handle *stream = handles[device][HANDLE_STREAM]; stream; stream = stream->next)
        if (can_run(stream) && random_below(++seen) == 0)
            chosen = stream;
    return chosen;
}

static char trap[SIM_MESSAGE_BYTES / 2];

void queue_trap(const char *name, const char *rule)
{
    snprintf(trap, sizeof trap, "in the kernel %s, %s", name, rule);
}

/* A device takes none of its caller's stack, so this is run as deep work. */
static void run_first(void *argument)
{
    struct handle *stream = argument;
    retire_first(stream, stream->first->run);
    if (*trap)
        call_violate(stream->device, cudaErrorIllegalAddress, trap);
    *trap = 0;
}

/* Turns are of every length, so that a stream may get far ahead of one it should have awaited. */
static void run_towards(struct mark goal, int64_t budget)
{
    if (reached(goal))
        return;
    ashlar_private_lapack_enter();
    while (budget > 0 && !reached(goal)) {
        struct handle *stream = choose_stream(goal.stream->device);
        int64_t turn = (int64_t)1 << random_below(6);
        for (; turn > 0 && budget > 0 && can_run(stream) && !reached(goal); turn--, budget--)
            ashlar_private_run_deep(run_first, stream);
    }
    ashlar_private_lapack_leave();
}

bool queue_advance(struct mark goal)
{
    if (!reached(goal) && random_below(4) != 0)
        run_towards(goal, 1 + random_below(machine_device(goal.stream->device)->queued));
    return reached(goal);
}

void queue_finish(struct mark goal)
{
    run_towards(goal, INT64_MAX);
}

static bool reads_from(int reader, int device)
{
    for (struct handle *stream = handles[reader][HANDLE_STREAM]; stream; stream = stream->next)
        for (const struct operation *op = stream->first; op; op = op->next)
            if (op->from_peer && region_device(op->regions[0]) == device)
                return true;
    return false;
}

void queue_abandon(int device)
{
    for (struct handle *stream = handles[device][HANDLE_STREAM]; stream; stream = stream->next)
        while (stream->first)
            retire_first(stream, stream->first->interrupt);
    for (int reader = 0; reader < SIM_MAX_GPUS; reader++)
        if (reads_from(reader, device))
            call_stick(reader, machine_device(device)->fault);
}

void queue_reset(void)
{
    int device = call_device();
    queue_abandon(device);
    for (int kind = 0; kind <= HANDLE_PARAMS; kind++)
        for (struct handle *handle = handles[device][kind]; handle; handle = handle->next)
            handle->open = false;
    machine_device(device)->counts.handles = 0;
}
