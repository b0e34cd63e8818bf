/* Enqueues the plug-in's own kernels. */
#ifndef ASHLAR_KERNELS_GPU_LAUNCH_H
#define ASHLAR_KERNELS_GPU_LAUNCH_H

#include "kernels_gpu/own/kernels.h"
#include "kernels_gpu/stream.h"

struct grid {
    int64_t blocks;
    unsigned threads, lanes; /* a block's two dimensions */
};

/* One thread for each of `count` things. */
struct grid thread_each(int64_t count);

/* One block for each segment of a column. */
struct grid segments(struct view v);

/* `kernel` is NULL in a build that has none, and the stream then fails. */
void launch(struct stream *stream, const struct own_kernel *kernel, struct grid grid,
            void *arguments);

#define LAUNCH(stream, name, grid, ...) \
    launch(stream, &own_##name, grid, &(struct name##_arguments){__VA_ARGS__})

#endif
