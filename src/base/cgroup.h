/* The limits of a control group, version 1 or 2, which hwloc does not report.
 *
 * Each is the lowest of this process's groups and of their ancestors, or infinity. `root` is the
 * folder that holds proc and sys: "" but in tests. */
#ifndef ASHLAR_BASE_CGROUP_H
#define ASHLAR_BASE_CGROUP_H

double cgroup_cpus(const char *root);
__attribute__((visibility("default"))) double ashlar_private_cgroup_bytes(const char *root);

#endif
