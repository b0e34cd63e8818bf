/* Bad arguments, options and environment variables. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/setups.h"

enum { COL = ASHLAR_COL_MAJOR, ROW = ASHLAR_ROW_MAJOR };

static double a[16], b[16];

static void expect_refused(ashlar_status status, const char *message)
{
    describe_case("wanted \"%s\" in \"%s\"", message, ashlar_last_error());
    expect_equal(status, ASHLAR_ERROR_ARGUMENT);
    expect(strstr(ashlar_last_error(), message) != NULL);
    for (int i = 0; i < COUNT(a); i++)
        expect(a[i] == 1 + i % 5 && b[i] == i);
}

static void a_bad_argument_is_named_and_nothing_is_written(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT(a); i++) {
        a[i] = 1 + i % 5;
        b[i] = i;
    }
    const int64_t huge = INT64_C(1) << 31;
    expect_refused(ashlar_dpotrf(NULL, 0, 'L', 4, a, 4, NULL), "dpotrf: layout is 0");
    expect_refused(ashlar_dpotrf(NULL, COL, 'X', 4, a, 4, NULL), "uplo is 'X'");
    expect_refused(ashlar_dpotrf(NULL, COL, '\0', 4, a, 4, NULL), "uplo is");
    expect_refused(ashlar_dpotrf(NULL, COL, 'L', -1, a, 4, NULL), "n is -1");
    expect_refused(ashlar_dpotrf(NULL, COL, 'L', huge, a, huge, NULL), "n is 2147483648");
    expect_refused(ashlar_dpotrf(NULL, COL, 'L', 4, NULL, 4, NULL), "a is NULL");
    expect_refused(ashlar_dpotrf(NULL, COL, 'L', 4, a, 3, NULL), "lda is 3");
    expect_refused(ashlar_dpotrf(NULL, COL, 'L', 1, a, huge, NULL), "lda is 2147483648");
    expect_refused(ashlar_dposv(NULL, COL, 'L', 4, -2, a, 4, b, 4, NULL), "nrhs is -2");
    expect_refused(ashlar_dposv(NULL, ROW, 'L', 2, 3, a, 4, b, 2, NULL), "ldb is 2");
    expect_refused(ashlar_dpotrs(NULL, COL, 'U', 4, 1, a, 4, NULL, 4), "b is NULL");
    expect_refused(ashlar_dsposv(NULL, COL, 'L', 4, 1, a, 4, b, 4, b + 4, 3, NULL, NULL),
                   "ldx is 3");
    expect_refused(ashlar_dpotri(NULL, COL, 'L', 4, a, 0, NULL), "lda is 0");
    expect_refused(ashlar_dpologdet(NULL, 4, a, 4, NULL), "logdet is NULL");
    expect_refused(ashlar_dtrtrs(NULL, COL, 'L', 'N', 'L', 4, 1, a, 4, b, 4, NULL), "diag is 'L'");
    expect_refused(ashlar_dgeqrf(NULL, COL, INT64_MIN, INT64_MAX, a, 4, b), "m is -");
    expect_refused(ashlar_dgeqrf(NULL, COL, 4, 4, a, 4, NULL), "tau is NULL");
    expect_refused(ashlar_dormqr(NULL, COL, 'U', 'N', 4, 4, 2, a, 4, a, b, 4), "side is 'U'");
    expect_refused(ashlar_dormqr(NULL, COL, 'R', 'N', 4, 2, 3, a, 4, a, b, 4), "k is 3");
    expect_refused(ashlar_dorgqr(NULL, COL, 3, 4, 2, a, 4, b), "n is 4");
    expect_refused(ashlar_dgels(NULL, COL, 'N', 2, 4, 1, a, 4, b, 2, NULL), "ldb is 2");
    expect_refused(ashlar_zgels(NULL, COL, 'T', 2, 2, 1, (void *)a, 2, (void *)b, 2, NULL),
                   "trans is 'T'");
    expect_refused(ashlar_dqr_factor(NULL, COL, 7, 4, 4, a, 4, &(ashlar_qr *){NULL}), "tree is 7");
    expect_refused(ashlar_dqr_factor(NULL, COL, ASHLAR_TREE_FLAT, 4, 4, a, 4, NULL), "qr is NULL");
    expect_refused(ashlar_dqr_form(NULL, NULL, 4, a, 4, b, 4), "qr is NULL");

    double wide[6] = {1, 2, 3, 4, 5, 7};
    ashlar_qr *qr = NULL;
    expect_equal(ashlar_dqr_factor(NULL, COL, ASHLAR_TREE_FLAT, 2, 3, wide, 2, &qr), 0);
    expect_refused(ashlar_dqr_apply(NULL, qr, 'L', 'N', 4, 4, wide, 2, b, 4), "m is 4");
    expect_refused(ashlar_dqr_apply(NULL, qr, 'R', 'N', 4, 4, wide, 2, b, 4), "n is 4");
    expect_refused(ashlar_dqr_form(NULL, qr, 3, wide, 2, b, 4), "n is 3");
    expect_refused(ashlar_sqr_form(NULL, qr, 2, (void *)wide, 2, (void *)b, 4),
                   "another precision");
    expect_refused(ashlar_dqr_solve(NULL, qr, 'N', 1, wide, 2, b, 4, NULL), "wide matrix");
    ashlar_qr_destroy(qr);
}

static void letters_may_be_lower_case(void **state)
{
    (void)state;
    double t[4] = {2, 0, 1, 4}, x[2] = {2, 9};
    expect_equal(ashlar_dtrtrs(NULL, COL, 'u', 't', 'n', 2, 1, t, 2, x, 2, NULL), 0);
    expect(x[0] == 1 && x[1] == 2);
}

static int64_t option_of(ashlar_context *context, ashlar_option option)
{
    int64_t value = -2;
    expect_equal(ashlar_get_option(context, option, &value), 0);
    return value;
}

static void variables_set_options_and_options_override_them(void **state)
{
    (void)state;
    static const struct {
        const char *name, *text;
        ashlar_option option;
        int64_t value;
    } cases[] = {
        {"ASHLAR_NUM_THREADS", " 3 ", ASHLAR_OPTION_NUM_THREADS, 3},
        {"OMP_NUM_THREADS", "5,2", ASHLAR_OPTION_NUM_THREADS, 5},
        {"ASHLAR_GPUS", "0, 2", ASHLAR_OPTION_GPUS, 5},
        {"ASHLAR_GPUS", "None", ASHLAR_OPTION_GPUS, 0},
        {"ASHLAR_GPUS", "all", ASHLAR_OPTION_GPUS, ASHLAR_ALL_GPUS},
        {"ASHLAR_TILE", "", ASHLAR_OPTION_TILE, ASHLAR_AUTO},
        {"ASHLAR_HOST_WIDTH", "0", ASHLAR_OPTION_HOST_WIDTH, 0},
        {"ASHLAR_KERNELS", "blas", ASHLAR_OPTION_KERNELS, ASHLAR_KERNELS_BLAS},
        {"ASHLAR_GPU_MEMORY", "3g", ASHLAR_OPTION_GPU_MEMORY, INT64_C(3) << 30},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        ashlar_context *context = NULL;
        describe_case("%s=%s", cases[i].name, cases[i].text);
        setenv(cases[i].name, cases[i].text, 1);
        expect_equal(ashlar_context_create(&context), 0);
        unsetenv(cases[i].name);
        expect_equal(option_of(context, cases[i].option), cases[i].value);
        if (cases[i].option != ASHLAR_OPTION_KERNELS) {
            expect_equal(ashlar_set_option_text(context, cases[i].option, "1"), 0);
            expect_equal(option_of(context, cases[i].option),
                         cases[i].option == ASHLAR_OPTION_GPUS ? 2 : 1);
        }
        ashlar_context_destroy(context);
    }
}

static void a_bad_variable_is_reported_by_name(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"ASHLAR_NUM_THREADS", "0"},   {"ASHLAR_NUM_THREADS", "-1"},
        {"ASHLAR_NUM_THREADS", "two"}, {"ASHLAR_GPUS", "0,"},
        {"ASHLAR_GPUS", "64"},         {"ASHLAR_GPUS", "allx"},
        {"ASHLAR_TILE", "1.5"},        {"ASHLAR_TILE", "99999999999999999999"},
        {"ASHLAR_HOST_WIDTH", "65"},   {"ASHLAR_KERNELS", "sse"},
        {"ASHLAR_GPU_MEMORY", "1T"},   {"ASHLAR_GPU_MEMORY", "9999999999999G"},
        {"ASHLAR_VERBOSE", "yes"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        ashlar_context *context = NULL;
        describe_case("%s=%s", cases[i][0], cases[i][1]);
        setenv("ASHLAR_TILE", "64", 1);
        setenv(cases[i][0], cases[i][1], 1);
        ashlar_status status = ashlar_context_create(&context);
        unsetenv(cases[i][0]);
        unsetenv("ASHLAR_TILE");
        expect_equal(status, ASHLAR_ERROR_SETTING);
        expect(!context && strstr(ashlar_last_error(), cases[i][0]));
    }
    expect_equal(ashlar_set_option(NULL, 99, 1), ASHLAR_ERROR_ARGUMENT);
    expect_equal(ashlar_set_option(NULL, ASHLAR_OPTION_TILE, 0), ASHLAR_ERROR_SETTING);
}

static void only_a_verbose_context_prints_and_then_one_line(void **state)
{
    (void)state;
    FILE *log = tmpfile();
    int saved = dup(STDERR_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    double minus_one = -1, four = 4;
    ashlar_dpotrf(NULL, COL, 'L', 1, &minus_one, 1, NULL);
    ashlar_set_option(NULL, ASHLAR_OPTION_VERBOSE, 1);
    ashlar_dpotrf(NULL, COL, 'L', 1, &four, 1, NULL);
    ashlar_set_option(NULL, ASHLAR_OPTION_VERBOSE, 0);
    dup2(saved, STDERR_FILENO);
    close(saved);

    char line[300] = "";
    rewind(log);
    expect(fgets(line, sizeof line, log) && fgetc(log) == EOF);
    expect(strstr(line, "ashlar: dpotrf n=1 ") == line);
    expect(strstr(line, " host_tasks=1 gpu_tasks=0 gpu_faults=0 ") != NULL);
    fclose(log);
}

static void without_a_plug_in_gpus_all_runs_on_the_host(void **state)
{
    (void)state;
    int64_t count = -1;
    double four = 4;
    setenv("ASHLAR_CUDA_PLUGIN", "no-such-plug-in.so", 1);
    set_option(NULL, ASHLAR_OPTION_GPUS, ASHLAR_ALL_GPUS);
    expect_equal(ashlar_dpotrf(NULL, COL, 'L', 1, &four, 1, NULL), 0);
    expect(four == 2 && statistic(ASHLAR_STATISTIC_HOST_TASKS) == 1);
    expect_equal(ashlar_gpu_count(&count), ASHLAR_ERROR_DEVICE);
    expect(count == 0 && strstr(ashlar_last_error(), "ASHLAR_CUDA_PLUGIN"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_argument_is_named_and_nothing_is_written),
        cmocka_unit_test(letters_may_be_lower_case),
        cmocka_unit_test(variables_set_options_and_options_override_them),
        cmocka_unit_test(a_bad_variable_is_reported_by_name),
        cmocka_unit_test(only_a_verbose_context_prints_and_then_one_line),
        cmocka_unit_test(without_a_plug_in_gpus_all_runs_on_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
