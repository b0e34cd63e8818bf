/* The GPU plug-in: loaded on first need, once for the process. */
#ifndef ASHLAR_RUNTIME_PLUGIN_H
#define ASHLAR_RUNTIME_PLUGIN_H

#include "runtime/device_driver.h"

enum { MAX_GPUS = 63 };

struct plugin {
    const struct device_driver *driver;
    int count;     /* GPUs that this process can use */
    char why[512]; /* the reason, if there are none */
    struct device_info devices[MAX_GPUS];
};

/* In a child forked after CUDA had started, there are no GPUs. */
const struct plugin *plugin_get(void);

/* False where there is plainly no NVIDIA driver. That is much cheaper to find out than loading the
 * plug-in, which maps about 1 GB of libraries. */
bool plugin_may_find_gpus(void);

#endif
