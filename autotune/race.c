#include "autotune/race.h"

#define LEAST_GAIN 0.015

void race_begin(struct race *race, struct rig *rig, struct routine routine, int64_t n)
{
    race->rig = rig;
    race->routine = routine;
    race->n = n;
    race->count = 0;
}

static bool same_setting(const struct setting *a, const struct setting *b)
{
    return a->untuned == b->untuned && memcmp(&a->options, &b->options, sizeof a->options) == 0;
}

void race_enter(struct race *race, struct setting setting)
{
    for (int i = 0; i < race->count; i++)
        if (same_setting(&race->entrants[i].setting, &setting))
            return;
    if (race->count < MOST_ENTRANTS)
        race->entrants[race->count++] = (struct entrant){.setting = setting, .score = INFINITY};
}

static double run_entrant(struct rig *rig, struct routine routine, int64_t n, struct entrant *e)
{
    const struct trial trial = run_trial(rig, routine, n, e->setting);
    const double seconds =
        trial.gpus == (uint64_t)OPTION(e->setting, GPUS) ? trial.totals.wall : INFINITY;
    e->seconds[e->runs++] = seconds;
    e->score = quantile(e->seconds, e->runs, 0.25);
    return seconds;
}

static const struct entrant *leader(const struct race *race)
{
    const struct entrant *best = NULL;
    for (const struct entrant *e = race->entrants; e < race->entrants + race->count; e++)
        if (!e->out && (!best || e->score < best->score))
            best = e;
    return best;
}

/* Odd rounds go backwards, so that no entrant always follows the same one. */
static void run_round(struct race *race, int round, double deadline)
{
    for (int i = 0; i < race->count; i++) {
        struct entrant *e = &race->entrants[round % 2 ? race->count - 1 - i : i];
        if (!e->out && (round + i == 0 || rig_now(race->rig) < deadline))
            run_entrant(race->rig, race->routine, race->n, e);
    }
}

const struct entrant *race_run(struct race *race, double deadline)
{
    const int rounds = race->rig->predicted ? 1 : MOST_ROUNDS;
    int left = race->count;
    for (int round = 0; round < rounds; round++) {
        run_round(race, round, deadline);
        const double limit = leader(race)->score * (1 + 0.5 / (round + 1));
        for (struct entrant *e = race->entrants; e < race->entrants + race->count; e++) {
            left -= !e->out && e->score > limit;
            e->out |= e->score > limit;
        }
        if (left == 1 || rig_now(race->rig) >= deadline)
            break;
    }
    return leader(race);
}

const struct entrant *race_sweep(struct race *race, int rounds)
{
    for (int round = 0; round < rounds; round++)
        run_round(race, round, INFINITY);
    return leader(race);
}

/* Under chance, wins less losses has a standard deviation of sqrt(pairs). */
double clear_gain(struct rig *rig, struct routine routine, int64_t n, struct setting challenger,
                  struct setting holder, double deadline)
{
    if (same_setting(&challenger, &holder))
        return 0;
    struct entrant pair[2] = {{.setting = challenger}, {.setting = holder}};
    const int least = rig->predicted ? 1 : 4, most = rig->predicted ? 1 : MOST_ROUNDS;
    int pairs = 0, lead = 0;
    for (; pairs < most && (pairs < least || rig_now(rig) < deadline); pairs++) {
        double seconds[2];
        for (int turn = pairs; turn < pairs + 2; turn++)
            seconds[turn % 2] = run_entrant(rig, routine, n, &pair[turn % 2]);
        lead += seconds[0] < seconds[1] ? 1 : -1;
    }
    const double gain = 1 - pair[0].score / pair[1].score;
    if (rig->predicted)
        return fmax(gain, 0);
    return gain >= LEAST_GAIN && lead >= 1.6 * sqrt(pairs) ? gain : 0;
}
