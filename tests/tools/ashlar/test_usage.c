#include "harness.h"

#include <ashlar/ashlar.h>

static void help_and_version_are_printed(void **state)
{
    (void)state;
    expect("ashlar --help", 0, "\n  solve ");
    expect("ashlar solve a.mtx -h", 0, "Usage: ashlar solve A [B]");
    expect("ashlar help solve", 0, "Usage: ashlar solve A [B]");
    expect("ASHLAR_TILE=wide ashlar info --help", 0, "Usage: ashlar info");
    expect("ashlar --version", 0, ashlar_version());
    expect("ashlar --version >/dev/full", 2, "cannot write to standard output");
}

static void bad_usage_names_the_word(void **state)
{
    (void)state;
    expect("ashlar factor", 2, "unknown command 'factor'; see 'ashlar --help'");
    expect("ashlar --fast", 2, "unknown option '--fast'");
    expect("ashlar info all", 2, "unexpected argument 'all'; see 'ashlar info --help'");
    expect("ashlar solve", 2, "an argument must follow 'solve'");
    expect("ashlar solve a b c", 2, "unexpected argument 'c'");
    expect("ashlar solve a --method=qr -xy", 2, "unknown option '-x'");
    expect("ashlar solve a -o", 2, "a value must follow '-o'");
    expect("ashlar solve a --method", 2, "a value must follow '--method'");
    expect("ashlar solve a --method svd", 2,
           "--method is 'svd', but must be auto, cholesky, qr or lu");
}

static void a_bad_variable_is_named_by_every_subcommand(void **state)
{
    (void)state;
    expect("ASHLAR_TILE=wide ashlar", 2, "ASHLAR_TILE");
    expect("ASHLAR_NUM_THREADS=0 ashlar info", 2, "ASHLAR_NUM_THREADS");
    expect("ASHLAR_KERNELS=mmx ashlar solve a.mtx", 2, "ASHLAR_KERNELS");
}

static void info_shows_the_options_in_force(void **state)
{
    (void)state;
    expect("ASHLAR_NUM_THREADS=3 ASHLAR_GPUS=none ASHLAR_KERNELS=blas ASHLAR_GPU_MEMORY=2K "
           "ASHLAR_TILE=96 ashlar info",
           0, "threads    3 on the host\nkernels    blas\nBLAS ");
    assert_contains(read_text("out.txt"), "ASHLAR_GPUS=none\n");
    assert_contains(read_text("out.txt"), "ASHLAR_TILE=96\n");
    assert_contains(read_text("out.txt"), "ASHLAR_GPU_MEMORY=2048\n");
}

static void info_and_solve_say_why_there_is_no_gpu(void **state)
{
    (void)state;
    expect("ASHLAR_CUDA_PLUGIN=./absent.so ashlar info", 0, "GPUs       none: ");
    assert_contains(read_text("out.txt"), "absent.so");
    write_text("a.mtx", ARRAY "real general\n1 1\n4\n");
    expect("ASHLAR_CUDA_PLUGIN=./absent.so ASHLAR_GPUS=all ashlar solve a.mtx", 0, "absent.so");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(help_and_version_are_printed),
        SCRATCH_TEST(bad_usage_names_the_word),
        SCRATCH_TEST(a_bad_variable_is_named_by_every_subcommand),
        SCRATCH_TEST(info_shows_the_options_in_force),
        SCRATCH_TEST(info_and_solve_say_why_there_is_no_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
