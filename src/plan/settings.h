/* All that a context says about how a call is to run. */
#ifndef ASHLAR_PLAN_SETTINGS_H
#define ASHLAR_PLAN_SETTINGS_H

#include "plan/options.h"
#include "plan/profile.h"
#include "runtime/progress.h"

struct experiment {
    const struct table *table; /* if not NULL, stands in for the profile; it outlasts the calls */

    /* Factorizations run on the table's machine, on the virtual clock, and never touch the matrix.
     * The table has their rates, and the thread count is set. */
    bool predicted;

    bool one_at_a_time; /* no two tasks overlap */

    enum array_kind array; /* where a prediction takes the matrix to be; a device's is GPU 0 */

    unsigned methods_off; /* the GPUs go without these */

    bool tile_is_advice; /* a tile that is set runs as it would from a profile */
};

struct settings {
    struct options options;
    struct progress progress;
    struct profile *profile;
    struct trace *trace; /* NULL for none */
    struct experiment experiment;
    bool is_drop_in; /* gels keeps to LAPACK's test of the rank */
    bool has_stream; /* one has been named */
    void *stream;
};

/* Whether they leave a small problem to the calling thread and the native kernels. */
static inline bool settings_allow_direct(const struct settings *settings)
{
    const int64_t *options = settings->options.value;
    return !settings->progress.callback && !settings->experiment.predicted &&
           options[ASHLAR_OPTION_TILE] == ASHLAR_AUTO && options[ASHLAR_OPTION_GPUS] <= 0 &&
           options_kernels(&settings->options) != ASHLAR_KERNELS_BLAS;
}

#endif
