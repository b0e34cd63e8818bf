/* A CUDA stream with its events and library handles. A stream_ function without a comment is the
 * member of struct device_driver so named. */
#ifndef ASHLAR_KERNELS_GPU_STREAM_H
#define ASHLAR_KERNELS_GPU_STREAM_H

#include "kernels_gpu/device.h"

struct stream {
    int device;
    unsigned long long context; /* its context_id */
    int max_pitch;              /* of a two-dimensional copy, in bytes */
    cudaStream_t queue;
    cudaEvent_t events[STREAM_EVENTS];
    struct blas *blas;
    struct solver *solver; /* NULL except in a solver stream */
    struct failure failure;
};

struct stream *stream_open(int device, enum stream_role role);
void stream_close(struct stream *stream);
bool stream_has_lapsed(struct stream *stream);
void *stream_attach(struct stream *stream);
void stream_detach(void *context);
void stream_upload(struct stream *stream, struct view from, struct view to);
void stream_download(struct stream *stream, struct view from, struct view to);
void stream_copy_from_peer(struct stream *stream, struct view from, struct view to);
bool stream_record(struct stream *stream, int event);
void stream_wait(struct stream *stream, struct stream *other, int event);
enum event_state stream_poll(struct stream *stream, int event);
void stream_drain(struct stream *stream);
const char *stream_failure(struct stream *stream);

/* Whether work that writes `output` may be enqueued. */
bool stream_may_write(struct stream *stream, const char *call, struct view output);

/* Sets `max_pitch`. */
bool stream_learn_pitch(struct stream *stream);

/* Each enqueues a copy, unless the stream has failed. With no `queue`, it is a blocking call on the
 * default stream. */
void stream_copy(struct stream *stream, struct view from, struct view to,
                 enum cudaMemcpyKind direction);
void stream_copy_bytes(struct stream *stream, const void *from, void *to, int64_t bytes,
                       enum cudaMemcpyKind direction);

#endif
