#include "kernels_gpu/arrays.h"

#include "kernels_gpu/stream.h"

bool array_pin(int device, void *memory, int64_t bytes)
{
    struct failure failure = {0};
    struct visit visit = visit_begin(&failure, device);
    if (!failure_text(&failure))
        cuda_ok(&failure, "cudaHostRegister",
                cudaHostRegister(memory, bytes, cudaHostRegisterPortable));
    visit_end(visit);
    return conclude(&failure);
}

void array_unpin(int device, void *memory)
{
    struct failure ignored = {0};
    struct visit visit = visit_begin(&ignored, device);
    cuda_ok(&ignored, "cudaHostUnregister", cudaHostUnregister(memory));
    visit_end(visit);
}

bool array_locate(const void *address, struct location *location)
{
    static const enum array_kind kinds[] = {[cudaMemoryTypeUnregistered] = ARRAY_PAGEABLE,
                                            [cudaMemoryTypeHost] = ARRAY_PINNED,
                                            [cudaMemoryTypeDevice] = ARRAY_DEVICE,
                                            [cudaMemoryTypeManaged] = ARRAY_MANAGED};
    struct failure failure = {0};
    struct cudaPointerAttributes found;
    if (cuda_ok(&failure, "cudaPointerGetAttributes", cudaPointerGetAttributes(&found, address)))
        *location = (struct location){kinds[found.type], found.device};
    return conclude(&failure);
}

bool array_await(int device, void *cuda_stream)
{
    struct failure failure = {0};
    struct visit visit = visit_begin(&failure, cuda_stream ? CURRENT_DEVICE : device);
    cuda_ok(&failure, "cudaStreamSynchronize",
            cudaStreamSynchronize(cuda_stream ? cuda_stream : cudaStreamLegacy));
    visit_end(visit);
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
        cuda_ok(&blocking.failure, "cudaStreamSynchronize",
                cudaStreamSynchronize(cudaStreamLegacy));
    visit_end(visit);
    return conclude(&blocking.failure);
}
