/* A GPU through the plug-in: its memory is the scratchpad, pinned memory is the staging, and cuBLAS
 * is the kernel. Each stream has a thread, which leaves the caller's current device alone. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/device/plugin.h"
#include "scratchpad/dma/back_ends.h"
#include "scratchpad/dma/channel.h"

/* Staging memory is as large as the scratchpad in use, and is slow to pin. */
#define USUAL_BYTES (INT64_C(1) << 30)

enum { UP, DOWN, KERNEL, LANES };

struct lane {
    struct channel channel;
    const struct device_driver *driver;
    struct stream *stream;
    void (*copy)(struct stream *stream, struct view from, struct view to);
};

/* One allocation at a time, whose memory is kept for the next. */
struct block {
    char *data;
    int64_t bytes;
    bool taken;
};

struct cuda {
    const struct device_driver *driver;
    int device;
    int64_t capacity;
    struct lane lanes[LANES];
    struct block blocks[2]; /* by ashlar_memory */
};

static const char *finish(const struct lane *lane)
{
    lane->driver->drain(lane->stream);
    return lane->driver->failure(lane->stream);
}

/* The plug-in copies elements, and a float is the smallest. */
static const char *serve_copy(void *server, const union channel_request *request)
{
    const struct lane *lane = server;
    const ashlar_region *from = &request->from, *to = &request->to;
    if ((from->width | from->pitch | to->pitch) % 4)
        return "a region's width or pitch is not a multiple of 4 bytes";
    lane->driver->attach(lane->stream);
    lane->copy(lane->stream,
               view_of(PRECISION_S, from->data, from->width / 4, from->lines, from->pitch / 4),
               view_of(PRECISION_S, to->data, to->width / 4, to->lines, to->pitch / 4));
    return finish(lane);
}

static const char *serve_kernel(void *server, const union channel_request *request)
{
    const struct lane *lane = server;
    const ashlar_block_operation *o = &request->operation;
    enum precision precision = o->precision == 's'   ? PRECISION_S
                               : o->precision == 'd' ? PRECISION_D
                               : o->precision == 'c' ? PRECISION_C
                                                     : PRECISION_Z;
    struct view a = view_of(precision, o->a, o->m, o->k, o->lda);
    struct view b = view_of(precision, o->b, o->k, o->n, o->ldb);
    struct view c = view_of(precision, o->c, o->m, o->n, o->ldc);
    enum shape triangle = o->uplo == 'L' ? SHAPE_LOWER : SHAPE_UPPER;
    struct executor x = {.ops = &lane->driver->primitives, .stream = lane->stream};
    lane->driver->attach(lane->stream);
    if (o->operation == ASHLAR_OPERATION_SOLVE_LEFT)
        x.ops->trsm(&x, view_adjoint(view_shaped(a, triangle)), view_adjoint(c));
    else if (o->operation == ASHLAR_OPERATION_SOLVE_RIGHT)
        x.ops->trsm(&x, view_shaped(b, triangle), c);
    else
        x.ops->gemm(&x, 1, a, b, o->operation == ASHLAR_OPERATION_MULTIPLY_ADD, c);
    return finish(lane);
}

static const char *get(void *state, const ashlar_region *global, const ashlar_region *local,
                       ashlar_event *event)
{
    return channel_submit(&((struct cuda *)state)->lanes[UP].channel,
                          &(union channel_request){.from = *global, .to = *local}, event);
}

static const char *put(void *state, const ashlar_region *local, const ashlar_region *global,
                       ashlar_event *event)
{
    return channel_submit(&((struct cuda *)state)->lanes[DOWN].channel,
                          &(union channel_request){.from = *local, .to = *global}, event);
}

static const char *compute(void *state, const ashlar_block_operation *operation,
                           ashlar_event *event)
{
    return channel_submit(&((struct cuda *)state)->lanes[KERNEL].channel,
                          &(union channel_request){.operation = *operation}, event);
}

static int is_global(void *state, const void *address)
{
    const struct block *block = &((struct cuda *)state)->blocks[ASHLAR_MEMORY_SCRATCHPAD];
    return (uintptr_t)address - (uintptr_t)block->data >= (uintptr_t)block->bytes;
}

static int64_t capacity(void *state, ashlar_memory memory)
{
    const struct cuda *cuda = state;
    return memory <= ASHLAR_MEMORY_STAGING && !cuda->blocks[memory].taken ? cuda->capacity : 0;
}

static void free_block(struct cuda *cuda, ashlar_memory memory)
{
    const struct device_driver *driver = cuda->driver;
    if (cuda->blocks[memory].data)
        (memory == ASHLAR_MEMORY_STAGING ? driver->release_pinned : driver->release)(
            cuda->device, cuda->blocks[memory].data);
    cuda->blocks[memory] = (struct block){0};
}

static const char *open_lanes(struct cuda *cuda)
{
    static const enum stream_role roles[LANES] = {STREAM_UPLOAD, STREAM_DOWNLOAD, STREAM_UPDATE};
    const struct device_driver *driver = cuda->driver;
    for (int i = 0; i < LANES; i++) {
        struct lane *lane = &cuda->lanes[i];
        *lane = (struct lane){.channel = {i == KERNEL ? serve_kernel : serve_copy, .server = lane},
                              .driver = driver,
                              .stream = driver->open_stream(cuda->device, roles[i]),
                              .copy = i == UP ? driver->upload : driver->download};
        if (!lane->stream)
            return driver->why();
        if (!channel_start(&lane->channel))
            return "a thread could not be started";
    }
    return NULL;
}

static void close_lanes(struct cuda *cuda)
{
    for (struct lane *lane = cuda->lanes; lane < cuda->lanes + LANES; lane++) {
        channel_stop(&lane->channel);
        if (lane->stream)
            cuda->driver->close_stream(lane->stream);
        *lane = (struct lane){0};
    }
}

/* If the program has reset the device, its memory is gone. True if the lanes are gone too. */
static bool forget_if_lapsed(struct cuda *cuda)
{
    if (cuda->lanes[UP].stream && cuda->driver->has_lapsed(cuda->lanes[UP].stream)) {
        close_lanes(cuda);
        cuda->blocks[0] = cuda->blocks[1] = (struct block){0};
    }
    return !cuda->lanes[UP].stream;
}

/* Every use of the engine starts here. */
static void *allocate(void *state, ashlar_memory memory, int64_t bytes)
{
    struct cuda *cuda = state;
    const struct device_driver *driver = cuda->driver;
    if (bytes < 1 || bytes > capacity(state, memory))
        return NULL;
    if (forget_if_lapsed(cuda) && open_lanes(cuda)) {
        close_lanes(cuda);
        return NULL;
    }
    struct block *block = &cuda->blocks[memory];
    if (block->bytes < bytes) {
        free_block(cuda, memory);
        block->data = (memory == ASHLAR_MEMORY_STAGING ? driver->allocate_pinned
                                                       : driver->allocate)(cuda->device, bytes);
        block->bytes = block->data ? bytes : 0;
    }
    block->taken = block->data != NULL;
    return block->data;
}

static const char *release(void *state, ashlar_memory memory, void *allocation)
{
    (void)allocation;
    ((struct cuda *)state)->blocks[memory].taken = false;
    return NULL;
}

static void finalize(void *state)
{
    struct cuda *cuda = state;
    forget_if_lapsed(cuda);
    close_lanes(cuda);
    free_block(cuda, ASHLAR_MEMORY_STAGING);
    free_block(cuda, ASHLAR_MEMORY_SCRATCHPAD);
    free(cuda);
}

/* It takes the first of the context's GPUs, and leaves an eighth of its free memory to cuBLAS. */
static const char *init(void *context, int64_t bytes, void **state)
{
    static _Thread_local char why[320];
    int64_t gpus, limit;
    if (ashlar_get_option(context, ASHLAR_OPTION_GPUS, &gpus) ||
        ashlar_get_option(context, ASHLAR_OPTION_GPU_MEMORY, &limit))
        return "the context's options cannot be read";
    if (gpus == 0)
        return "ASHLAR_GPUS is none";
    const struct plugin *plugin = plugin_get();
    int device = __builtin_ctzll(gpus);
    if (device >= plugin->count)
        return plugin->count ? "ASHLAR_GPUS names no visible GPU" : plugin->why;
    struct cuda *cuda = *state = calloc(1, sizeof *cuda);
    if (!cuda)
        return "out of memory";
    cuda->driver = plugin->driver;
    cuda->device = device;
    const char *cause = open_lanes(cuda);
    int64_t available = cause ? 0 : cuda->driver->free_bytes(device);
    if (!available) {
        snprintf(why, sizeof why, "%s", cause ? cause : cuda->driver->why());
        finalize(cuda);
        return why;
    }
    cuda->capacity = min64(available - available / 8, bytes == ASHLAR_AUTO ? USUAL_BYTES : bytes);
    if (limit != ASHLAR_AUTO)
        cuda->capacity = min64(cuda->capacity, limit);
    return NULL;
}

const ashlar_dma cuda_dma = {
    .size = sizeof(ashlar_dma),
    .name = "cuda",
    .init = init,
    .finalize = finalize,
    .get = get,
    .put = put,
    .wait = channel_wait,
    .is_global = is_global,
    .capacity = capacity,
    .allocate = allocate,
    .release = release,
    .compute = compute,
};
