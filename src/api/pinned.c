/* Pinned memory for the caller's arrays. */
#include <inttypes.h>
#include <stdlib.h>

#include "api/errors.h"
#include "runtime/plugin.h"
#include "runtime/task.h"

enum { PAGE = 4096 };

/* It has the page before the array, which is not pinned. */
struct header {
    int device; /* the one that pinned it, or HOST */
};

/* The first that the option allows, or HOST. */
static int device_to_pin_with(int64_t option)
{
    uint64_t visible =
        option && plugin_may_find_gpus() ? (UINT64_C(1) << plugin_get()->count) - 1 : 0;
    return visible & option ? __builtin_ctzll(visible & option) : HOST;
}

ashlar_status ashlar_pinned_allocate(ashlar_context *context, int64_t bytes, void **memory)
{
    if (!memory)
        return fail(ASHLAR_ERROR_ARGUMENT, "memory is NULL");
    *memory = NULL;
    if (bytes < 0 || bytes > INT64_MAX / 2)
        return fail(ASHLAR_ERROR_ARGUMENT, "bytes is %" PRId64 ", which is no size", bytes);
    int64_t gpus;
    ashlar_status status = ashlar_get_option(context, ASHLAR_OPTION_GPUS, &gpus);
    if (status)
        return status;

    int64_t rounded = round_up(max64(bytes, 1), PAGE);
    struct header *header = aligned_alloc(PAGE, PAGE + rounded);
    if (!header)
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for %" PRId64 " bytes", bytes);
    header->device = device_to_pin_with(gpus);
    const struct device_driver *driver = header->device == HOST ? NULL : plugin_get()->driver;
    if (driver && !driver->pin(header->device, (char *)header + PAGE, rounded)) {
        free(header);
        return fail(driver->lacked_memory() ? ASHLAR_ERROR_OUT_OF_MEMORY : ASHLAR_ERROR_DEVICE,
                    "%" PRId64 " bytes could not be pinned: %s", bytes, driver->why());
    }
    *memory = (char *)header + PAGE;
    return ASHLAR_SUCCESS;
}

void ashlar_pinned_free(void *memory)
{
    if (!memory)
        return;
    struct header *header = (struct header *)((char *)memory - PAGE);
    if (header->device != HOST && plugin_get()->driver) /* a forked child has none */
        plugin_get()->driver->unpin(header->device, memory);
    free(header);
}
