#include "autotune/trials/watch.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tools/common/failure.h"
#include "tools/common/progress.h"

/* Linux counts CPU time in ticks of 10 ms, so a load is an average over this many seconds or more.
 */
#define LEAST_SPAN 0.25

/* Others may take this share of a trial's cores, and this much of one core in any case. */
#define HARMLESS_SHARE 0.1
#define HARMLESS_CORES 0.25

/* User, nice and system time, less this process's. What a hypervisor steals is left out: a shared
 * virtual machine is never without it. */
static double others_seconds(const cpu_set_t *cpus)
{
    FILE *file = fopen("/proc/stat", "re");
    double ticks = 0;
    for (char line[256]; file && fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0;) {
        char *next = line + 3;
        if (isdigit((unsigned char)*next) && CPU_ISSET(strtoul(next, &next, 10), cpus))
            for (int field = 0; field < 3; field++)
                ticks += strtod(next, &next);
    }
    if (file)
        fclose(file);
    return ticks / (double)sysconf(_SC_CLK_TCK) - (double)clock() / CLOCKS_PER_SEC;
}

/* The lowest CPU of the same core. */
static long first_sibling(int cpu)
{
    char path[96], list[32];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    FILE *file = fopen(path, "re");
    const long first = file && fgets(list, sizeof list, file) ? strtol(list, NULL, 10) : cpu;
    if (file)
        fclose(file);
    return first;
}

static struct reading take_reading(const struct watch *watch)
{
    return (struct reading){now(), watch->others_seconds(&watch->cpus)};
}

void watch_begin(struct watch *watch, double patience)
{
    *watch = (struct watch){.others_seconds = others_seconds, .patience = patience};
    sched_getaffinity(0, sizeof watch->cpus, &watch->cpus);
    cpu_set_t cores = {0};
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &watch->cpus))
            CPU_SET(first_sibling(cpu), &cores);
    watch->cores = CPU_COUNT(&cores);
    watch->older = watch->newer = take_reading(watch);
}

/* The cores that others have kept busy, over a span that holds all the time since the last call. */
static double recent_load(struct watch *watch)
{
    usleep((useconds_t)(1e6 * fmax(0, watch->older.time + LEAST_SPAN - now())));
    const struct reading latest = take_reading(watch);
    if (latest.time - watch->newer.time >= LEAST_SPAN) {
        watch->older = watch->newer;
        watch->newer = latest;
    }
    return (latest.others - watch->older.others) / (latest.time - watch->older.time);
}

/* The cores that the trial leaves idle are theirs to use. */
static bool is_harmful(const struct watch *watch, int threads, double load)
{
    const double needed = fmin(threads, watch->cores);
    return load - (watch->cores - needed) > fmax(HARMLESS_CORES, HARMLESS_SHARE * needed);
}

bool watch_must_repeat(struct watch *watch, int threads, double start)
{
    if (!watch->others_seconds)
        return false;
    double load = recent_load(watch);
    if (!is_harmful(watch, threads, load))
        return false;
    for (const double end = now(); is_harmful(watch, threads, load); load = recent_load(watch)) {
        if (watch->lost + now() - end > watch->patience)
            fail(EXIT_BAD_INPUT,
                 "other programs keep %.1f of the job's %d cores busy, which spoils the times; "
                 "stop them, or give --allow-busy",
                 fmin(load, watch->cores), watch->cores);
        watch->older = watch->newer = take_reading(watch);
    }
    watch->lost += now() - start;
    return true;
}
