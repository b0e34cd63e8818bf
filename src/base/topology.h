/* What hwloc says about the processors. It is asked once, so the process lock must not be held. */
#ifndef ASHLAR_BASE_TOPOLOGY_H
#define ASHLAR_BASE_TOPOLOGY_H

#include "base/machine.h"

/* Without hwloc, each CPU is a core and the name is "unknown". */
struct topology {
    short core_of[MOST_CPUS]; /* the lowest CPU of the physical core that holds this one */
    char cpu_name[256];       /* profiles are signed with it */
};

const struct topology *topology_get(void);

#endif
