#include "runtime/device/distribution.h"

#include "runtime/device/plugin.h"

enum { TURNS_PER_GPU = 64 };

void distribution_lay_out(struct distribution *distribution, int gpus, struct carver *host)
{
    *distribution = (struct distribution){.places = carve(host, (int64_t)gpus * TURNS_PER_GPU)};
}

/* Each column goes to the GPU that would be first to get halfway through it. */
void distribution_deal(struct distribution *distribution, uint64_t places, const double *rates)
{
    int dealt[MAX_GPUS] = {0};
    distribution->period = count_gpus(places) * TURNS_PER_GPU;
    for (int column = 0; column < distribution->period; column++) {
        int first = __builtin_ctzll(places);
        for (uint64_t left = places; left; left &= left - 1) {
            int place = __builtin_ctzll(left);
            if ((dealt[place] + 0.5) / rates[place] < (dealt[first] + 0.5) / rates[first])
                first = place;
        }
        distribution->places[column] = (uint8_t)first;
        dealt[first]++;
    }
}
