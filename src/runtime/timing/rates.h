/* A machine as a table of rates: what the virtual clock runs on, and what a profile stores. Rates
 * are in flop/s or bytes/s, and times in seconds. */
#ifndef ASHLAR_RUNTIME_TIMING_RATES_H
#define ASHLAR_RUNTIME_TIMING_RATES_H

#include <math.h>
#include <string.h>

#include "runtime/task.h"

enum { CURVE_POINTS = 16, GPU_MODELS = 8, MODEL_NAME_BYTES = 256 };

/* One kind of kernel's rate against its task_size, by rising size. */
struct curve {
    int count;
    struct curve_point {
        double size, rate;
    } points[CURVE_POINTS];
};

/* One core while all are busy, or one GPU. */
struct processor {
    char name[MODEL_NAME_BYTES];
    struct curve curves[PRECISIONS][ARITHMETIC_KINDS];
    double copy_rate;                          /* a core's; 0 makes copies free */
    double upload_rate, download_rate, memory; /* a GPU's */
    double latency;                            /* from a GPU task's issue to its earliest start */

    /* If not 0, the GEQRT curve is that of cuSOLVER's panel at this height, and not of Ashlar's. */
    double householder_rows;
};

struct machine_rates {
    double task_seconds; /* the runtime's own time for each task */
    int cores, gpu_count, model_count;
    struct processor core, models[GPU_MODELS];
    int model_of[MAX_GPUS];
};

static inline const struct processor *gpu_rates(const struct machine_rates *machine, int device)
{
    return &machine->models[machine->model_of[device]];
}

/* An index into `models`, or -1. */
static inline int find_model(const struct machine_rates *machine, const char *name)
{
    for (int model = 0; model < machine->model_count; model++)
        if (strcmp(machine->models[model].name, name) == 0)
            return model;
    return -1;
}

/* A complex precision with no curve of its own takes the real one's. */
static inline const struct curve *curve_of(const struct processor *processor,
                                           enum precision precision, enum work work)
{
    if (processor->curves[precision][work].count == 0)
        precision = is_single(precision) ? PRECISION_S : PRECISION_D;
    return &processor->curves[precision][work];
}

/* Linear in log(size) between points, level after the last, and in proportion to the size before
 * the first. The curve is not empty. */
static inline double rate_at(const struct curve *curve, double size)
{
    const struct curve_point *p = curve->points, *last = p + curve->count - 1;
    if (size <= p->size)
        return p->rate * size / p->size;
    while (p < last && p[1].size < size)
        p++;
    if (p == last)
        return p->rate;
    return p->rate + (p[1].rate - p->rate) * log(size / p->size) / log(p[1].size / p->size);
}

static inline double top_rate(const struct curve *curve)
{
    double top = 0;
    for (int i = 0; i < curve->count; i++)
        top = fmax(top, curve->points[i].rate);
    return top;
}

/* The smallest size that comes within 3% of the top rate. The curve is not empty. */
static inline int64_t saturating_size(const struct curve *curve)
{
    const struct curve_point *p = curve->points;
    while (p->rate < 0.97 * top_rate(curve))
        p++;
    return (int64_t)p->size;
}

#endif
