/* What the library says about itself and the machine. */
#include <inttypes.h>

#include "api/experiment.h"
#include "base/errors.h"
#include "base/pthread_cancel.h"
#include "kernels_cpu/kernel_sets.h"
#include "kernels_cpu/lapack_library.h"
#include "runtime/device/plugin.h"

#define TEXT_(number) #number
#define TEXT(number) TEXT_(number)

const char *ashlar_version(void)
{
    return TEXT(ASHLAR_VERSION_MAJOR) "." TEXT(ASHLAR_VERSION_MINOR) "." TEXT(ASHLAR_VERSION_PATCH);
}

const char *ashlar_kernels_name(ashlar_kernels kernels)
{
    return (unsigned)kernels < KERNEL_SETS ? kernel_sets[kernels].name : NULL;
}

ashlar_status ashlar_blas_describe(const char **description)
{
    const char *cause = lapack_prepare();
    if (description)
        *description = cause ? cause : ashlar_private_lapack()->description;
    return cause ? fail(ASHLAR_ERROR_BLAS, "%s", cause) : ASHLAR_SUCCESS;
}

ashlar_status ashlar_gpu_count(int64_t *count)
{
    if (!count)
        return fail(ASHLAR_ERROR_ARGUMENT, "count is NULL");
    const struct plugin *plugin = plugin_get();
    *count = plugin->count;
    return plugin->count ? ASHLAR_SUCCESS : fail(ASHLAR_ERROR_DEVICE, "%s", plugin->why);
}

ashlar_status ashlar_gpu_describe(int64_t gpu, const char **name, int64_t *memory_bytes)
{
    const struct plugin *plugin = plugin_get();
    if (gpu < 0 || gpu >= plugin->count)
        return fail(ASHLAR_ERROR_ARGUMENT, "gpu is %" PRId64 ", but %d are visible", gpu,
                    plugin->count);
    if (name)
        *name = plugin->devices[gpu].name;
    if (memory_bytes)
        *memory_bytes = plugin->devices[gpu].memory_bytes;
    return ASHLAR_SUCCESS;
}

const struct proof *ashlar_private_gpu_proof(int gpu)
{
    DEFER_PTHREAD_CANCEL;
    const struct proof *proof = plugin_proof(gpu);
    if (!proof)
        fail(ASHLAR_ERROR_DEVICE, "%s", plugin_get()->driver->why());
    return proof;
}
