/* One timed factorization: on this machine, or predicted on the machine of a table. */
#ifndef ASHLAR_AUTOTUNE_TRIALS_TRIAL_H
#define ASHLAR_AUTOTUNE_TRIALS_TRIAL_H

#include "api/experiment.h"
#include "autotune/trials/watch.h"
#include "autotune/trials/workload.h"
#include "plan/options.h"

/* All that trials run on. */
struct rig {
    ashlar_context *context;
    struct options environment; /* what the ASHLAR_ variables ask for */
    int cores;
    uint64_t gpus;
    struct table *table; /* if not NULL, stands in for the profile */
    bool predicted;      /* and is the machine */
    struct workload workload;
    struct watch watch; /* once it has begun, a trial that it finds spoilt is run again */

    /* For the progress line, if `end` is not 0. */
    double start, end;
};

struct setting {
    struct options options;
    bool one_at_a_time;
    enum array_kind array; /* for a prediction */
    unsigned methods_off;
    bool tile_is_advice;
    bool untuned; /* without the rig's table; for a prediction, which needs it, this does nothing */
};

static inline bool has_integer_form(struct routine routine)
{
    return routine.kind == FACTOR_CHOLESKY && routine.precision == PRECISION_D;
}

/* The field for an option, named less ASHLAR_OPTION_. */
#define OPTION(setting, name) ((setting).options.value[ASHLAR_OPTION_##name])

struct trial {
    struct totals totals;
    int64_t threads, tile, host_width, narrow_width, integer_tasks;
    uint64_t gpus; /* those that took part */
};

/* With the cores and GPUs that the environment allows, or all those of the table. */
void rig_open(struct rig *rig);
void rig_open_predicted(struct rig *rig, struct table *machine);
void rig_close(struct rig *rig);

/* All the rig's cores and these GPUs. Everything else is automatic. */
struct setting plain_setting(const struct rig *rig, uint64_t gpus);

struct trial run_trial(struct rig *rig, struct routine routine, int64_t n, struct setting setting);

/* The wall clock, less the time lost to other programs. It stands still for predictions, which have
 * no deadlines. */
double rig_now(const struct rig *rig);

const char *gpu_name(const struct rig *rig, int device);
double gpu_memory(const struct rig *rig, int device);

/* The lowest `count` GPUs of a set. */
uint64_t first_gpus(uint64_t gpus, int count);

/* Sorts the values. `q` = 0.5 gives the median. */
double quantile(double *values, int count, double q);

#endif
