/* What the processors are like. */
#ifndef ASHLAR_BASE_TOPOLOGY_H
#define ASHLAR_BASE_TOPOLOGY_H

#include <stdint.h>

#include "base/machine.h"

/* Without hwloc, each CPU is a core and the name is "unknown". */
struct topology {
    short core_of[MOST_CPUS]; /* the lowest CPU of the physical core that holds this one */
    char cpu_name[256];       /* profiles are signed with it */
};

/* hwloc is asked once, so the process lock must not be held. */
const struct topology *topology_get(void);

/* A core's L1 data, L2 and L3 caches, or at most 0 where one is not known. They are the C library's
 * figures, which need no hwloc. */
void topology_caches(int64_t bytes[3]);

#endif
