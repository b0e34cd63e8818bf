#include "kernels_gpu/device.h"

#include <stdlib.h>
#include <string.h>

static CUcontext current_context(void)
{
    CUcontext context = NULL;
    (void)libcuda()->cuCtxGetCurrent(&context); /* it fails only where there can be none */
    return context;
}

/* Not by cudaSetDevice, whose choice the runtime may remember for a thread that has no context. The
 * first reference to each primary context is kept, as the runtime keeps its own. */
struct visit visit_begin(struct failure *failure, int device)
{
    static _Atomic(CUcontext) kept[MAX_GPUS];
    struct visit visit = {current_context()};
    CUdevice card;
    CUcontext primary;
    if (DRIVER_OK(failure, cuDeviceGet, &card, device) &&
        DRIVER_OK(failure, cuDevicePrimaryCtxRetain, &primary, card) &&
        atomic_exchange(&kept[device], primary))
        (void)libcuda()->cuDevicePrimaryCtxRelease_v2(card);
    /* A device that has failed still has things to free. */
    if ((unsigned)device < MAX_GPUS && kept[device])
        DRIVER_OK(failure, cuCtxSetCurrent, kept[device]);
    return visit;
}

void visit_end(struct visit visit)
{
    (void)libcuda()->cuCtxSetCurrent(visit.previous); /* the visit's work stands either way */
}

unsigned long long context_id(struct failure *failure)
{
    unsigned long long id = 0;
    DRIVER_OK(failure, cuCtxGetId, NULL, &id);
    return id;
}

int device_current(void)
{
    struct failure ignored = {0};
    int device = CURRENT_DEVICE;
    return current_context() && CUDA_OK(&ignored, cudaGetDevice, &device) ? device : CURRENT_DEVICE;
}

void *memory_allocate(struct failure *failure, enum memory_kind kind, int64_t bytes)
{
    if (failure_text(failure))
        return NULL;
    size_t size = max64(bytes, 1); /* so that NULL always means failure */
    void *memory = NULL;
    bool done;
    if (kind == MEMORY_DEVICE)
        done = CUDA_OK(failure, cudaMalloc, &memory, size);
    else if (kind == MEMORY_PINNED)
        done = CUDA_OK(failure, cudaHostAlloc, &memory, size, cudaHostAllocPortable);
    else
        done = (memory = malloc(size)) != NULL || fail_for_memory(failure, "malloc");
    return done ? memory : NULL;
}

void memory_release(struct failure *failure, enum memory_kind kind, void *memory)
{
    if (!memory)
        return;
    if (kind == MEMORY_DEVICE)
        CUDA_OK(failure, cudaFree, memory);
    else if (kind == MEMORY_PINNED)
        CUDA_OK(failure, cudaFreeHost, memory);
    else
        free(memory);
}

int device_count(void)
{
    struct failure failure = {0};
    int count = 0;
    if (CUDA_OK(&failure, cudaGetDeviceCount, &count) && count == 0)
        fail(&failure, "cudaGetDeviceCount", "no GPU is visible");
    return conclude(&failure) ? count : 0;
}

static int attribute(struct failure *failure, int device, enum cudaDeviceAttr which)
{
    int value = 0;
    CUDA_OK(failure, cudaDeviceGetAttribute, &value, which, device);
    return value;
}

/* The single-precision multiply-adds that one multiprocessor starts in a cycle. */
static int single_lanes(int major, int minor)
{
    return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

/* The A100 and H100 classes run dgemm on tensor cores, at twice the rate of their plain units. */
static int double_speedup(int major, int minor)
{
    return (major == 8 || major == 9) && minor == 0 ? 2 : 1;
}

/* The int8 multiply-adds that one multiprocessor starts in a cycle: by tensor cores from 7.5 on. */
static int int8_lanes(int major, int minor)
{
    if (major == 9 || major == 10)
        return major == 9 ? 4096 : 8192;
    return major == 8 && minor == 0 ? 2048 : 10 * major + minor >= 75 ? 1024 : 256;
}

bool device_describe(int device, struct device_info *info)
{
    struct failure failure = {0};
    struct cudaDeviceProp card;
    if (!CUDA_OK(&failure, cudaGetDeviceProperties, &card, device))
        return conclude(&failure);
    double hertz = 1e3 * attribute(&failure, device, cudaDevAttrClockRate);
    int ratio = attribute(&failure, device, cudaDevAttrSingleToDoublePrecisionPerfRatio);

    snprintf(info->name, sizeof info->name, "%s", card.name);
    memcpy(info->uuid, card.uuid.bytes, sizeof info->uuid);
    info->memory_bytes = (int64_t)card.totalGlobalMem;
    info->single_rate = 2 * hertz * card.multiProcessorCount * single_lanes(card.major, card.minor);
    info->double_rate =
        info->single_rate * double_speedup(card.major, card.minor) / (double)max64(ratio, 1);
    /* Published products by residues reach about 70% of the int8 peak. */
    info->integer_rate =
        0.7 * 2 * hertz * card.multiProcessorCount * int8_lanes(card.major, card.minor) / MODULI;
    return conclude(&failure);
}

int64_t device_free_bytes(int device)
{
    struct failure failure = {0};
    struct visit visit = visit_begin(&failure, device);
    size_t available = 0, total = 0;
    if (!failure_text(&failure) && CUDA_OK(&failure, cudaMemGetInfo, &available, &total) &&
        available == 0)
        fail_for_memory(&failure, "cudaMemGetInfo");
    visit_end(visit);
    return conclude(&failure) ? (int64_t)available : 0;
}

static void *allocate_on(int device, enum memory_kind kind, int64_t bytes)
{
    struct failure failure = {0};
    struct visit visit = visit_begin(&failure, device);
    void *memory = memory_allocate(&failure, kind, bytes);
    visit_end(visit);
    conclude(&failure);
    return memory;
}

/* A failure here is dropped, or it would hide the cause for which the caller is cleaning up. */
static void release_on(int device, enum memory_kind kind, void *memory)
{
    if (!memory)
        return;
    struct failure ignored = {0};
    struct visit visit = visit_begin(&ignored, device);
    memory_release(&ignored, kind, memory);
    visit_end(visit);
}

void *device_allocate(int device, int64_t bytes)
{
    return allocate_on(device, MEMORY_DEVICE, bytes);
}

void device_release(int device, void *memory)
{
    release_on(device, MEMORY_DEVICE, memory);
}

void *device_allocate_pinned(int device, int64_t bytes)
{
    return allocate_on(device, MEMORY_PINNED, bytes);
}

void device_release_pinned(int device, void *memory)
{
    release_on(device, MEMORY_PINNED, memory);
}

bool device_reach_peer(int device, int peer)
{
    struct failure failure = {0};
    struct visit visit = visit_begin(&failure, device);
    int can = 0;
    if (CUDA_OK(&failure, cudaDeviceCanAccessPeer, &can, device, peer) && !can)
        fail(&failure, "cudaDeviceCanAccessPeer", "the GPUs are not peers");
    if (!failure_text(&failure)) {
        cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
        if (status == cudaErrorPeerAccessAlreadyEnabled)
            (void)cudaGetLastError();
        else
            cuda_ok(&failure, "cudaDeviceEnablePeerAccess", status);
    }
    visit_end(visit);
    return conclude(&failure);
}
