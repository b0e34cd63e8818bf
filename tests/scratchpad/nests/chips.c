/* Descriptions, and the contention that is fitted for them. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernels.h"
#include "scratchpad/nests/model/contention.h"
#include "support/testing.h"
#include "verdict.h"

static void version_1_is_read_in_full(void **state)
{
    (void)state;
    ashlar_chip *chip;
    expect(!ashlar_chip_load(CHIP_V1, &chip));
    const struct description *d = &chip->description;
    expect(d->cores == 3 && d->cache_bytes == 8192 && d->ways == 4 && d->line_bytes == 32);
    expect(d->prefetch_streams == 2 && d->setup_cycles == 40 && d->burst_bytes == 256);
    expect(d->room.local == 4096 && d->room.shared == 49152);
    for (int level = LEVEL_LOCAL; level < LEVELS; level++) {
        expect(d->bytes_per_cycle[level] == ((double[]){0, 2, 3, 4})[level]);
        expect(d->stall[level] == ((double[]){0, 2, 7, 90})[level]);
        expect(d->prefetched_stall[level] == ((double[]){0, 0, 5, 30})[level]);
    }
    ashlar_chip_destroy(chip);
}

/* At a tile of 16, a slot takes 1344 bytes for A and 1024 for C, and the local room is 4096. Of the
 * 9 pairs of local buffers only single with single or double, and double with single, fit. Each
 * circular local buffer fits only for C, and then leaves no local room for A. */
static void only_mappings_that_fit_are_ranked(void **state)
{
    (void)state;
    ashlar_chip *chip;
    struct example e;
    struct verdict v;
    expect(!ashlar_chip_load(CHIP_V1, &chip));
    make_jacobi_2d(&e, 66);
    e.loops[0].tile = e.loops[1].tile = 16;
    expect(!judge_model(chip, &e.nest, NULL, &v));
    expect_equal(v.mappings, 3 + 2 * 4 + 4 * 3 + 4 * 4);
    example_free(&e);
    ashlar_chip_destroy(chip);
}

static void expect_refusal(const char *path, const char *message)
{
    ashlar_chip *chip;
    expect_equal(ashlar_chip_load(path, &chip), ASHLAR_ERROR_SETTING);
    describe_case("\"%s\" in \"%s\"", message, ashlar_last_error());
    expect(!chip && strstr(ashlar_last_error(), path) && strstr(ashlar_last_error(), message));
}

static void a_bad_description_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{\"format\": \"other\"}", "\"format\" must be"},
        {"{\"version\": 2}", "format version 2"},
        {"{\"cores\": 2.5}", "\"cores\" must be a whole number from 1 to 256"},
        {"{\"main\": {\"stall_cycles\": \"many\"}}", "\"main.stall_cycles\" must be a number"},
        {"{\"dma\": null}", "\"dma.setup_cycles\" must be"},
        {"{\"cache\": {\"bytes\": 12288}}", "powers of two"}};
    char path[] = "chip-XXXXXX";
    close(mkstemp(path));
    expect_refusal(path, "line 1");
    for (int i = 0; i < COUNT(cases); i++) {
        json_t *root = json_load_file(CHIP_V1, 0, NULL), *change = json_loads(cases[i][0], 0, NULL);
        expect(!json_object_update_recursive(root, change) && !json_dump_file(root, path, 0));
        json_decref(root);
        json_decref(change);
        expect_refusal(path, cases[i][1]);
    }
    unlink(path);
    expect_refusal(path, "No such file");
    expect_refusal("/dev/zero", "over the limit of 1 MiB");
}

static void a_byte_order_mark_is_passed_over(void **state)
{
    (void)state;
    char path[] = "chip-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    json_t *root = json_load_file(CHIP_V1, 0, NULL);
    expect(fputs("\xef\xbb\xbf", file) >= 0 && !json_dumpf(root, file, 0) && !fclose(file));
    json_decref(root);
    ashlar_chip *chip;
    ashlar_status status = ashlar_chip_load(path, &chip);
    unlink(path);
    expect(!status && chip->description.cores == 3);
    ashlar_chip_destroy(chip);
}

/* The fit saw at most 10 passes, so these points are new to it. */
static void the_fit_predicts_kernels_outside_its_sweep(void **state)
{
    (void)state;
    const ashlar_chip *chip = NULL;
    double worst = 0, squares = 0;
    int count = 0;
    expect(!chip_or_built_in(&chip));
    for (int passes = 11; passes <= 31; passes += 4)
        for (int transfers = 1; transfers <= 25; transfers += 3, count++) {
            struct sweep_point p;
            expect(contention_measure(&chip->description, passes, transfers, &p));
            double error = contention_slowdown(&chip->contention, p.demand) / p.slowdown - 1;
            worst = fmax(worst, fabs(error));
            squares += error * error;
        }
    print_message("%d points: %.2f%% root mean square, %.2f%% at worst\n", count,
                  100 * sqrt(squares / count), 100 * worst);
    describe_case("the sweep");
    expect(sqrt(squares / count) < 0.03);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_is_read_in_full),
        cmocka_unit_test(only_mappings_that_fit_are_ranked),
        cmocka_unit_test(a_bad_description_is_named),
        cmocka_unit_test(a_byte_order_mark_is_passed_over),
        cmocka_unit_test(the_fit_predicts_kernels_outside_its_sweep)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
