/* Translations give the same bits as their originals, on the strict back end. */
#include "harness.h"
#include "random_nests.h"

#include <stdio.h>
#include <stdlib.h>

/* TRANSLATE_SEED tries other nests. */
static unsigned seed(void)
{
    const char *text = getenv("TRANSLATE_SEED");
    return text ? (unsigned)strtoul(text, NULL, 10) : 1;
}

/* Of in.c and out.c. */
static void compile_both(const char *flags)
{
    char line[8192];
    snprintf(line, sizeof line,
             "compile() { " COMPILE " -I" INPUTS " \"$@\"; } &&"
             "compile -c -DCASES=originals %s in.c && compile -c -DCASES=translations %s out.c &&"
             "compile %s " INPUTS "/compare.c in.o out.o -L" LIBRARY_FOLDER " -lashlar -lm"
             " -Wl,-rpath," LIBRARY_FOLDER
             ",--wrap=ashlar_stream,--wrap=ashlar_semiring_product,--wrap=ashlar_dgemm",
             flags, flags, flags);
    expect(line, 0, "");
}

static void compare_compiled(const char *flags)
{
    compile_both(flags);
    expect("ASHLAR_DMA=strict ASHLAR_NUM_THREADS=3 ./a.out", 0, "equal");
}

/* `options` are the translator's, and `flags` the compiler's. */
static void compare(const char *options, const char *flags)
{
    char line[4096];
    snprintf(line, sizeof line, "ashlar-translate -I" INPUTS " %s in.c -o out.c 2>report", options);
    expect(line, 0, "");
    compare_compiled(flags);
}

static void factorizations_have_their_inner_nests_translated(void **state)
{
    (void)state;
    expect("cp " INPUTS "/factorizations.c in.c", 0, "");
    compare("--map '*=local:double,tile=4'", "-O1 -ffp-contract=off");
    assert_int_equal((int)reported("tiled"), 12);
    expect("ASHLAR_DMA=direct ./a.out", 0, "tiled 12\n"); /* a mapping holds at any size */
    expect("echo left $(grep -c 'left unchanged' report)", 0, "left 1\n"); /* the pivot's search */
}

static void other_types_and_macros_select_the_original(void **state)
{
    (void)state;
    expect("cp " INPUTS "/options.c in.c", 0, "");
    compare("", "");
    assert_int_equal((int)reported("tiled"), 6);
    expect("echo nests $(grep -c 'translated into' report)", 0, "nests 14\n");
    compare_compiled("-DOTHER");
    assert_int_equal((int)reported("tiled"), 2);
}

static void products_at_extreme_scales_overflow_only_as_the_original(void **state)
{
    (void)state;
    write_scaled_products("in.c", seed());
    compare("", "-ffp-contract=off");
    assert_int_equal((int)reported("gemm"), SCALED_PRODUCTS / 2);
}

static void textbook_nests_mapped_by_the_model(void **state)
{
    (void)state;
    expect("cp " INPUTS "/textbook.c in.c", 0, "");
    compare("", "-O1");
    assert_int_equal((int)reported("tiled"), 16);
    assert_int_equal((int)reported("semiring"), 2);
    assert_int_equal((int)reported("gemm"), 3);
}

static void a_macro_that_has_changed_selects_the_original(void **state)
{
    (void)state;
    expect("cp " INPUTS "/textbook.c in.c", 0, "");
    compare("--map '*=local:circular,C=shared:double,tile=4'", "-DROWS=17");
    assert_int_equal((int)reported("semiring"), 1);
    assert_int_equal((int)reported("gemm"), 2);
}

/* GNU C at -O2 would fuse the kernels' products and sums if it were let. */
static void random_products_keep_their_order_and_rounding(void **state)
{
    (void)state;
    write_products("in.c", seed());
#ifdef __x86_64__
    compare("", "-O2 -std=gnu11");
#else
    compare("", "-O2 -ffp-contract=off");
#endif
    assert_int_equal((int)reported("gemm"), 2);
    assert_int_equal((int)reported("semiring"), RANDOM_PRODUCTS - 3);
}

static void random_affine_nests(void **state)
{
    (void)state;
    enum { NESTS = 30 };
    static const char *const mappings[] = {"--map '*=local:double,tile=3'",
                                           "--map '*=shared:circular,tile=2'", "--map tile=5"};
    for (unsigned i = 0; i < COUNT(mappings); i++) {
        write_affine_nests("in.c", 100 * seed() + i, NESTS);
        compare(mappings[i], "");
        assert_in_range((int)reported("tiled"), NESTS / 2, NESTS);
    }
    const int tiled = (int)reported("tiled");
    compare_compiled("-DOTHER");
    assert_in_range((int)reported("tiled"), 1, tiled);
}

static void on_direct_only_nests_that_gain_reach_the_library(void **state)
{
    (void)state;
    expect("cp " SWEEPS " in.c && ashlar-translate -I" INPUTS
           " -DSIDE=1032 -DDEPTH=2 in.c -o out.c",
           0, "");
    compile_both("-O2 -ffp-contract=off -DSIDE=1032 -DDEPTH=2");
    expect("ASHLAR_DMA=strict ./a.out 9 8", 0, "tiled 7\nsemiring 1\ngemm 2\n");
    expect("ASHLAR_DMA=direct ./a.out 9 8", 0, "tiled 0\nsemiring 0\ngemm 0\n");
    expect("ASHLAR_DMA=direct ASHLAR_NUM_THREADS=1 ./a.out 520 515", 0,
           "tiled 0\nsemiring 1\ngemm 2\n");
    expect("ASHLAR_DMA=direct ASHLAR_NUM_THREADS=3 ./a.out 1027 1025", 0,
           "tiled 5\nsemiring 1\ngemm 2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(textbook_nests_mapped_by_the_model),
        SCRATCH_TEST(a_macro_that_has_changed_selects_the_original),
        SCRATCH_TEST(random_products_keep_their_order_and_rounding),
        SCRATCH_TEST(factorizations_have_their_inner_nests_translated),
        SCRATCH_TEST(other_types_and_macros_select_the_original),
        SCRATCH_TEST(products_at_extreme_scales_overflow_only_as_the_original),
        SCRATCH_TEST(on_direct_only_nests_that_gain_reach_the_library),
        SCRATCH_TEST(random_affine_nests)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
