#include "api/residence.h"

#include "api/call.h"
#include "runtime/device/pointers.h"
#include "runtime/device/site.h"

void fail_on_device(struct call *call, int device, const char *cause)
{
    if (device == CURRENT_DEVICE) {
        call_fail(call, ASHLAR_ERROR_DEVICE, "%s", cause);
        return;
    }
    faults_add(&call->faults, device, cause);
    call->status = ASHLAR_SUCCESS; /* so that this outranks a numerical failure */
    call_fail(call, ASHLAR_ERROR_DEVICE, "%s", call->faults.cause);
}

static void fail_in_driver(struct call *call, int device)
{
    fail_on_device(call, device, plugin_get()->driver->why());
}

void residence_begin(struct call *call)
{
    call->residence.may_be_cuda = call->settings.has_stream || cuda_is_loaded();
}

static uint64_t allowed_gpus(const struct call *call)
{
    return call->settings.options.value[ASHLAR_OPTION_GPUS] & all_gpus(plugin_get()->count);
}

/* Managed memory goes to the GPU that has the call's other arrays, or to the thread's current one,
 * or to the first that may be used. With none of those, or no named stream, it is host memory. */
static int device_for_managed(const struct call *call)
{
    uint64_t allowed = allowed_gpus(call);
    if (!call->settings.has_stream || !allowed)
        return CURRENT_DEVICE;
    if (call->residence.count > 0)
        return call->residence.device;
    int current = plugin_get()->driver->current();
    return current != CURRENT_DEVICE && allowed >> current & 1 ? current : __builtin_ctzll(allowed);
}

/* A default stream is one for each device. A thread with no context of its own takes that of the
 * device through which the array was made. A copy to pageable memory is over when its call returns,
 * so there a failure loses nothing. */
static void await_writers(struct call *call, struct location where, int user)
{
    const struct device_driver *driver = plugin_get()->driver;
    int device = where.kind == ARRAY_DEVICE ? where.device : CURRENT_DEVICE;
    if (where.kind != ARRAY_PAGEABLE && driver->current() == CURRENT_DEVICE)
        device = where.device;
    if (!driver->await(device, call->settings.stream) && where.kind != ARRAY_PAGEABLE)
        fail_in_driver(call, device);
    else if (user != CURRENT_DEVICE && user != device &&
             !driver->await(user, call->settings.stream))
        fail_in_driver(call, user);
}

static void settle(struct call *call, const char *name, struct view array, struct location where)
{
    struct residence *residence = &call->residence;
    int device = where.kind == ARRAY_DEVICE ? where.device : CURRENT_DEVICE;
    if (device != CURRENT_DEVICE && residence->fixed && device != residence->device) {
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "%s is on GPU %d, but another array is on GPU %d",
                  name, device, residence->device);
        return;
    }
    residence->fixed |= where.kind == ARRAY_DEVICE;
    if (where.kind == ARRAY_MANAGED)
        device = device_for_managed(call);
    await_writers(call, where, device);
    if (device != CURRENT_DEVICE) {
        residence->device = device;
        residence->arrays[residence->count++].array = array;
    }
}

void residence_check(struct call *call, const char *name, struct view array)
{
    if (!call->residence.may_be_cuda || view_is_empty(array))
        return;
    enum memory_owner owner =
        call->settings.has_stream ? OWNER_EITHER : owner_of_memory(array.data);
    if (owner == OWNER_HOST)
        return;
    const struct plugin *plugin = plugin_get();
    struct location where;
    if (plugin->count > 0 && plugin->driver->locate(array.data, &where))
        settle(call, name, array, where);
    else if (plugin->count > 0)
        fail_in_driver(call, CURRENT_DEVICE);
    else if (owner == OWNER_DEVICE)
        call_fail(call, ASHLAR_ERROR_DEVICE, "%s is in device memory, but %s", name, plugin->why);
}

bool residence_hold(struct call *call, int device, int64_t bytes)
{
    struct residence *residence = &call->residence;
    int64_t cap = call->settings.options.value[ASHLAR_OPTION_GPU_MEMORY];
    struct gpu_needs needs = {
        .arena = {bytes, bytes, bytes}, .cap = cap == ASHLAR_AUTO ? INT64_MAX : cap, .bare = true};
    if (call->status || !((allowed_gpus(call) & ~call->faults.gpus) >> device & 1) ||
        !call_hold_resources(call))
        return false;
    sites_count_holding(bytes > 0);
    site_take(&call->resources->gpus, device, &needs, FAST_PASSES, &call->lacking, &call->faults,
              &residence->held);
    if (residence->held)
        residence->device = device;
    else
        sites_count_holding(-(bytes > 0));
    return residence->held;
}

void residence_let_go(struct call *call)
{
    if (!call->residence.held)
        return;
    sites_count_holding(-(call->residence.held->arena.data != NULL));
    gpu_pool_return(&call->resources->gpus, call->residence.held);
    call->residence.held = NULL;
}

/* An index into the arrays, or -1. */
static int find_array(const struct call *call, struct view v)
{
    int i = call->residence.count - 1;
    while (i >= 0 && call->residence.arrays[i].array.data != v.data)
        i--;
    return i;
}

static const char *end_of(struct view v)
{
    return view_block(v, v.rows - 1, v.cols - 1, 1, 1).data + element_bytes(v.precision);
}

static bool lies_in(const char *address, const char *begin, const char *end)
{
    return (uintptr_t)address - (uintptr_t)begin < (uintptr_t)end - (uintptr_t)begin;
}

bool is_on_device(const struct call *call, struct view v)
{
    const struct residence *residence = &call->residence;
    for (int i = 0; i < residence->count; i++)
        if (lies_in(v.data, residence->arrays[i].array.data, end_of(residence->arrays[i].array)))
            return true;
    const struct gpu *held = residence->held;
    return held && held->arena.data &&
           lies_in(v.data, held->arena.data, held->arena.data + held->arena.bytes);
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
    return first.kind == ARRAY_PINNED && driver->locate(end_of(v) - 1, &last) &&
                   last.kind == ARRAY_PINNED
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

void residence_copy(struct call *call, struct view from, struct view to, bool up)
{
    if (!call->status)
        copy(call, view_stored(from), view_stored(to), up);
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
    return on_host(call, diagonal_as_row(array));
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
    for (int i = 0; call_has_results(call) && i < call->residence.count; i++) {
        const struct device_array *resident = &call->residence.arrays[i];
        if (resident->mirror.data && resident->mirror.data == host.data)
            copy_up(call, view_stored(host), view_stored(resident->array));
    }
}

void residence_end(struct call *call)
{
    residence_let_go(call);
    for (int i = 0; i < call->residence.count; i++)
        memory_free(&call->residence.arrays[i].mirror);
}
