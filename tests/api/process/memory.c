/* How much memory the routines take. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "api/process/probes.h"

#define MIB (INT64_C(1) << 20)

static int64_t resident_bytes(const char *field)
{
    return process_status(field) * 1024;
}

/* Whole numbers from -8 to 7, with no pattern. */
static double element(int64_t index)
{
    uint64_t mixed = (uint64_t)(index + 1) * 0x9e3779b97f4a7c15U;
    return (double)((mixed ^ mixed >> 31) * 0xd6e8feb86659fd93U >> 60) - 8;
}

static double *generated(int64_t count)
{
    double *a = allocate(count, sizeof *a);
    for (int64_t i = 0; i < count; i++)
        a[i] = element(i);
    return a;
}

enum { TALL = 20000000 };
static ashlar_tree tree;

/* Q R is A, and Q^T takes A's last column to R's. */
static bool tall_qr_is_right_in_proportionate_memory(void)
{
    const int64_t m = TALL, n = 4, bytes = m * n * 8;
    double *a = generated(m * n), *q = generated(m * n), *last = q + (n - 1) * m;
    int64_t before = resident_bytes("VmRSS:");
    ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 2);
    ashlar_qr *qr = NULL;
    if (ashlar_dqr_factor(NULL, ASHLAR_COL_MAJOR, tree, m, n, a, m, &qr) ||
        ashlar_dqr_apply(NULL, qr, 'L', 'T', m, 1, a, m, last, m))
        return false;
    double applied = 0, formed = 0, tolerance = 30 * (double)m * 0x1p-53 * 8;
    for (int64_t i = 0; i < m; i++)
        applied += fabs(last[i] - (i < n ? a[i + (n - 1) * m] : 0)) / (double)m;
    if (ashlar_dqr_form(NULL, qr, n, a, m, q, m))
        return false;
    for (int64_t j = 0; j < n; j++) {
        for (int64_t i = 0; i < m; i++) {
            double error = element(i + j * m);
            for (int64_t k = 0; k <= j; k++)
                error -= q[i + k * m] * a[k + j * m];
            formed += fabs(error) / (double)m;
        }
    }
    return applied < tolerance && formed < tolerance &&
           resident_bytes("VmHWM:") - before < bytes / 10;
}

static void twenty_million_rows_take_memory_in_proportion(void **state)
{
    (void)state;
    for (tree = ASHLAR_TREE_COLUMN; tree <= ASHLAR_TREE_BINARY; tree++)
        expect_in_child(tall_qr_is_right_in_proportionate_memory);
}

/* A P and R have the same inner products. */
static bool tall_geqp3_is_right_in_proportionate_memory(void)
{
    enum { N = 4 };
    const int64_t m = TALL;
    double *a = generated(m * N), tau[N], gram[N][N] = {0}, error = 0;
    for (int64_t i = 0; i < m; i++)
        for (int j = 0; j < N * N; j++)
            gram[j / N][j % N] += a[i + j / N * m] * a[i + j % N * m];
    int64_t jpvt[N] = {0}, before = resident_bytes("VmRSS:");
    ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 2);
    if (ashlar_dgeqp3(NULL, ASHLAR_COL_MAJOR, m, N, a, m, jpvt, tau))
        return false;
    for (int64_t j = 0; j < N; j++) {
        for (int64_t i = 0; i <= j; i++) {
            double rest = gram[jpvt[i] - 1][jpvt[j] - 1];
            for (int64_t k = 0; k <= i; k++)
                rest -= a[k + i * m] * a[k + j * m];
            error += fabs(rest) / gram[0][0];
        }
    }
    return error < 30 * (double)m * 0x1p-53 && resident_bytes("VmHWM:") - before < m * N * 8 / 10;
}

static bool deficient;

/* B is A's first column. If the last is too, the solution of least norm takes half of each. */
static bool tall_gelsy_is_right_in_proportionate_memory(void)
{
    enum { N = 4 };
    const int64_t m = TALL;
    double *a = generated(m * N), *b = generated(m), last = deficient ? 0.5 : 0;
    if (deficient)
        memcpy(a + (N - 1) * m, b, m * sizeof *b);
    int64_t jpvt[N] = {0}, rank = 0, before = resident_bytes("VmRSS:");
    ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 2);
    if (ashlar_dgelsy(NULL, ASHLAR_COL_MAJOR, m, N, 1, a, m, b, m, jpvt, 1e-6, &rank))
        return false;
    double error = fabs(b[0] - (1 - last)) + fabs(b[1]) + fabs(b[2]) + fabs(b[3] - last);
    return rank == N - deficient && error < 30 * (double)m * 0x1p-53 &&
           resident_bytes("VmHWM:") - before < m * N * 8 / 10;
}

static void twenty_million_rows_are_pivoted_in_place(void **state)
{
    (void)state;
    expect_in_child(tall_geqp3_is_right_in_proportionate_memory);
    for (int i = 0; i < 2; i++) {
        deficient = i;
        describe_case("deficient: %d", deficient);
        expect_in_child(tall_gelsy_is_right_in_proportionate_memory);
    }
}

static int64_t rows, cols;

static bool factoring_takes_a_tenth_and_64_mib(void)
{
    double *a = generated(rows * cols), *tau = generated(cols);
    int64_t before = resident_bytes("VmRSS:");
    ashlar_set_option(NULL, ASHLAR_OPTION_GPUS, 0);
    ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 2);
    for (int64_t i = 0; i < cols; i++)
        a[i + i * rows] = 8 * (double)cols;
    return !ashlar_dpotrf(NULL, ASHLAR_COL_MAJOR, 'L', cols, a, rows, NULL) &&
           !ashlar_dgeqrf(NULL, ASHLAR_COL_MAJOR, rows, cols, a, rows, tau) &&
           resident_bytes("VmHWM:") - before < rows * cols * 8 / 10 + 64 * MIB;
}

static int layout;

static bool lu_takes_a_tenth_and_64_mib(void)
{
    double *a = generated(rows * cols);
    int64_t *ipiv = allocate(cols, sizeof *ipiv), before = resident_bytes("VmRSS:");
    int64_t ld = layout == ASHLAR_COL_MAJOR ? rows : cols;
    ashlar_set_option(NULL, ASHLAR_OPTION_GPUS, 0);
    ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 2);
    return !ashlar_dgetrf(NULL, layout, rows, cols, a, ld, ipiv, NULL) &&
           (rows != cols || !ashlar_dgetri(NULL, layout, cols, a, ld, ipiv, NULL)) &&
           resident_bytes("VmHWM:") - before < rows * cols * 8 / 10 + 64 * MIB;
}

static void lu_takes_little_beside_the_matrix_in_either_layout(void **state)
{
    (void)state;
    const int64_t shapes[][2] = {{4500, 4500}, {20000, 1000}, {400000, 128}, {TALL, 4}};
    for (int i = 0; i < 2 * COUNT(shapes); i++) {
        rows = shapes[i / 2][0];
        cols = shapes[i / 2][1];
        layout = ASHLAR_ROW_MAJOR + i % 2;
        describe_case("shape %d, layout %d", i / 2, layout);
        expect_in_child(lu_takes_a_tenth_and_64_mib);
    }
}

static void potrf_and_geqrf_take_little_beside_the_matrix(void **state)
{
    (void)state;
    const int64_t shapes[][2] = {{6000, 6000}, {20000, 1000}, {400000, 128}};
    for (int i = 0; i < COUNT(shapes); i++) {
        rows = shapes[i][0];
        cols = shapes[i][1];
        describe_case("shape %d", i);
        expect_in_child(factoring_takes_a_tenth_and_64_mib);
    }
}

static bool a_tall_complex_qr_reserves_a_tenth_and_64_mib(void)
{
    const int64_t m = 1000000, n = 96;
    void *a = generated(2 * m * n), *tau = generated(2 * n);
    int64_t before = resident_bytes("VmSize:");
    ashlar_set_option(NULL, ASHLAR_OPTION_GPUS, 0);
    ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 1);
    return !ashlar_zgeqrf(NULL, ASHLAR_COL_MAJOR, m, n, a, m, tau) &&
           resident_bytes("VmSize:") - before < m * n * 16 / 10 + 64 * MIB;
}

static void untouched_workspace_is_within_the_bound_too(void **state)
{
    (void)state;
    expect_in_child(a_tall_complex_qr_reserves_a_tenth_and_64_mib);
}

static int64_t headroom;

static bool a_tight_address_space_gives_a_status_or_the_factor(void)
{
    const int64_t n = 800;
    double *a = generated(n * n), *tau = generated(n);
    ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 8);
    struct rlimit limit = {resident_bytes("VmSize:") + headroom, RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &limit);
    ashlar_status status = ashlar_dgeqrf(NULL, ASHLAR_COL_MAJOR, n, n, a, n, tau);

    /* Either way the last column keeps its norm, and on failure its elements too. */
    double before = 0, after = 0;
    bool same = true;
    for (int64_t i = (n - 1) * n; i < n * n; i++) {
        before += element(i) * element(i);
        after += a[i] * a[i];
        same &= a[i] == element(i);
    }
    if (status)
        return status == ASHLAR_ERROR_OUT_OF_MEMORY && same && headroom < 32 * MIB;
    return !same && fabs(after - before) < 30 * (double)n * 0x1p-53 * before;
}

static void ulimit_v_gives_a_status_or_fewer_threads(void **state)
{
    (void)state;
    for (headroom = MIB; headroom < 64 * MIB; headroom += 3 * MIB)
        expect_in_child(a_tight_address_space_gives_a_status_or_the_factor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twenty_million_rows_take_memory_in_proportion),
        cmocka_unit_test(twenty_million_rows_are_pivoted_in_place),
        cmocka_unit_test(potrf_and_geqrf_take_little_beside_the_matrix),
        cmocka_unit_test(lu_takes_little_beside_the_matrix_in_either_layout),
        cmocka_unit_test(untouched_workspace_is_within_the_bound_too),
        cmocka_unit_test(ulimit_v_gives_a_status_or_fewer_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
