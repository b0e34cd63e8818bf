ashlar_test(cgroup SOURCES cgroup.c LIBRARIES testing ashlar_objects LABELS quick)
