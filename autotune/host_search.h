/* The host's tile width, inner block and kernel set for one size. */
#ifndef ASHLAR_AUTOTUNE_HOST_SEARCH_H
#define ASHLAR_AUTOTUNE_HOST_SEARCH_H

#include "autotune/race.h"

/* A search needs the time of this many runs to be worth starting. */
enum { LEAST_HOST_RUNS = 24 };

/* *gain is the share of the default's time that the choice saves. If that is 0, the choice is
 * automatic in every field. */
struct host_choice search_host(struct rig *rig, struct routine routine, int64_t n, double seconds,
                               double *gain);

/* Times every combination that the search chooses among, and then the best of them beside what the
 * profile in force gives. */
struct sweep {
    int combinations;
    struct host_choice best;
    double best_seconds, profile_seconds;
};

struct sweep sweep_host(struct rig *rig, struct routine routine, int64_t n, int rounds);

#endif
