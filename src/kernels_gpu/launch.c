#include "kernels_gpu/launch.h"

enum { WARP = 32 };

struct grid thread_each(int64_t count)
{
    return (struct grid){ceil_div(count, WARP), WARP, 1};
}

struct grid segments(struct view v)
{
    return (struct grid){ceil_div(v.rows, SEGMENT_ROWS) * v.cols,
                         (unsigned)min64(round_up(v.rows, WARP), SEGMENT_THREADS), 1};
}

void launch(struct stream *stream, const struct own_kernel *kernel, struct grid grid,
            void *arguments)
{
    if (!kernel)
        fail(&stream->failure, "a kernel", "the plug-in was built without nvcc");
    else if (grid.blocks > 0 && !stream_failure(stream))
        cuda_ok(&stream->failure, kernel->call,
                cudaLaunchKernel(kernel->entry, (dim3){(unsigned)grid.blocks, 1, 1},
                                 (dim3){grid.threads, grid.lanes, 1}, &arguments, 0,
                                 stream->queue));
}
