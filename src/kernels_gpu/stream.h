/* A CUDA stream with its events and library handles. A stream_ function without a comment is the
 * member of struct device_driver so named. */
#ifndef ASHLAR_KERNELS_GPU_STREAM_H
#define ASHLAR_KERNELS_GPU_STREAM_H

#include "kernels_gpu/device.h"

struct stream {
    int device;
    int max_pitch; /* of a two-dimensional copy, in bytes */
    cudaStream_t queue;
    cudaEvent_t events[STREAM_EVENTS];
    struct blas *blas;     /* NULL in a stream that only copies */
    struct solver *solver; /* NULL except in a solver stream */
    struct failure failure;
};

struct stream *stream_open(int device, enum stream_role role);
void stream_close(struct stream *stream);
void stream_attach(struct stream *stream);
void stream_upload(struct stream *stream, struct view from, struct view to);
void stream_download(struct stream *stream, struct view from, struct view to);
bool stream_record(struct stream *stream, int event);
void stream_wait(struct stream *stream, struct stream *other, int event);
enum event_state stream_poll(struct stream *stream, int event);
void stream_drain(struct stream *stream);
const char *stream_failure(struct stream *stream);

/* Enqueues a copy of contiguous bytes, unless the stream has failed. */
void stream_copy_bytes(struct stream *stream, const void *from, void *to, int64_t bytes,
                       enum cudaMemcpyKind direction);

#endif
