/* Compares settings by wall time on a noisy machine. Runs are interleaved, so that a slow spell
 * hits all alike, and a setting is judged by its lower quartile, since noise only ever adds time.
 */
#ifndef ASHLAR_AUTOTUNE_RACE_H
#define ASHLAR_AUTOTUNE_RACE_H

#include "autotune/trials/trial.h"

enum { MOST_ENTRANTS = 160, MOST_ROUNDS = 41 };

struct race {
    struct rig *rig;
    struct routine routine;
    int64_t n;
    int count;
    struct entrant {
        struct setting setting;
        bool out;
        int runs;
        double seconds[MOST_ROUNDS], score; /* infinite if its GPUs could not be used */
    } entrants[MOST_ENTRANTS];
};

void race_begin(struct race *race, struct rig *rig, struct routine routine, int64_t n);

/* A repeated setting is left out. Enter the likeliest first: late ones may find no time left. */
void race_enter(struct race *race, struct setting setting);

/* Runs rounds, dropping those that fall behind, until one is left or the deadline has passed. */
const struct entrant *race_run(struct race *race, double deadline);

/* Runs every entrant in each of `rounds` rounds. */
const struct entrant *race_sweep(struct race *race, int rounds);

/* On fresh runs, the share of the holder's time that the challenger saves; or 0 unless it
 * saves 1.5% and wins more pairs than chance would give it. */
double clear_gain(struct rig *rig, struct routine routine, int64_t n, struct setting challenger,
                  struct setting holder, double deadline);

#endif
