/* A plug-in that passes everything on to the simulated one, but can be told to drop its waits. */
#include "base/primitives/device_driver.h"

#include <dlfcn.h>

#pragma GCC visibility push(default)
struct device_driver ashlar_device_driver;
bool drops_waits; /* to be changed only between calls */
#pragma GCC visibility pop

static const struct device_driver *simulated;

static void wait_or_forget(struct stream *stream, struct stream *other, int event)
{
    if (!drops_waits)
        simulated->wait(stream, other, event);
}

__attribute__((constructor)) static void wrap_the_simulator(void)
{
    void *simulator = dlopen(SIMULATOR, RTLD_NOW | RTLD_LOCAL);
    simulated = simulator ? dlsym(simulator, DEVICE_DRIVER_SYMBOL) : NULL;
    if (simulated) {
        ashlar_device_driver = *simulated;
        ashlar_device_driver.wait = wait_or_forget;
    }
}
