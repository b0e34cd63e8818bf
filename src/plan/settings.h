/* All that a context says about how a call is to run. */
#ifndef ASHLAR_PLAN_SETTINGS_H
#define ASHLAR_PLAN_SETTINGS_H

#include "plan/experiment.h"
#include "plan/options.h"
#include "plan/profile.h"
#include "runtime/timing/timeline.h"

struct settings {
    struct options options;
    struct progress progress;
    struct profile *profile;
    struct trace *trace; /* NULL for none */
    struct experiment experiment;
    bool is_drop_in; /* gels keeps to LAPACK's test of the rank */
    bool has_stream; /* one has been named */
    void *stream;
};

#endif
