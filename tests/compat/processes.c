/* Runs the client with the drop-in preloaded or opened, and reads from its log where calls went. */
#include <ashlar/ashlar.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/testing.h"

/* The client's calls: 17 routines in four precisions, and two in mixed precision. */
enum { CALLS = 70 };

static char output[1 << 16];

static int count(const char *text)
{
    int found = 0;
    for (const char *at = output; (at = strstr(at, text)); at++)
        found++;
    return found;
}

enum loading { PRELOADED, OPENED, LOADINGS };

static void run(const char *command)
{
    FILE *client = popen(command, "r");
    assert_non_null(client);
    output[fread(output, 1, sizeof output - 1, client)] = '\0';
    int status = pclose(client);
    if (status)
        fputs(output, stderr);
    expect_equal(status, 0);
}

/* `mock` is a library to preload, or "". */
static void run_client(enum loading loading, const char *mock, const char *variables,
                       const char *mode)
{
    char command[4096];
    snprintf(command, sizeof command,
             "ASHLAR_VERBOSE=1 ASHLAR_TILE=8 %s LD_PRELOAD='%s %s' '%s' %s %s 2>&1", variables,
             loading == PRELOADED ? DROP_IN : "", mock, CLIENT, mode,
             loading == OPENED ? "'" DROP_IN "'" : "");
    describe_case("%s %s %s", variables, mode, loading == OPENED ? "opened" : "preloaded");
    run(command);
}

/* Each call has one line, so none of the real library's inner calls came back to Ashlar. */
static void expect_every_call(const char *status)
{
    expect_equal(count(status), CALLS);
    expect_equal(count(" status="), CALLS);
}

static void expect_one_refusal(const char *cause, const char *status)
{
    expect_equal(count(cause), 1);
    expect_equal(count(status), 1);
    expect_equal(count("status=ASHLAR_SUCCESS"), CALLS);
}

static void every_call_reaches_ashlar(void **state)
{
    (void)state;
    for (int loading = 0; loading < LOADINGS; loading++) {
        run_client(loading, "", "", "routines");
        expect_every_call("status=ASHLAR_SUCCESS");
        run_client(loading, "", "ASHLAR_KERNELS=blas", "routines");
        expect_every_call("status=ASHLAR_SUCCESS");
        expect_equal(count("kernels=blas"), CALLS);
    }
}

static void every_naming_reaches_ashlar(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "PREFIX_OF_SYMBOLS=scipy_ LD_PRELOAD='" DROP_IN "' '" CLIENT "'",
        "SUFFIX_OF_SYMBOLS=64_ LD_PRELOAD='" DROP_IN "' '" WIDE_CLIENT "'",
        "PREFIX_OF_SYMBOLS=scipy_ SUFFIX_OF_SYMBOLS=64_ LD_PRELOAD='" DROP_IN "' '" WIDE_CLIENT "'",
        "LD_PRELOAD='" DROP_IN_64 " " ILP64_BLAS "' '" WIDE_CLIENT "'",
    };
    for (size_t k = 0; k < sizeof commands / sizeof *commands; k++) {
        char command[4096];
        snprintf(command, sizeof command, "ASHLAR_VERBOSE=1 %s routines 2>&1", commands[k]);
        describe_case("%s", command);
        run(command);
        expect_every_call("status=ASHLAR_SUCCESS");
    }
}

static void each_module_falls_back_on_its_own_library(void **state)
{
    (void)state;
    run("ASHLAR_TILE=bad LD_PRELOAD='" DROP_IN " " BLAS_DROP_IN "' '" MODULE_HOST "' '" OWN_MODULE_1
        "' '" OWN_MODULE_2 "' 2>&1");
    expect_equal(count("warning: ASHLAR_TILE"), 1);
}

static void the_blas_librarys_variables_limit_the_threads(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "ASHLAR_NUM_THREADS=3 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1",
        "ASHLAR_NUM_THREADS= OPENBLAS_NUM_THREADS=3 OMP_NUM_THREADS=1",
        "ASHLAR_NUM_THREADS= OPENBLAS_NUM_THREADS=0 MKL_NUM_THREADS=3 OMP_NUM_THREADS=1",
        "ASHLAR_NUM_THREADS= OPENBLAS_NUM_THREADS=4 MKL_NUM_THREADS=3",
        "ASHLAR_NUM_THREADS= OPENBLAS_NUM_THREADS=3 MKL_NUM_THREADS=4",
        "ASHLAR_NUM_THREADS= OPENBLAS_NUM_THREADS=many OMP_NUM_THREADS=3",
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        run_client(PRELOADED, "", cases[k], "routines");
        expect(count(" threads=3 ") > 0 && count(" threads=4 ") == 0 && count("warning") == 0);
    }
}

static void it_is_silent_unless_asked(void **state)
{
    (void)state;
    run_client(PRELOADED, "", "ASHLAR_VERBOSE=", "routines");
    assert_string_equal(output, "");
}

static void calls_from_inside_a_kernel_go_to_the_real_library(void **state)
{
    (void)state;
    for (int loading = 0; loading < LOADINGS; loading++) {
        run_client(loading, "", "", "reentry");
        assert_string_equal(output, "");
    }
}

static void a_bad_variable_warns_once(void **state)
{
    (void)state;
    run_client(PRELOADED, "", "ASHLAR_NUM_THREADS=many ASHLAR_KERNELS=z80", "routines");
    expect_equal(count("warning: ASHLAR_NUM_THREADS"), 1);
    expect_equal(count("warning: ASHLAR_KERNELS"), 1);
    expect_every_call("status=ASHLAR_SUCCESS");
}

static void without_memory_the_real_library_does_the_work(void **state)
{
    (void)state;
    for (int loading = 0; loading < LOADINGS; loading++) {
        run_client(loading, NO_MEMORY, "", "routines");
        expect_every_call("status=ASHLAR_ERROR_OUT_OF_MEMORY");
    }
}

/* The module's host makes two calls of its own, with 32-bit integers. */
static void calls_with_64_bit_integers_go_to_the_callers_own_library(void **state)
{
    (void)state;
    for (int in_module = 0; in_module <= 1; in_module++) {
        for (int blas = 0; blas <= 1; blas++) {
            char command[4096];
            snprintf(command, sizeof command, "ASHLAR_VERBOSE=1 LD_PRELOAD='%s' %s 2>&1",
                     blas ? BLAS_DROP_IN : DROP_IN,
                     in_module ? "'" MODULE_HOST "' '" ILP64_MODULE "'" : "'" ILP64_CLIENT "'");
            describe_case("%s", command);
            run(command);
            expect_equal(count("warning: this program's BLAS takes 64-bit integers"), 1);
            expect_equal(count(" status="), in_module && !blas ? 2 : 0);
        }
    }
}

static void the_64_bit_drop_in_leaves_32_bit_callers_to_their_library(void **state)
{
    (void)state;
    run("ASHLAR_VERBOSE=1 LD_PRELOAD='" DROP_IN_64 " liblapack.so.3' '" CLIENT "' routines 2>&1");
    expect_equal(count("warning: this program's BLAS takes 32-bit integers"), 1);
    expect_equal(count(" status="), 0);
}

static void an_ilp64_blas_is_refused_by_the_blas_kernels(void **state)
{
    (void)state;
    expect(dlopen(ILP64_BLAS, RTLD_NOW | RTLD_GLOBAL));
    expect_equal(ashlar_blas_describe(NULL), ASHLAR_ERROR_BLAS);
    expect(strstr(ashlar_last_error(), "64-bit integers (ILP64)"));
}

/* SERIAL_OPENBLAS names a folder that holds that build's libraries. */
static void serial_openblas_is_refused_by_the_blas_kernels(void **state)
{
    (void)state;
    if (!getenv("SERIAL_OPENBLAS"))
        skip();
    run_client(PRELOADED, "", "LD_LIBRARY_PATH=$SERIAL_OPENBLAS ASHLAR_KERNELS=blas", "routines");
    expect_one_refusal("serial build", "status=ASHLAR_ERROR_BLAS");
}

static void a_missing_gpu_warns_once(void **state)
{
    (void)state;
    if (!getenv("ASHLAR_SIM_GPUS"))
        skip();
    run_client(PRELOADED, "", "ASHLAR_GPUS=0,5", "routines");
    expect_one_refusal("ASHLAR_GPUS names GPU 5", "status=ASHLAR_ERROR_SETTING");
}

/* `lost_line` is what the drop-in prints when the mode's last call has no result. */
static void fail_a_gpu_in(const char *mode, const char *lost_line)
{
    int lost = 0, recovered = 0;
    for (int call = 100; call < 2000; call += 61) {
        char variables[128];
        snprintf(variables, sizeof variables,
                 "ASHLAR_GPUS=0 ASHLAR_TILE=16 ASHLAR_HOST_WIDTH=4 ASHLAR_DIRECT_DOWNLOAD=1 "
                 "ASHLAR_SIM_FAIL_AT=%d",
                 call);
        run_client(PRELOADED, "", variables, mode);
        expect_equal(count(lost_line), count("status=ASHLAR_ERROR_DEVICE"));
        lost += count("status=ASHLAR_ERROR_DEVICE");
        recovered += count("went on without it");
    }
    expect(lost > 0 && recovered > 0);
}

static void a_gpu_fault_gives_the_result_or_nan(void **state)
{
    (void)state;
    if (!getenv("ASHLAR_SIM_GPUS"))
        skip();
    fail_a_gpu_in("fault", "dpotrf_ returns info = -1100");
    fail_a_gpu_in("lu-fault", "dgetrf_ returns info = -1100");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_reaches_ashlar),
        cmocka_unit_test(every_naming_reaches_ashlar),
        cmocka_unit_test(each_module_falls_back_on_its_own_library),
        cmocka_unit_test(the_blas_librarys_variables_limit_the_threads),
        cmocka_unit_test(it_is_silent_unless_asked),
        cmocka_unit_test(calls_from_inside_a_kernel_go_to_the_real_library),
        cmocka_unit_test(a_bad_variable_warns_once),
        cmocka_unit_test(without_memory_the_real_library_does_the_work),
        cmocka_unit_test(calls_with_64_bit_integers_go_to_the_callers_own_library),
        cmocka_unit_test(the_64_bit_drop_in_leaves_32_bit_callers_to_their_library),
        cmocka_unit_test(an_ilp64_blas_is_refused_by_the_blas_kernels),
        cmocka_unit_test(serial_openblas_is_refused_by_the_blas_kernels),
        cmocka_unit_test(a_missing_gpu_warns_once),
        cmocka_unit_test(a_gpu_fault_gives_the_result_or_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
