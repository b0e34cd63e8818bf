/* Which place owns each tile. */
#include <math.h>

#include "runtime/device/distribution.h"
#include "support/testing.h"

static struct distribution dealt(uint64_t places, const double *rates)
{
    struct distribution distribution;
    struct carver sizes = {0};
    distribution_lay_out(&distribution, 3, &sizes);
    distribution_lay_out(&distribution, 3, &(struct carver){.base = keep(sizes.used, 1)});
    distribution_deal(&distribution, places, rates);
    return distribution;
}

/* In every run of columns from the first, each GPU is within one column of its share. */
static void unequal_gpus_get_columns_in_proportion(void **state)
{
    (void)state;
    const double rates[] = {50, 9, 25};
    for (uint64_t places = 1; places < 8; places++) {
        struct distribution distribution = dealt(places, rates);
        double total = 0, owned[3] = {0};
        for (int g = 0; g < 3; g++)
            total += places >> g & 1 ? rates[g] : 0;
        for (int column = 0; column < distribution.period; column++) {
            owned[gpu_of_column(&distribution, column)]++;
            for (int g = 0; g < 3; g++)
                expect(fabs(owned[g] - (places >> g & 1 ? rates[g] : 0) / total * (column + 1)) <
                       1);
        }
    }
    free_kept();
}

static void narrow_tiles_go_to_the_host_and_wide_ones_round_the_gpus(void **state)
{
    (void)state;
    const struct tiling tiling = {.tile = 10, .host_width = 5, .narrow_width = 2};
    const int64_t ends[] = {2, 4, 5, 10, 12, 14, 15, 20, 22, 24, 25, 27};
    const int owners[] = {HOST, HOST, HOST, 0, HOST, HOST, HOST, 1, HOST, HOST, HOST, 0};
    const struct distribution equal = dealt(3, (double[]){1, 1});
    int count = 0;
    FOR_TILE_COLUMNS (j, &tiling, range(0, 27)) {
        expect(count < COUNT(ends) && j.end == ends[count]);
        expect(count < COUNT(owners) && owner_of(&equal, &tiling, j.begin) == owners[count]);
        count++;
    }
    expect_equal(count, COUNT(ends));
    free_kept();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unequal_gpus_get_columns_in_proportion),
        cmocka_unit_test(narrow_tiles_go_to_the_host_and_wide_ones_round_the_gpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
