/* The GPU plug-in: loaded on first need, once for the process. */
#ifndef ASHLAR_RUNTIME_DEVICE_PLUGIN_H
#define ASHLAR_RUNTIME_DEVICE_PLUGIN_H

#include "base/primitives/device_driver.h"

struct plugin {
    const struct device_driver *driver;
    int count;     /* GPUs that this process can use */
    char why[512]; /* the reason, if there are none */
    struct device_info devices[MAX_GPUS];
};

/* In a child forked after CUDA had started, there are no GPUs. */
const struct plugin *plugin_get(void);

/* Tries the device's arithmetic, the first time that it is asked. NULL if that could not be done,
 * and then the driver has the cause. */
const struct proof *plugin_proof(int device);

/* ASHLAR_CUDA_PLUGIN, or NULL. */
const char *named_plugin(void);

/* False where there is plainly no NVIDIA driver. That is much cheaper to find out than loading the
 * plug-in, which maps about 1 GB of libraries. */
bool plugin_may_find_gpus(void);

/* Those of a set that there are. It starts CUDA only if there may be any. */
static inline uint64_t plugin_gpus_among(uint64_t gpus)
{
    return gpus && plugin_may_find_gpus() ? gpus & all_gpus(plugin_get()->count) : 0;
}

#endif
