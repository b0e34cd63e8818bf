#include "runtime/device/stalling_plugin.h"

#include <dlfcn.h>
#include <unistd.h>

/* Time for the host to act on the overtaking event, should it be wrongly free to. */
enum { GRACE_MICROSECONDS = 200000 };

/* They are at least 10 microseconds apart. A stream that nothing overtakes then fails too. */
enum { MOST_POLLS = 1000000 };

__attribute__((visibility("default"))) struct device_driver ashlar_device_driver;
__attribute__((visibility("default"))) struct stall stall;

static const struct device_driver *simulated;
static struct stream *stalled, *overtaking;
static atomic_int polls;
static atomic_bool has_failed;

static struct stream *open_stream(int device, enum stream_role role)
{
    struct stream *stream = simulated->open_stream(device, role);
    if (device == stall.stalled.device && role == stall.stalled.role) {
        stalled = stream;
        polls = 0;
        has_failed = false;
    }
    if (device == stall.overtaking.device && role == stall.overtaking.role)
        overtaking = stream;
    return stream;
}

static void close_stream(struct stream *stream)
{
    stalled = stream == stalled ? NULL : stalled;
    overtaking = stream == overtaking ? NULL : overtaking;
    simulated->close_stream(stream);
}

static enum event_state poll_or_stall(struct stream *stream, int event)
{
    enum event_state state = simulated->poll(stream, event);
    if (stream == overtaking && state == EVENT_FIRED)
        stall.overtaken = true;
    if (stream != stalled)
        return state;
    if (!stall.overtaken && polls++ < MOST_POLLS)
        return EVENT_PENDING;
    if (!has_failed)
        usleep(GRACE_MICROSECONDS);
    has_failed = true;
    return EVENT_FAILED;
}

static const char *failure(struct stream *stream)
{
    return stream == stalled && has_failed ? "a stalled stream" : simulated->failure(stream);
}

static int64_t counted_potrf(const struct executor *x, struct view a)
{
    stall.potrf_calls++;
    return simulated->primitives.potrf(x, a);
}

__attribute__((constructor)) static void wrap_the_simulator(void)
{
    void *simulator = dlopen(SIMULATOR, RTLD_NOW | RTLD_LOCAL);
    simulated = simulator ? dlsym(simulator, DEVICE_DRIVER_SYMBOL) : NULL;
    if (!simulated)
        return;
    ashlar_device_driver = *simulated;
    ashlar_device_driver.open_stream = open_stream;
    ashlar_device_driver.close_stream = close_stream;
    ashlar_device_driver.poll = poll_or_stall;
    ashlar_device_driver.failure = failure;
    ashlar_device_driver.primitives.potrf = counted_potrf;
}
