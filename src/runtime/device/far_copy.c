#include "runtime/device/far_copy.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

enum { LINE = 64, AHEAD = 2048, LEAST_COLUMN = 1024 };

static void copy_past_the_cache(char *to, const char *from, int64_t bytes)
{
    int64_t done = min64(bytes, (int64_t)(-(uintptr_t)to % LINE));
    memcpy(to, from, done);
    for (; done + LINE <= bytes; done += LINE) {
        __builtin_prefetch(from + done + AHEAD, 0, 2);
        for (int64_t i = done; i < done + LINE; i += sizeof(__m128i))
            _mm_stream_si128((void *)(to + i), _mm_loadu_si128((const void *)(from + i)));
    }
    memcpy(to + done, from + done, bytes - done);
}
#endif

int64_t run_far_copy(const struct executor *x, const struct task *task)
{
#ifdef __SSE2__
    struct view to = task->operand[0], from = task->operand[1];
    int64_t bytes = element_bytes(to.precision);
    if (!from.adjoint && !to.adjoint && to.rows * bytes >= LEAST_COLUMN) {
        for (int64_t j = 0; j < to.cols; j++) {
            int64_t i = from.shape == SHAPE_LOWER ? min64(j, to.rows) : 0;
            copy_past_the_cache(to.data + (i + j * to.ld) * bytes,
                                from.data + (i + j * from.ld) * bytes, (to.rows - i) * bytes);
        }
        _mm_sfence();
        return 0;
    }
#endif
    return run_copy(x, task);
}
