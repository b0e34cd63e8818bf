/* A plug-in that passes everything on to the simulated one, but can stall one stream. Its work
 * still runs, unseen by the runtime, until it has been overtaken; and then the stream fails. */
#ifndef ASHLAR_TESTS_RUNTIME_DEVICE_STALLING_PLUGIN_H
#define ASHLAR_TESTS_RUNTIME_DEVICE_STALLING_PLUGIN_H

#include <stdatomic.h>

#include "base/primitives/device_driver.h"

struct stream_name {
    int device;
    enum stream_role role;
};

/* The plug-in exports one, as `stall`. It is set before a context opens its streams. */
struct stall {
    struct stream_name stalled, overtaking;
    atomic_bool overtaken; /* an event of the overtaking stream has fired */
    atomic_int potrf_calls;
};

#endif
