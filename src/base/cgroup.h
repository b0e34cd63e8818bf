/* The CPU quota of a control group, version 1 or 2, which hwloc does not report. */
#ifndef ASHLAR_BASE_CGROUP_H
#define ASHLAR_BASE_CGROUP_H

/* The lowest quota, in CPUs, of the groups that `membership` lists and of their ancestors under
 * `mount`; or infinity. */
double cgroup_cpu_quota(const char *membership, const char *mount);

#endif
