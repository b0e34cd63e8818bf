#include "api/residence.h"

#include "api/call.h"

static void fail_in_driver(struct call *call, int device)
{
    const struct device_driver *driver = plugin_get()->driver;
    if (device == CURRENT_DEVICE) {
        call_fail(call, ASHLAR_ERROR_DEVICE, "%s", driver->why());
        return;
    }
    faults_add(&call->faults, device, driver->why());
    call->status = ASHLAR_SUCCESS; /* so that this outranks a numerical failure */
    call_fail(call, ASHLAR_ERROR_DEVICE, "%s", call->faults.cause);
}

void residence_check(struct call *call, const char *name, struct view array)
{
    if (!call->settings.has_stream || view_is_empty(array) || !plugin_get()->driver)
        return;
    const struct device_driver *driver = plugin_get()->driver;
    struct residence *residence = &call->residence;
    struct location where;
    if (!driver->locate(array.data, &where)) {
        fail_in_driver(call, CURRENT_DEVICE);
        return;
    }
    int device = where.kind >= ARRAY_DEVICE ? where.device : CURRENT_DEVICE;
    if (device != CURRENT_DEVICE && residence->count > 0 && device != residence->device) {
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "%s is on GPU %d, but another array is on GPU %d",
                  name, device, residence->device);
    } else if (!driver->await(device, call->settings.stream) && where.kind != ARRAY_PAGEABLE) {
        fail_in_driver(call, device); /* a copy to pageable memory is over when its call returns */
    } else if (device != CURRENT_DEVICE) {
        residence->device = device;
        residence->arrays[residence->count++].array = array;
    }
}

/* An index into the arrays, or -1. */
static int find_array(const struct call *call, struct view v)
{
    int i = call->residence.count - 1;
    while (i >= 0 && call->residence.arrays[i].array.data != v.data)
        i--;
    return i;
}

bool is_on_device(const struct call *call, struct view v)
{
    return find_array(call, v) >= 0;
}

/* CUDA refuses to copy a range that is only partly pinned. */
enum array_kind residence_kind(struct call *call, struct view v)
{
    if (call->settings.experiment.predicted)
        return call->settings.experiment.array;
    if (is_on_device(call, v))
        return ARRAY_DEVICE;
    const struct device_driver *driver = plugin_get()->driver;
    struct location first, last;
    if (!driver->locate(v.data, &first))
        return ARRAY_PAGEABLE;
    if (first.kind == ARRAY_DEVICE)
        call_fail(call, ASHLAR_ERROR_ARGUMENT,
                  "an array is in device memory, but ashlar_set_stream has named no stream");
    const char *end = view_block(v, v.rows - 1, v.cols - 1, 1, 1).data + element_bytes(v.precision);
    return first.kind == ARRAY_PINNED && driver->locate(end - 1, &last) && last.kind == ARRAY_PINNED
               ? ARRAY_PINNED
               : ARRAY_PAGEABLE;
}

static bool copy(struct call *call, struct view from, struct view to, bool up)
{
    int device = call->residence.device;
    bool copied = plugin_get()->driver->copy_now(device, from, to, up);
    if (!copied)
        fail_in_driver(call, device);
    return copied;
}

struct view on_host(struct call *call, struct view array)
{
    int i = find_array(call, array);
    struct view stored = view_shaped(view_stored(array), SHAPE_FULL), host = array;
    if (i >= 0 && !call->status) {
        struct memory *mirror = &call->residence.arrays[i].mirror;
        if (memory_reserve(mirror, scratch_view_bytes(array.precision, stored.rows, stored.cols))) {
            host.data = mirror->data;
            host.ld = stored.rows > 1 ? padded_ld(array.precision, stored.rows) : 1;
            copy(call, stored, view_shaped(view_stored(host), SHAPE_FULL), false);
        } else {
            call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a copy on the host");
        }
    }
    if (call->status)
        host.rows = host.cols = 0;
    return host;
}

struct view diagonal_on_host(struct call *call, struct view array)
{
    return on_host(
        call, view_of(array.precision, array.data, 1, min64(array.rows, array.cols), array.ld + 1));
}

/* A triangle goes column by column, so that the other is not written. */
static void copy_up(struct call *call, struct view from, struct view to)
{
    if (from.shape == SHAPE_FULL) {
        copy(call, from, to, true);
        return;
    }
    for (int64_t j = 0; j < from.cols; j++) {
        struct range rows = from.shape == SHAPE_LOWER ? range(j, from.rows) : range(0, j + 1);
        if (!copy(call, view_block(from, rows.begin, j, length(rows), 1),
                  view_block(to, rows.begin, j, length(rows), 1), true))
            return;
    }
}

void write_back(struct call *call, struct view host)
{
    bool has_results = call->status == ASHLAR_SUCCESS ||
                       call->status == ASHLAR_ERROR_NOT_POSITIVE_DEFINITE ||
                       call->status == ASHLAR_ERROR_RANK_DEFICIENT;
    for (int i = 0; has_results && i < call->residence.count; i++) {
        const struct device_array *resident = &call->residence.arrays[i];
        if (resident->mirror.data && resident->mirror.data == host.data)
            copy_up(call, view_stored(host), view_stored(resident->array));
    }
}

void residence_end(struct call *call)
{
    for (int i = 0; i < call->residence.count; i++)
        memory_free(&call->residence.arrays[i].mirror);
}
