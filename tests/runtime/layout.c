/* Tiles, owners and elimination lists; and the CPU quota. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "algorithms/elimination.h"
#include "runtime/cgroup.h"
#include "runtime/distribution.h"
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

/* Four domains of one tile; the two rows left over are too few for a fifth. */
static void the_binary_tree_joins_domains_in_pairs(void **state)
{
    (void)state;
    struct elimination_list list;
    expect(elimination_list_make(&list, ASHLAR_TREE_BINARY, (struct tiling){4, 4, 4}, 4, 18, 4));
    const int64_t want[][3] = {{0, 4, 4}, {4, 8, 8},   {8, 12, 12}, {12, 16, 18},
                               {0, 4, 8}, {8, 12, 16}, {0, 8, 12}};
    expect_equal(list.count, COUNT(want));
    for (int i = 0; i < COUNT(want); i++) {
        const struct elimination *e = &list.items[i];
        expect_equal(e->kind, i < 4 ? ELIMINATE_DOMAIN : ELIMINATE_TRIANGLE);
        expect(e->top.begin == want[i][0] && e->rows.begin == want[i][1] &&
               e->rows.end == want[i][2]);
    }
    free(list.items);
}

static void the_flat_tree_takes_each_tile_in_turn(void **state)
{
    (void)state;
    struct elimination_list list;
    expect(elimination_list_make(&list, ASHLAR_TREE_FLAT, (struct tiling){4, 2, 2}, 4, 10, 4));
    struct range second = panel_items(&list, panel_items(&list, 0).end);
    const struct elimination *e = &list.items[second.begin];
    expect_equal(length(second), 3);
    expect(e[0].kind == ELIMINATE_DOMAIN && e[0].top.begin == 2 && is_empty(e[0].rows));
    expect(e[1].kind == ELIMINATE_SQUARE && e[1].top.begin == 2 && e[1].rows.begin == 4);
    expect(e[2].kind == ELIMINATE_SQUARE && e[2].rows.begin == 8 && e[2].rows.end == 10);
    free(list.items);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    expect(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void the_lowest_quota_of_a_cgroup_and_its_ancestors_holds(void **state)
{
    (void)state;
    const char *folders[] = {"cgroups", "cgroups/job", "cgroups/job/step", "cgroups/cpu"};
    for (int i = 0; i < COUNT(folders); i++)
        mkdir(folders[i], 0700);
    write_file("cgroups/job/cpu.max", "250000 100000\n");
    write_file("cgroups/job/step/cpu.max", "max 100000\n");
    write_file("cgroups/cpu/cpu.cfs_quota_us", "150000\n");
    write_file("cgroups/cpu/cpu.cfs_period_us", "100000\n");

    write_file("cgroups/self", "0::/job/step\n");
    expect(cgroup_cpu_quota("cgroups/self", "cgroups") == 2.5);
    write_file("cgroups/self", "3:cpuset:/\n2:cpu,cpuacct:/not/mounted/here\n");
    expect(cgroup_cpu_quota("cgroups/self", "cgroups") == 1.5);
    write_file("cgroups/cpu/cpu.cfs_quota_us", "-1\n");
    expect(isinf(cgroup_cpu_quota("cgroups/self", "cgroups")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unequal_gpus_get_columns_in_proportion),
        cmocka_unit_test(narrow_tiles_go_to_the_host_and_wide_ones_round_the_gpus),
        cmocka_unit_test(the_binary_tree_joins_domains_in_pairs),
        cmocka_unit_test(the_flat_tree_takes_each_tile_in_turn),
        cmocka_unit_test(the_lowest_quota_of_a_cgroup_and_its_ancestors_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
