/* The CUDA runtime's allocations and copies. An asynchronous copy must use pinned memory, and
 * nothing waits for queued work on the program's behalf. */
#include "kernels_gpu/sim/queue.h"

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    call_begin(__func__);
    const struct device *device = machine_device(call_device());
    if (call_ok()) {
        *free = max64(device->memory_bytes - device->counts.bytes_held, 0);
        *total = device->memory_bytes;
    }
    return call_end();
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    call_begin(__func__);
    if (call_ok())
        *devPtr = allocate_on_device((int64_t)size);
    return call_end();
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned int flags)
{
    call_begin(__func__);
    require(flags == cudaMemAttachGlobal, cudaErrorNotSupported, "the memory is not global");
    if (call_ok())
        *devPtr = allocate_on_host(ALLOCATION_MANAGED, (int64_t)size);
    return call_end();
}

cudaError_t cudaFree(void *devPtr)
{
    call_begin(__func__);
    release(ALLOCATION_DEVICE, devPtr);
    return call_end();
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned int flags)
{
    call_begin(__func__);
    require(flags == cudaHostAllocPortable, cudaErrorNotSupported, "the memory is not portable");
    if (call_ok())
        *pHost = allocate_on_host(ALLOCATION_PINNED, (int64_t)size);
    return call_end();
}

cudaError_t cudaFreeHost(void *ptr)
{
    call_begin(__func__);
    release(ALLOCATION_PINNED, ptr);
    return call_end();
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned int flags)
{
    call_begin(__func__);
    require(flags == cudaHostRegisterPortable, cudaErrorNotSupported, "the memory is not portable");
    if (call_ok())
        register_pinned(ptr, (int64_t)size);
    return call_end();
}

cudaError_t cudaHostUnregister(void *ptr)
{
    call_begin(__func__);
    release(ALLOCATION_REGISTERED, ptr);
    return call_end();
}

static void run_copy(const struct operation *op)
{
    region_copy(op->regions[0], op->regions[1]);
}

static void spoil_half_of_target(const struct operation *op)
{
    struct region half = op->regions[1];
    if (half.extent.height > 1)
        half.extent.height /= 2;
    else
        half.extent.width = ceil_div(half.extent.width, 2);
    region_fill(half, NAN_BYTE);
}

static void copy_from_peer(void *to, struct extent to_extent, const void *from,
                           struct extent from_extent, cudaStream_t stream)
{
    struct operation op = {.run = run_copy,
                           .from_peer = true,
                           .regions = {peer_region("the source", from, from_extent),
                                       device_region("the target", to, to_extent)}};
    if (op.regions[0].owner)
        call_refuse(machine_device(region_device(op.regions[0]))->fault);
    queue_add(stream, &op);
    if (call_ok())
        machine_device(call_device())->counts.bytes_from_peers +=
            to_extent.width * to_extent.height;
}

/* With no stream, the copy is made at once. */
static void copy(void *to, struct extent to_extent, const void *from, struct extent from_extent,
                 enum cudaMemcpyKind kind, const cudaStream_t *stream)
{
    if (kind == cudaMemcpyDeviceToDevice && stream) {
        copy_from_peer(to, to_extent, from, from_extent, *stream);
        return;
    }
    bool down = kind == cudaMemcpyDeviceToHost, pinned = stream != NULL;
    require(down || kind == cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection,
            "only copies between the host and a device, and from a peer, are simulated");
    if (stream)
        handle_of(HANDLE_STREAM, *stream);
    struct operation op = {.run = run_copy, .interrupt = down ? spoil_half_of_target : NULL};
    op.regions[0] = down ? device_region("the source", from, from_extent)
                         : host_region("the source", from, from_extent, pinned);
    op.regions[1] = down ? host_region("the target", to, to_extent, pinned)
                         : device_region("the target", to, to_extent);
    if (down && call_is_chosen_to_fail())
        spoil_half_of_target(&op);

    if (stream)
        queue_add(*stream, &op);
    else if (call_ok())
        run_copy(&op);
    struct sim_device_counts *counts = &machine_device(call_device())->counts;
    if (call_ok())
        *(down ? &counts->bytes_down : &counts->bytes_up) += to_extent.width * to_extent.height;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    call_begin(__func__);
    copy(dst, contiguous((int64_t)count), src, contiguous((int64_t)count), kind, NULL);
    return call_end();
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    call_begin(__func__);
    copy(dst, contiguous((int64_t)count), src, contiguous((int64_t)count), kind, &stream);
    return call_end();
}

static struct extent extent_of(size_t pitch, size_t width, size_t height)
{
    return (struct extent){(int64_t)pitch, (int64_t)width, (int64_t)height};
}

static void require_pitch(size_t pitch)
{
    require(pitch <= SIM_MAX_PITCH, cudaErrorInvalidPitchValue,
            "a pitch is over the device's limit");
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind)
{
    call_begin(__func__);
    require_pitch(dpitch > spitch ? dpitch : spitch);
    copy(dst, extent_of(dpitch, width, height), src, extent_of(spitch, width, height), kind, NULL);
    return call_end();
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    call_begin(__func__);
    require_pitch(dpitch > spitch ? dpitch : spitch);
    copy(dst, extent_of(dpitch, width, height), src, extent_of(spitch, width, height), kind,
         &stream);
    return call_end();
}

static void run_memset(const struct operation *op)
{
    region_fill(op->regions[0], op->k);
}

cudaError_t cudaMemset2DAsync(void *devPtr, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    call_begin(__func__);
    struct handle *queue = handle_of(HANDLE_STREAM, stream);
    require_pitch(pitch);
    struct region target = device_region("the target", devPtr, extent_of(pitch, width, height));
    queue_add(stream, &(struct operation){.run = run_memset, .regions = {target}, .k = value});
    if (call_ok())
        count_launch(queue);
    return call_end();
}
