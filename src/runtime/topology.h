/* What Linux's files say about the processors. */
#ifndef ASHLAR_RUNTIME_TOPOLOGY_H
#define ASHLAR_RUNTIME_TOPOLOGY_H

enum { CPU_NAME_BYTES = 256 };

/* The lowest CPU of the physical core that holds this one: itself, if that is not known. `folder`
 * is /sys/devices/system/cpu. */
int topology_core(const char *folder, int cpu);

/* The first processor's name in `cpuinfo`, which is /proc/cpuinfo. Profiles are signed with it. */
void topology_name(const char *cpuinfo, char name[static CPU_NAME_BYTES]);

#endif
