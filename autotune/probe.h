/* Measures a machine's rates from the task times of real factorizations: each is the best of
 * several runs. A function takes about the seconds that it is given. */
#ifndef ASHLAR_AUTOTUNE_PROBE_H
#define ASHLAR_AUTOTUNE_PROBE_H

#include "autotune/trials/trial.h"

/* The sizes among which B is sought; the last is followed by 0. */
extern const int64_t gpu_tiles[];

/* The runtime's own time for each task. */
double probe_task_seconds(struct rig *rig);

/* One core's rates for the routines' kernels while `threads` are busy, and its copy rate. */
void probe_cores(struct rig *rig, const struct routines *routines, int threads, double seconds,
                 struct processor *core);

/* The rates of the routine's kernels, each running alone, and the GPU's link and latency. The
 * curves stay empty if the GPU cannot be used. */
void probe_gpu(struct rig *rig, struct routine routine, int device, double seconds,
               struct processor *gpu);

#endif
