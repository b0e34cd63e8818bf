/* Which processes of one machine would otherwise compete for its cores and GPUs. */
#include <sched.h>
#include <string.h>

#include "distributed/mpi/grid.h"

/* What a process would use if it were alone. */
struct wishes {
    cpu_set_t cpus;
    struct cards cards;
};

static void count_in(struct share *share, bool shares, bool before_me)
{
    share->count += shares;
    share->index += shares && before_me;
}

/* How many of the cards have a UUID before this one or, with `same`, equal to it. */
static int count_cards(const struct cards *cards, const unsigned char *uuid, bool same)
{
    int count = 0;
    for (uint64_t left = cards->devices; left; left &= left - 1) {
        int order = memcmp(cards->uuids[__builtin_ctzll(left)], uuid, sizeof *cards->uuids);
        count += same ? order == 0 : order < 0;
    }
    return count;
}

/* Processes with as many cards take them in turn, by the order of their UUIDs. Where there are more
 * processes than cards, several take each. */
static uint64_t others_turns(const struct cards *mine, const struct share *shares)
{
    uint64_t others = 0;
    for (uint64_t left = mine->devices; left; left &= left - 1) {
        int device = __builtin_ctzll(left);
        int64_t turns = min64(count_gpus(mine->devices), shares[device].count);
        if (turns < 2)
            continue;
        if (count_cards(mine, mine->uuids[device], false) % turns != shares[device].index % turns)
            others |= left & -left;
    }
    return others;
}

/* A launcher may have bound each process to cores of its own, or given it GPUs of its own, which
 * each then numbers from 0. A card is left to any process that has fewer to choose from. */
void find_shares(MPI_Comm comm, struct network *network)
{
    MPI_Comm machine;
    int me, count;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &me);
    MPI_Comm_size(machine, &count);
    struct wishes mine = {0};
    struct share shares[MAX_GPUS] = {0};
    sched_getaffinity(0, sizeof mine.cpus, &mine.cpus);
    if (count > 1)
        ashlar_private_grid_cards(network, &mine.cards);
    for (int other = 0; other < count; other++) {
        struct wishes theirs = mine;
        MPI_Bcast(&theirs, sizeof theirs, MPI_BYTE, other, machine);
        CPU_AND(&theirs.cpus, &theirs.cpus, &mine.cpus);
        count_in(&network->cores, other == me || CPU_COUNT(&theirs.cpus) > 0, other < me);
        int more = count_gpus(theirs.cards.devices) - count_gpus(mine.cards.devices);
        for (uint64_t left = mine.cards.devices; left; left &= left - 1) {
            int device = __builtin_ctzll(left);
            bool has_it = count_cards(&theirs.cards, mine.cards.uuids[device], true) > 0;
            count_in(&shares[device], has_it && more == 0, other < me);
            network->others_gpus |= has_it && more < 0 ? left & -left : 0;
        }
    }
    network->others_gpus |= others_turns(&mine.cards, shares);
    MPI_Comm_free(&machine);
}
