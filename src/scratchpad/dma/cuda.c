/* A GPU through the plug-in: its memory is the scratchpad, pinned memory is the staging, and cuBLAS
 * is the kernel. Memory and streams are borrowed from the context's pool, as a factorization's are.
 * Each stream has a thread, which leaves the caller's current device alone. */
#include <stdio.h>
#include <stdlib.h>

#include "api/context.h"
#include "base/pthread_cancel.h"
#include "runtime/device/site.h"
#include "runtime/graph/resources.h"
#include "scratchpad/dma/back_ends.h"
#include "scratchpad/dma/channel.h"

/* Staging memory is as large as the scratchpad in use, and is slow to pin. */
#define USUAL_BYTES (INT64_C(1) << 30)

enum { LANES = STREAM_UPDATE + 1 };

struct cuda {
    ashlar_context *context;
    int device;
    int64_t most_bytes;
    struct runner lanes[LANES]; /* by stream_role */
    char causes[LANES][320];

    /* The GPU is on loan while either memory is taken. Each has one allocation at a time. */
    bool taken[2];               /* by ashlar_memory */
    struct resources *resources; /* NULL between loans */
    struct gpu *gpu;             /* of the latest loan */
};

static int is_global(void *state, const void *address)
{
    const struct cuda *cuda = state;
    return !cuda->resources || (uintptr_t)address - (uintptr_t)cuda->gpu->arena.data >=
                                   (uintptr_t)cuda->gpu->arena.bytes;
}

static enum stream_role direction(void *state, const ashlar_region *to)
{
    return is_global(state, to->data) ? STREAM_DOWNLOAD : STREAM_UPLOAD;
}

/* The pool closes a stream that has failed, and the cause must outlast that. */
static const char *finish(struct cuda *cuda, enum stream_role role)
{
    const struct gpu *gpu = cuda->gpu;
    gpu->driver->drain(gpu->streams[role]);
    const char *cause = gpu->driver->failure(gpu->streams[role]);
    if (cause)
        snprintf(cuda->causes[role], sizeof *cuda->causes, "%s", cause);
    return cause ? cuda->causes[role] : NULL;
}

/* The plug-in copies elements, and a float is the smallest. */
static const char *serve_copy(void *state, const union channel_request *request)
{
    const struct gpu *gpu = ((struct cuda *)state)->gpu;
    enum stream_role role = direction(state, &request->to);
    const ashlar_region *from = &request->from, *to = &request->to;
    if ((from->width | from->pitch | to->pitch) % 4)
        return "a region's width or pitch is not a multiple of 4 bytes";
    gpu->driver->attach(gpu->streams[role]);
    (role == STREAM_UPLOAD ? gpu->driver->upload : gpu->driver->download)(
        gpu->streams[role],
        view_of(PRECISION_S, from->data, from->width / 4, from->lines, from->pitch / 4),
        view_of(PRECISION_S, to->data, to->width / 4, to->lines, to->pitch / 4));
    return finish(state, role);
}

static const char *serve_kernel(void *state, const union channel_request *request)
{
    const struct gpu *gpu = ((struct cuda *)state)->gpu;
    const ashlar_block_operation *o = &request->operation;
    enum precision precision = o->precision == 's'   ? PRECISION_S
                               : o->precision == 'd' ? PRECISION_D
                               : o->precision == 'c' ? PRECISION_C
                                                     : PRECISION_Z;
    struct view a = view_of(precision, o->a, o->m, o->k, o->lda);
    struct view b = view_of(precision, o->b, o->k, o->n, o->ldb);
    struct view c = view_of(precision, o->c, o->m, o->n, o->ldc);
    enum shape triangle = o->uplo == 'L' ? SHAPE_LOWER : SHAPE_UPPER;
    struct executor x = {.ops = &gpu->driver->primitives, .stream = gpu->streams[STREAM_UPDATE]};
    gpu->driver->attach(x.stream);
    if (o->operation == ASHLAR_OPERATION_SOLVE_LEFT)
        x.ops->trsm(&x, view_adjoint(view_shaped(a, triangle)), view_adjoint(c));
    else if (o->operation == ASHLAR_OPERATION_SOLVE_RIGHT)
        x.ops->trsm(&x, view_shaped(b, triangle), c);
    else
        x.ops->gemm(&x, 1, a, b, o->operation == ASHLAR_OPERATION_MULTIPLY_ADD, c);
    return finish(state, STREAM_UPDATE);
}

static const char *transfer(void *state, const ashlar_region *from, const ashlar_region *to,
                            ashlar_event *event)
{
    return channel_submit(&((struct cuda *)state)->lanes[direction(state, to)], serve_copy, state,
                          (union channel_request){.from = *from, .to = *to}, event);
}

static const char *compute(void *state, const ashlar_block_operation *operation,
                           ashlar_event *event)
{
    return channel_submit(&((struct cuda *)state)->lanes[STREAM_UPDATE], serve_kernel, state,
                          (union channel_request){.operation = *operation}, event);
}

static int64_t cap_of(const struct cuda *cuda)
{
    int64_t cap = ASHLAR_AUTO;
    ashlar_get_option(cuda->context, ASHLAR_OPTION_GPU_MEMORY, &cap);
    return cap == ASHLAR_AUTO ? INT64_MAX : cap;
}

static int64_t capacity(void *state, ashlar_memory memory)
{
    const struct cuda *cuda = state;
    if (memory > ASHLAR_MEMORY_STAGING || cuda->taken[memory])
        return 0;
    return min64(cuda->most_bytes, cuda->resources
                                       ? min64(cuda->gpu->arena.bytes, cuda->gpu->pinned.bytes)
                                       : cap_of(cuda));
}

static void give_back(struct cuda *cuda)
{
    if (cuda->gpu)
        gpu_pool_return(&cuda->resources->gpus, cuda->gpu);
    sites_count_holding(-1);
    resources_drop(cuda->resources);
    cuda->resources = NULL;
}

/* The GPU, with this much of each memory. It waits for other calls that stand in the way. */
static bool borrow(struct cuda *cuda, int64_t bytes, struct faults *faults)
{
    struct gpu_needs needs = {.arena = {bytes, bytes, bytes},
                              .pinned_bytes = bytes,
                              .cap = cap_of(cuda),
                              .no_solver = true};
    if (!(cuda->resources = context_resources(cuda->context)))
        return false;
    cuda->gpu = NULL;
    sites_count_holding(1);
    site_take(&cuda->resources->gpus, cuda->device, &needs, 0, &(unsigned){0}, faults, &cuda->gpu);
    if (!cuda->gpu)
        give_back(cuda);
    return cuda->gpu;
}

static void *allocate(void *state, ashlar_memory memory, int64_t bytes)
{
    DEFER_PTHREAD_CANCEL;
    struct cuda *cuda = state;
    if (bytes < 1 || bytes > capacity(state, memory) ||
        (!cuda->resources && !borrow(cuda, bytes, &(struct faults){0})))
        return NULL;
    cuda->taken[memory] = true;
    return memory == ASHLAR_MEMORY_STAGING ? cuda->gpu->pinned.data : cuda->gpu->arena.data;
}

static const char *release(void *state, ashlar_memory memory, void *allocation)
{
    (void)allocation;
    DEFER_PTHREAD_CANCEL;
    struct cuda *cuda = state;
    if (memory > ASHLAR_MEMORY_STAGING || !cuda->taken[memory])
        return "memory was released that is not allocated";
    cuda->taken[memory] = false;
    if (!cuda->taken[!memory])
        give_back(cuda);
    return NULL;
}

/* What it last used is freed, unless another call has that now. */
static void finalize(void *state)
{
    struct cuda *cuda = state;
    for (int lane = 0; lane < LANES; lane++)
        runner_end(&cuda->lanes[lane]);
    if (cuda->resources)
        give_back(cuda);
    struct resources *resources = context_resources(cuda->context);
    if (resources)
        gpu_pool_discard(&resources->gpus, cuda->device, cuda->gpu);
    resources_drop(resources);
    free(cuda);
}

/* An eighth of the free memory is left to cuBLAS. */
static const char *start(struct cuda *cuda, int64_t bytes)
{
    static _Thread_local struct faults faults;
    faults.gpus = 0;
    if (!borrow(cuda, 0, &faults))
        return faults.gpus ? faults.cause : "out of memory";
    const struct device_driver *driver = cuda->gpu->driver;
    int64_t unused = driver->free_bytes(cuda->device), available = unused + cuda->gpu->counted;
    if (!unused)
        faults_add(&faults, cuda->device, driver->why());
    give_back(cuda);
    if (!unused)
        return faults.cause;
    cuda->most_bytes = min64(available - available / 8, bytes == ASHLAR_AUTO ? USUAL_BYTES : bytes);
    for (int lane = 0; lane < LANES; lane++)
        if (!runner_start(&cuda->lanes[lane]))
            return "a thread could not be started";
    return NULL;
}

/* It takes the first of the context's GPUs. */
static const char *init(void *context, int64_t bytes, void **state)
{
    int64_t gpus;
    if (ashlar_get_option(context, ASHLAR_OPTION_GPUS, &gpus))
        return "the context's options cannot be read";
    if (gpus == 0)
        return "ASHLAR_GPUS is none";
    const struct plugin *plugin = plugin_get();
    int device = __builtin_ctzll(gpus);
    if (device >= plugin->count)
        return plugin->count ? "ASHLAR_GPUS names no visible GPU" : plugin->why;
    struct cuda *cuda = *state = malloc(sizeof *cuda);
    if (!cuda)
        return "out of memory";
    *cuda = (struct cuda){.context = context, .device = device};
    const char *cause = start(cuda, bytes);
    if (cause)
        finalize(cuda);
    return cause;
}

const ashlar_dma cuda_dma = {
    .size = sizeof(ashlar_dma),
    .name = "cuda",
    .init = init,
    .finalize = finalize,
    .get = transfer,
    .put = transfer,
    .wait = channel_wait,
    .is_global = is_global,
    .capacity = capacity,
    .allocate = allocate,
    .release = release,
    .compute = compute,
};
