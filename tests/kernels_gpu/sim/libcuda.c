/* The driver's calls: what a pointer is, and contexts. Only cuDevicePrimaryCtxRetain opens one. */
#include "kernels_gpu/sim/queue.h"

#include "kernels_gpu/libcuda.h"

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    *pctx = (CUcontext)thread_context;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    thread_context = (struct context *)ctx;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    bool exists = ordinal < machine_lock()->gpus && ordinal >= 0;
    machine_unlock();
    *device = ordinal;
    return exists ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    struct context *before = thread_context;
    call_begin_switching(__func__, dev);
    if (call_ok())
        *pctx = (CUcontext)thread_context;
    thread_context = before;
    return (CUresult)call_end();
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice dev)
{
    (void)dev;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext ctx, unsigned long long *ctxId)
{
    call_begin_anywhere(__func__);
    const struct context *context = ctx ? (struct context *)ctx : thread_context;
    require(context && context->id, cudaErrorDeviceUninitialized, "there is no context");
    if (context && call_ok())
        *ctxId = context->id;
    return (CUresult)call_end();
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    call_begin_anywhere(__func__);
    if (hStream == cudaStreamLegacy || hStream == cudaStreamPerThread)
        require(thread_context, cudaErrorDeviceUninitialized, "there is no context");
    synchronize(hStream);
    return (CUresult)call_end();
}

static unsigned attribute_of(CUpointer_attribute which, const void *address)
{
    enum allocation_kind kind;
    int device;
    if (!identify(address, &kind, &device))
        return 0;
    if (which == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        return kind == ALLOCATION_DEVICE || kind == ALLOCATION_MANAGED ? CU_MEMORYTYPE_DEVICE
                                                                       : CU_MEMORYTYPE_HOST;
    return which == CU_POINTER_ATTRIBUTE_IS_MANAGED ? kind == ALLOCATION_MANAGED : (unsigned)device;
}

/* libashlar asks this of every array, so it is not one of the counted calls. */
CUresult cuPointerGetAttributes(unsigned int numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    const struct machine *machine = machine_lock();
    CUresult result = !machine_is_usable()                 ? CUDA_ERROR_NOT_INITIALIZED
                      : machine->flaws & SIM_FAULTS_SPREAD ? (CUresult)machine->devices[0].fault
                                                           : CUDA_SUCCESS;
    for (unsigned i = 0; !result && i < numAttributes; i++)
        *(unsigned *)data[i] = attribute_of(attributes[i], (const void *)ptr);
    machine_unlock();
    return result;
}

const struct libcuda *libcuda(void)
{
#define ENTRY(name) name,
    static const struct libcuda calls = {LIBCUDA_CALLS(ENTRY)};
    return &calls;
}
