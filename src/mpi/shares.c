/* Which processes of one machine would otherwise compete for its cores and GPUs. */
#include <sched.h>
#include <stdlib.h>

#include "mpi/grid.h"

/* What a process would use if it were alone. */
struct wishes {
    cpu_set_t cpus;
    uint64_t gpus; /* a digest of the settings that choose them */
};

/* FNV-1a, with the terminator. */
static uint64_t digest(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    while (*text++);
    return hash;
}

static struct wishes my_wishes(ashlar_context *context)
{
    struct wishes wishes = {0};
    int64_t gpus = 0;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    sched_getaffinity(0, sizeof wishes.cpus, &wishes.cpus);
    ashlar_get_option(context, ASHLAR_OPTION_GPUS, &gpus);
    wishes.gpus = digest((uint64_t)gpus, visible ? visible : "all");
    return wishes;
}

static void count_in(struct share *share, bool shares, bool before_me)
{
    share->count += shares;
    share->index += shares && before_me;
}

/* A launcher may have bound each process to cores of its own, or given it GPUs of its own. */
void find_shares(MPI_Comm comm, struct network *network)
{
    MPI_Comm machine;
    int me, count;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &me);
    MPI_Comm_size(machine, &count);
    const struct wishes mine = my_wishes(network->context);
    for (int other = 0; other < count; other++) {
        struct wishes theirs = mine;
        MPI_Bcast(&theirs, sizeof theirs, MPI_BYTE, other, machine);
        CPU_AND(&theirs.cpus, &theirs.cpus, &mine.cpus);
        count_in(&network->cores, other == me || CPU_COUNT(&theirs.cpus) > 0, other < me);
        count_in(&network->gpus, theirs.gpus == mine.gpus, other < me);
    }
    MPI_Comm_free(&machine);
}
