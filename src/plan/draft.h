/* A plan in the making, and the rough estimates that its stages share. */
#ifndef ASHLAR_PLAN_DRAFT_H
#define ASHLAR_PLAN_DRAFT_H

#include "kernels_cpu/kernel_sets.h"
#include "plan/plan.h"
#include "runtime/device/plugin.h"

struct draft {
    const struct settings *settings;
    const struct problem *problem;
    double flops;
    bool is_small; /* one thread does it sooner than several */
    int threads;   /* all that the call may use; not known for a small problem with no GPU */

    /* The user's at first. Each stage may fill in what is still automatic. */
    struct options options;
    uint64_t gpus;
    struct hardware hardware;
    double host_share; /* of the work beside GPUs, or negative until it is known */
};

static inline void suggest(struct draft *draft, ashlar_option option, int64_t value)
{
    if (draft->options.value[option] == ASHLAR_AUTO)
        draft->options.value[option] = value;
}

static inline bool is_left_to_us(const struct draft *draft, ashlar_option option)
{
    return draft->settings->options.value[option] == ASHLAR_AUTO;
}

/* The machine of a prediction, or NULL. */
static inline const struct machine_rates *modelled(const struct draft *draft)
{
    const struct experiment *experiment = &draft->settings->experiment;
    return experiment->predicted ? &experiment->table->rates : NULL;
}

/* Each GPU takes a thread. */
static inline int computing_threads(int threads, uint64_t gpus)
{
    return (int)max64(1, threads - count_gpus(gpus));
}

/* In flop/s, from the kernel set alone. */
static inline double rough_host_rate(const struct draft *draft, int threads)
{
    return kernel_sets[options_kernels(&draft->options)].core_rate * threads *
           (is_single(draft->problem->a.precision) ? 2 : 1);
}

/* A smaller share for the host would not repay the round trips on the critical path. */
static inline double worthwhile_share(double share)
{
    return share < 0.05 ? 0 : share;
}

#endif
