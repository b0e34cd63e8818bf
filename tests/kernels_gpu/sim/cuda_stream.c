/* The CUDA runtime's streams and events. To enqueue work on stream 0 breaks a rule. */
#include "kernels_gpu/sim/queue.h"

enum { LOW_PRIORITY = 0, HIGH_PRIORITY = -5 };

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    call_begin(__func__);
    *leastPriority = LOW_PRIORITY;
    *greatestPriority = HIGH_PRIORITY;
    return call_end();
}

/* The priority has no effect, since a right result may not depend on it. */
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned int flags, int priority)
{
    call_begin(__func__);
    require(flags == cudaStreamNonBlocking, cudaErrorInvalidValue, "the stream would block");
    require(priority >= HIGH_PRIORITY && priority <= LOW_PRIORITY, cudaErrorInvalidValue,
            "priority %d is out of range", priority);
    struct handle *stream = handle_open(HANDLE_STREAM);
    if (stream)
        stream->urgent = priority < LOW_PRIORITY;
    *pStream = (cudaStream_t)stream;
    return call_end();
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    call_begin(__func__);
    handle_close(HANDLE_STREAM, stream);
    return call_end();
}

/* Only blocking copies use a default stream, and they leave it idle. */
void synchronize(cudaStream_t stream)
{
    bool is_default = stream == cudaStreamLegacy || stream == cudaStreamPerThread;
    struct handle *queue = is_default ? NULL : handle_anywhere(HANDLE_STREAM, stream);
    struct device *device = machine_device(queue ? queue->device : call_device());
    device->counts.synchronizations++;
    queue_finish(queue_end(queue));
    call_refuse(device->fault);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    call_begin(__func__);
    synchronize(stream);
    return call_end();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags)
{
    call_begin(__func__);
    require(flags == cudaEventDisableTiming, cudaErrorNotSupported, "timing is not simulated");
    *event = handle_open(HANDLE_EVENT);
    return call_end();
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    call_begin(__func__);
    handle_close(HANDLE_EVENT, event);
    return call_end();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    call_begin(__func__);
    struct handle *queue = handle_of(HANDLE_STREAM, stream);
    struct handle *record = handle_of(HANDLE_EVENT, event);
    if (call_ok())
        record->mark = queue_end(queue);
    return call_end();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags)
{
    call_begin(__func__);
    const struct handle *record = handle_of(HANDLE_EVENT, event);
    require(flags == cudaEventWaitDefault, cudaErrorNotSupported, "graphs are not simulated");
    if (call_ok())
        queue_add(stream, &(struct operation){.after = record->mark});
    return call_end();
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    call_begin(__func__);
    const struct handle *record = handle_of(HANDLE_EVENT, event);
    if (call_ok() && !queue_advance(record->mark))
        call_refuse(cudaErrorNotReady);
    return call_end();
}
