#include "harness.h"

#include <stdlib.h>
#include <string.h>

static void info_lists_the_gpus(void **state)
{
    (void)state;
    expect("ASHLAR_GPUS=0,2 ashlar info", 0, "GPU 2: ");
    assert_contains(read_text("out.txt"), "ASHLAR_GPUS=0,2\n");
}

static void solve_names_the_gpus_that_took_part(void **state)
{
    (void)state;
    enum { N = 150 };
    struct matrix a = matrix_zeros(N, N, true), ones = matrix_zeros(N, 1, true);
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            set_entry(&a, i, j, i == j ? 5 : cexp(I * (i - j)) / ((i - j) * (i - j)));
    write_matrix("a.mtx", &a);
    for (int i = 0; i < N; i++)
        set_entry(&ones, i, 0, 1);
    static const char *const lines[] = {"ashlar solve a.mtx -o x.mtx --method cholesky",
                                        "ashlar solve a.mtx -o x.mtx --method qr",
                                        "ashlar solve a.mtx -o x.mtx --method lu"};
    for (size_t k = 0; k < COUNT(lines); k++) {
        expect(lines[k], 0, "GPU 0: ");
        assert_contains(read_text("out.txt"), "GPU 2: ");
        assert_null(strstr(read_text("out.txt"), "GPU 1: "));
        assert_file_holds("x.mtx", &ones, 1e-12);
    }
    expect("ASHLAR_SIM_FAIL_AT=300 ashlar solve a.mtx -o x.mtx", 0, "the call went on without it");
    assert_file_holds("x.mtx", &ones, 1e-12);
    expect("ASHLAR_GPUS=none ashlar solve a.mtx", 0, "no GPU");
    matrix_free(&a);
    matrix_free(&ones);
}

int main(void)
{
    setenv("ASHLAR_CUDA_PLUGIN", SIMULATOR, 1);
    setenv("ASHLAR_SIM_GPUS", "3", 1);
    setenv("ASHLAR_GPUS", "0,2", 1);
    setenv("ASHLAR_TILE", "32", 1);
    setenv("ASHLAR_HOST_WIDTH", "8", 1);
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(info_lists_the_gpus),
        SCRATCH_TEST(solve_names_the_gpus_that_took_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
