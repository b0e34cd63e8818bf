/* The CUDA runtime's devices and error texts. Each card has the attributes of an H100 SXM. */
#include "kernels_gpu/sim/queue.h"

cudaError_t cudaGetDeviceCount(int *count)
{
    call_begin_anywhere(__func__);
    if (call_ok())
        *count = call_gpus();
    return call_end();
}

cudaError_t cudaGetDevice(int *device)
{
    call_begin_anywhere(__func__);
    *device = call_device();
    return call_end();
}

cudaError_t cudaSetDevice(int device)
{
    call_begin_switching(__func__, device);
    thread_device = call_device();
    return call_end();
}

/* It heals nothing: CUDA documents a sticky error as lasting until the process ends. */
cudaError_t cudaDeviceReset(void)
{
    call_begin_anywhere(__func__);
    if (call_ok()) {
        queue_reset();
        release_all();
        machine_device(call_device())->primary.id = 0;
        machine_device(call_device())->peers = 0;
        machine_device(call_device() ^ 1)->peers = 0;
    }
    return call_end();
}

static bool exists(int device)
{
    if (device < 0 || device >= call_gpus())
        call_refuse(cudaErrorInvalidDevice);
    return call_ok();
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    call_begin_anywhere(__func__);
    if (exists(device))
        *prop =
            (struct cudaDeviceProp){.name = "Simulated H100",
                                    .uuid = {{'S', (char)machine_card(device)}},
                                    .totalGlobalMem = machine_device(device)->memory_bytes,
                                    .major = 9,
                                    .minor = 0,
                                    .multiProcessorCount = machine_device(device)->multiprocessors};
    return call_end();
}

static int attribute(enum cudaDeviceAttr which, int device)
{
    switch (which) {
    case cudaDevAttrClockRate:
        return 1980000;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
        return machine_device(device)->double_slowdown;
    case cudaDevAttrMaxPitch:
        return SIM_MAX_PITCH;
    default:
        require(false, cudaErrorNotSupported, "attribute %d is not simulated", which);
        return 0;
    }
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    call_begin_anywhere(__func__);
    if (exists(device))
        *value = attribute(attr, device);
    return call_end();
}

static bool are_peers(int device, int peer)
{
    return (device ^ peer) == 1;
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    call_begin_anywhere(__func__);
    if (exists(device) && exists(peerDevice))
        *canAccessPeer = are_peers(device, peerDevice);
    return call_end();
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned int flags)
{
    call_begin(__func__);
    uint64_t *peers = &machine_device(call_device())->peers;
    require(flags == 0 && are_peers(call_device(), peerDevice), cudaErrorInvalidDevice,
            "device %d is not a peer", peerDevice);
    if (call_ok() && *peers >> peerDevice & 1)
        call_refuse(cudaErrorPeerAccessAlreadyEnabled);
    if (call_ok())
        *peers |= UINT64_C(1) << peerDevice;
    return call_end();
}

const char *cudaGetErrorString(cudaError_t error)
{
    switch (error) {
    case cudaSuccess:
        return "no error";
    case cudaErrorInsufficientDriver:
        return "the simulated machine has no CUDA driver";
    case cudaErrorInitializationError:
        return "CUDA had started before this process was forked";
    case cudaErrorInvalidDevice:
        return "there is no such device";
    case cudaErrorMemoryAllocation:
        return "out of memory";
    case cudaErrorHostMemoryAlreadyRegistered:
        return "part of the memory is already pinned";
    case cudaErrorNoKernelImageForDevice:
        return "the kernel has no code for this device";
    case cudaErrorNotReady:
        return "the work is not finished";
    case cudaErrorLaunchOutOfResources:
        return "a simulated refusal";
    case cudaErrorLaunchFailure:
        return "a simulated fault";
    default:
        return "a rule of the simulator was broken";
    }
}

const char *cublasGetStatusString(cublasStatus_t status)
{
    switch (status) {
    case CUBLAS_STATUS_SUCCESS:
        return "no error";
    case CUBLAS_STATUS_INVALID_VALUE:
        return "an argument is not valid";
    case CUBLAS_STATUS_ALLOC_FAILED:
        return "out of memory";
    default:
        return "a kernel failed";
    }
}
