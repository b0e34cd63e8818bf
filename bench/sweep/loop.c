/* The timed loop of sweep.py, which would otherwise measure Python. */
#include <math.h>
#include <string.h>
#include <time.h>

/* Every argument of a Fortran routine is a pointer, or a hidden length that fits in one. */
enum { ARGUMENTS = 16, LEAST_SAMPLES = 4 };

typedef void fortran_routine(void *, void *, void *, void *, void *, void *, void *, void *, void *,
                             void *, void *, void *, void *, void *, void *, void *);

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* The least time of a call. A sample restores `written` from `inputs`, and then times one call with
 * each list of arguments. */
__attribute__((visibility("default"))) double time_calls(fortran_routine *routine,
                                                         void *(*lists)[ARGUMENTS], int count,
                                                         void *written, const void *inputs,
                                                         size_t bytes, double seconds)
{
    double least = INFINITY, end = now() + seconds;
    for (int sample = 0; sample < LEAST_SAMPLES || now() < end; sample++) {
        memcpy(written, inputs, bytes);
        double start = now();
        for (int i = 0; i < count; i++) {
            void **v = lists[i];
            routine(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11], v[12],
                    v[13], v[14], v[15]);
        }
        least = fmin(least, now() - start);
    }
    return least / count;
}
