#include "kernels_gpu/stream.h"

#include "kernels_gpu/blas.h"
#include "kernels_gpu/solver.h"

#include <stdlib.h>

bool stream_learn_pitch(struct stream *stream)
{
    return CUDA_OK(&stream->failure, cudaDeviceGetAttribute, &stream->max_pitch,
                   cudaDevAttrMaxPitch, stream->device);
}

static bool open_queue(struct stream *stream, bool urgent)
{
    struct failure *failure = &stream->failure;
    int low, high;
    return stream_learn_pitch(stream) &&
           CUDA_OK(failure, cudaDeviceGetStreamPriorityRange, &low, &high) &&
           CUDA_OK(failure, cudaStreamCreateWithPriority, &stream->queue, cudaStreamNonBlocking,
                   urgent ? high : low);
}

static bool open_events(struct stream *stream)
{
    for (int e = 0; e < STREAM_EVENTS; e++)
        if (!CUDA_OK(&stream->failure, cudaEventCreateWithFlags, &stream->events[e],
                     cudaEventDisableTiming))
            return false;
    return true;
}

static bool open_parts(struct stream *stream, enum stream_role role)
{
    if (!stream_failure(stream))
        stream->context = context_id(&stream->failure);
    return !stream_failure(stream) && open_queue(stream, role != STREAM_UPDATE) &&
           open_events(stream) && blas_open(stream) &&
           (role != STREAM_SOLVER || solver_open(stream));
}

struct stream *stream_open(int device, enum stream_role role)
{
    struct stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        struct failure failure = {0};
        fail_for_memory(&failure, "calloc");
        conclude(&failure);
        return NULL;
    }
    stream->device = device;
    struct visit visit = visit_begin(&stream->failure, device);
    bool opened = open_parts(stream, role);
    visit_end(visit);
    if (opened)
        return stream;
    conclude(&stream->failure);
    stream_close(stream);
    return NULL;
}

/* A device that cannot answer has failed, and its memory is still there to be freed. */
bool stream_has_lapsed(struct stream *stream)
{
    struct failure failure = {0};
    struct visit visit = visit_begin(&failure, stream->device);
    bool differs = !failure_text(&failure) && context_id(&failure) != stream->context;
    visit_end(visit);
    return differs && !failure_text(&failure);
}

static void close_parts(struct stream *stream)
{
    struct failure *failure = &stream->failure;
    struct visit visit = visit_begin(failure, stream->device);
    stream_drain(stream);
    solver_close(stream, false);
    blas_close(stream, false);
    for (int e = 0; e < STREAM_EVENTS && stream->events[e]; e++)
        CUDA_OK(failure, cudaEventDestroy, stream->events[e]);
    CUDA_OK(failure, cudaStreamDestroy, stream->queue);
    visit_end(visit);
}

/* After a reset its handles may name objects that the program has made since. */
void stream_close(struct stream *stream)
{
    if (stream && stream->queue && stream_has_lapsed(stream)) {
        solver_close(stream, true);
        blas_close(stream, true);
    } else if (stream && stream->queue) {
        close_parts(stream);
    }
    free(stream);
}

void *stream_attach(struct stream *stream)
{
    return visit_begin(&stream->failure, stream->device).previous;
}

void stream_detach(void *context)
{
    visit_end((struct visit){context});
}

void stream_copy_bytes(struct stream *stream, const void *from, void *to, int64_t bytes,
                       enum cudaMemcpyKind direction)
{
    if (stream_failure(stream))
        return;
    if (stream->queue)
        CUDA_OK(&stream->failure, cudaMemcpyAsync, to, from, bytes, direction, stream->queue);
    else
        CUDA_OK(&stream->failure, cudaMemcpy, to, from, bytes, direction);
}

void stream_copy(struct stream *stream, struct view from, struct view to,
                 enum cudaMemcpyKind direction)
{
    if (stream_failure(stream) || view_is_empty(from))
        return;
    int64_t bytes = element_bytes(from.precision);
    int64_t width = from.rows * bytes, from_pitch = from.ld * bytes, to_pitch = to.ld * bytes;
    if (from.cols == 1 || (from_pitch == width && to_pitch == width)) {
        stream_copy_bytes(stream, from.data, to.data, width * from.cols, direction);
    } else if (max64(from_pitch, to_pitch) > stream->max_pitch) {
        for (int64_t j = 0; j < from.cols; j++)
            stream_copy_bytes(stream, from.data + j * from_pitch, to.data + j * to_pitch, width,
                              direction);
    } else if (stream->queue) {
        CUDA_OK(&stream->failure, cudaMemcpy2DAsync, to.data, to_pitch, from.data, from_pitch,
                width, from.cols, direction, stream->queue);
    } else {
        CUDA_OK(&stream->failure, cudaMemcpy2D, to.data, to_pitch, from.data, from_pitch, width,
                from.cols, direction);
    }
}

void stream_upload(struct stream *stream, struct view from, struct view to)
{
    stream_copy(stream, from, to, cudaMemcpyHostToDevice);
}

void stream_download(struct stream *stream, struct view from, struct view to)
{
    stream_copy(stream, from, to, cudaMemcpyDeviceToHost);
}

void stream_copy_from_peer(struct stream *stream, struct view from, struct view to)
{
    stream_copy(stream, from, to, cudaMemcpyDeviceToDevice);
}

bool stream_record(struct stream *stream, int event)
{
    return !stream_failure(stream) &&
           CUDA_OK(&stream->failure, cudaEventRecord, stream->events[event], stream->queue);
}

void stream_wait(struct stream *stream, struct stream *other, int event)
{
    /* A stream that has failed may have skipped the record, and then the wait would hold nothing.
     */
    const char *inherited = stream_failure(other);
    if (inherited)
        fail(&stream->failure, "an awaited stream", inherited);
    if (!stream_failure(stream))
        CUDA_OK(&stream->failure, cudaStreamWaitEvent, stream->queue, other->events[event],
                cudaEventWaitDefault);
}

enum event_state stream_poll(struct stream *stream, int event)
{
    if (stream_failure(stream))
        return EVENT_FAILED;
    cudaError_t status = cudaEventQuery(stream->events[event]);
    if (status == cudaErrorNotReady) {
        (void)cudaGetLastError();
        return EVENT_PENDING;
    }
    return cuda_ok(&stream->failure, "cudaEventQuery", status) ? EVENT_FIRED : EVENT_FAILED;
}

void stream_drain(struct stream *stream)
{
    CUDA_OK(&stream->failure, cudaStreamSynchronize, stream->queue);
}

const char *stream_failure(struct stream *stream)
{
    return failure_text(&stream->failure);
}

bool stream_may_write(struct stream *stream, const char *call, struct view output)
{
    return output.adjoint ? fail(&stream->failure, call, "the output is an adjoint")
                          : !stream_failure(stream);
}
