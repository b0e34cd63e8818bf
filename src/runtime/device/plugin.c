#include "runtime/device/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/process.h"

#define PLUGIN_FILE "libashlar_cuda.so"

static struct plugin plugin;
static atomic_bool started;
static atomic_uint started_in;

const char *named_plugin(void)
{
    const char *path = secure_getenv("ASHLAR_CUDA_PLUGIN");
    return path && *path ? path : NULL;
}

/* Beside the object that holds this code. With a static libashlar that is the program, and then the
 * loader's search path comes next. */
static void *open_default(void)
{
    Dl_info self;
    char path[PATH_MAX];
    const char *slash = dladdr(&plugin, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (slash) {
        snprintf(path, sizeof path, "%.*s/" PLUGIN_FILE, (int)(slash - self.dli_fname),
                 self.dli_fname);
        if (access(path, F_OK) == 0)
            return dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    return dlopen(PLUGIN_FILE, RTLD_NOW | RTLD_LOCAL);
}

/* Returns NULL, or the cause of failure. */
static const char *find_driver(const char *path)
{
    void *handle = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : open_default();
    const struct device_driver *driver = handle ? dlsym(handle, DEVICE_DRIVER_SYMBOL) : NULL;
    if (!driver)
        return dlerror();
    if (driver->abi != DEVICE_DRIVER_ABI)
        return "it belongs to another release of Ashlar";
    plugin.driver = driver;
    return NULL;
}

static void load(void)
{
    started_in = process_generation();
    started = true;
    const char *cause = find_driver(named_plugin());
    if (!plugin.driver) {
        snprintf(plugin.why, sizeof plugin.why, "%s did not load: %s",
                 named_plugin() ? "ASHLAR_CUDA_PLUGIN" : "the CUDA plug-in", cause);
        return;
    }
    int count = (int)min64(plugin.driver->count(), MAX_GPUS);
    while (plugin.count < count &&
           plugin.driver->describe(plugin.count, &plugin.devices[plugin.count]))
        plugin.count++;
    if (plugin.count == 0)
        snprintf(plugin.why, sizeof plugin.why, "%s", plugin.driver->why());
}

const struct plugin *plugin_get(void)
{
    static const struct plugin forked = {.why = "CUDA had started before this process was forked"};
    static struct once once = {.function = load};
    if (started && started_in != process_generation())
        return &forked;
    process_once(&once);
    return &plugin;
}

const struct proof *plugin_proof(int device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct proof proofs[MAX_GPUS];
    static bool known[MAX_GPUS];
    pthread_mutex_lock(&lock);
    bool proved = known[device] = known[device] || plugin.driver->prove(device, &proofs[device]);
    pthread_mutex_unlock(&lock);
    return proved ? &proofs[device] : NULL;
}

static bool has_driver;

static void look_for_driver(void)
{
    has_driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) != NULL;
}

bool plugin_may_find_gpus(void)
{
    static struct once once = {.function = look_for_driver};
    if (named_plugin())
        return true;
    process_once(&once);
    return has_driver;
}
