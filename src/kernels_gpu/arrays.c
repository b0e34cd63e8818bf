#include "kernels_gpu/arrays.h"

#include "kernels_gpu/stream.h"

bool array_pin(int device, void *memory, int64_t bytes)
{
    struct failure failure = {0};
    struct visit visit = visit_begin(&failure, device);
    if (!failure_text(&failure))
        CUDA_OK(&failure, cudaHostRegister, memory, bytes, cudaHostRegisterPortable);
    visit_end(visit);
    return conclude(&failure);
}

/* A reset of the device may have unpinned it already. */
void array_unpin(int device, void *memory)
{
    struct location location;
    if (array_locate(memory, &location) && location.kind != ARRAY_PINNED)
        return;
    struct failure ignored = {0};
    struct visit visit = visit_begin(&ignored, device);
    CUDA_OK(&ignored, cudaHostUnregister, memory);
    visit_end(visit);
}

/* The driver's query needs no context, and gives zeros for memory that it does not know. */
bool array_locate(const void *address, struct location *location)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0, managed = 0;
    void *answers[] = {&type, &managed, &location->device};
    struct failure failure = {0};
    DRIVER_OK(&failure, cuPointerGetAttributes, 3, asked, answers, (CUdeviceptr)address);
    location->kind = managed                        ? ARRAY_MANAGED
                     : type == CU_MEMORYTYPE_DEVICE ? ARRAY_DEVICE
                     : type == CU_MEMORYTYPE_HOST   ? ARRAY_PINNED
                                                    : ARRAY_PAGEABLE;
    return conclude(&failure);
}

/* A named stream knows its context. A default one is the current context's, so a thread with none
 * has nothing to wait for, unless it is asked about a device. */
bool array_await(int device, void *cuda_stream)
{
    struct failure failure = {0};
    cudaStream_t stream = cuda_stream ? cuda_stream : cudaStreamLegacy;
    bool is_default = stream == cudaStreamLegacy || stream == cudaStreamPerThread;
    int current = is_default ? device_current() : CURRENT_DEVICE;
    if (is_default && device != CURRENT_DEVICE && device != current) {
        struct visit visit = visit_begin(&failure, device);
        DRIVER_OK(&failure, cuStreamSynchronize, stream);
        visit_end(visit);
    } else if (!is_default || current != CURRENT_DEVICE) {
        DRIVER_OK(&failure, cuStreamSynchronize, stream);
    }
    return conclude(&failure);
}

/* A blocking copy from pageable memory may return before its last bytes have reached the device. */
bool array_copy_now(int device, struct view from, struct view to, bool up)
{
    struct stream blocking = {.device = device};
    struct visit visit = visit_begin(&blocking.failure, device);
    stream_learn_pitch(&blocking);
    stream_copy(&blocking, from, to, up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
    if (up)
        CUDA_OK(&blocking.failure, cudaStreamSynchronize, cudaStreamLegacy);
    visit_end(visit);
    return conclude(&blocking.failure);
}
