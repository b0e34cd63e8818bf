/* Pinned memory for the caller's arrays. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/errors.h"
#include "base/pthread_cancel.h"
#include "runtime/device/plugin.h"
#include "runtime/task.h"

enum { PAGE = 4096 };

/* It has the page before the array, which is not pinned. */
struct header {
    int device; /* the one that pinned it, or HOST */
};

/* Through the first sound GPU that the option allows, if there is one. False for lack of memory. */
static bool pin(struct header *header, int64_t bytes, int64_t option)
{
    for (uint64_t left = plugin_gpus_among(option); left; left &= left - 1) {
        const struct device_driver *driver = plugin_get()->driver;
        header->device = __builtin_ctzll(left);
        if (driver->pin(header->device, (char *)header + PAGE, bytes))
            return true;
        if (driver->lacked_memory())
            return false;
    }
    header->device = HOST;
    return true;
}

ashlar_status ashlar_pinned_allocate(ashlar_context *context, int64_t bytes, void **memory)
{
    DEFER_PTHREAD_CANCEL;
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
    if (!header || !pin(header, rounded, gpus)) {
        free(header);
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for %" PRId64 " pinned bytes",
                    bytes);
    }
    *memory = (char *)header + PAGE;
    return ASHLAR_SUCCESS;
}

void ashlar_pinned_free(void *memory)
{
    DEFER_PTHREAD_CANCEL;
    if (!memory)
        return;
    struct header *header = (struct header *)((char *)memory - PAGE);
    if (header->device != HOST && plugin_get()->driver) /* a forked child has none */
        plugin_get()->driver->unpin(header->device, memory);
    free(header);
}
