/* Asks a card how NVIDIA's libraries behave where their manuals are silent. A line that starts with
 * "holds" or "FAILS" is about something that the plug-in relies on; the others only inform. */
#include "problem.h"

#include "base/element.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double canary = -12345;
static bool all_hold = true;

static const char *verdict(bool holds)
{
    all_hold &= holds;
    return holds ? "holds" : "FAILS";
}

/* Factors the n x n array in place, and gives info. */
static int factor(enum method method, int64_t n, double *a, double *tau)
{
    struct factorization f = factorization_new(method, n, n);
    upload(a, f.a, n * n);
    factorization_start(&f);
    int info = factorization_info(&f);
    download(f.a, a, n * n);
    if (method == QR)
        download(f.scalars, tau, n);
    factorization_free(&f);
    return info;
}

/* The residual of the leading k x k block of a Cholesky factor of dominant_matrix(n, n). */
static double leading_residual(int64_t n, const double *factor, int64_t k)
{
    double *a = dominant_matrix(n, n), *l = host_array(k * k);
    for (int64_t j = 0; j < k; j++) {
        memmove(a + j * k, a + j * n, k * sizeof *a);
        memcpy(l + j * k, factor + j * n, k * sizeof *l);
    }
    struct problem leading = problem_of(k, k, a);
    double residual = factor_residual(&leading, CHOLESKY, l, NULL);
    problem_free(&leading);
    free(l);
    return residual;
}

static void ask_about_a_bad_pivot(int64_t n, double value)
{
    int64_t k = n / 2 + 3, first = 1;
    double *a = dominant_matrix(n, n);
    a[(k - 1) * (n + 1)] = value;
    int info = factor(CHOLESKY, n, a, NULL);
    while (first <= n && first != info && a[(first - 1) * (n + 1)] > 0)
        first++;
    say("%s  Xpotrf n=%" PRId64 " with %g at %" PRId64 ": info is %d, and with the diagonal it "
        "gives pivot %" PRId64,
        verdict(first == k), n, value, k, info, first);
    double residual = leading_residual(n, a, k - 1);
    say("%s  and the block before that pivot is valid: residual %.2g",
        verdict(residual < RESIDUAL_LIMIT), residual);
    free(a);
}

/* The plug-in factors a panel again by its own kernels if the diagonal shows such a pivot. */
static void ask_about_a_pivot_with_no_reciprocal(int64_t n, double scale)
{
    int64_t k = n / 2 + 3, spoilt = 0;
    double *a = dominant_matrix(n, n), *column = a + (k - 1) * n;
    for (int64_t i = 0; i < n; i++)
        column[i] *= scale;
    int info = factor(LU, n, a, NULL);
    for (int64_t i = k; i < n; i++)
        spoilt += !isfinite(column[i]);
    say("%s  Xgetrf n=%" PRId64 " with column %" PRId64 " times %g: info is %d, the pivot is %g, "
        "and %" PRId64 " elements below it are not finite",
        verdict(needs_division(view_of(PRECISION_D, a, 1, n, n + 1))), n, k, scale, info,
        column[k - 1], spoilt);
    free(a);
}

static void fill_upper(int64_t n, double *a, double value)
{
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < j; i++)
            a[i + j * n] = value;
}

static int64_t changes_in_upper(int64_t n, const double *a, double value)
{
    int64_t changes = 0;
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < j; i++)
            changes += isnan(value) ? !isnan(a[i + j * n]) : a[i + j * n] != value;
    return changes;
}

static void ask_about_the_other_triangle(int64_t n, double value)
{
    double *a = dominant_matrix(n, n);
    fill_upper(n, a, value);
    int info = factor(CHOLESKY, n, a, NULL);
    double residual = leading_residual(n, a, n);
    int64_t changes = changes_in_upper(n, a, value);
    say("%s  Xpotrf n=%" PRId64 " with %g in the other triangle: info is %d, %" PRId64
        " of them changed, residual %.2g",
        verdict(info == 0 && changes == 0 && residual < RESIDUAL_LIMIT), n, value, info, changes,
        residual);
    free(a);
}

static void ask_about_packed_copies(int64_t n)
{
    double *a = dominant_matrix(n, n), *b = host_array(n * n);
    double *from = device_array(n * n), *to = device_array(n * n), *packed = device_array(n * n);
    fill_upper(n, b, canary);
    upload(a, from, n * n);
    upload(b, to, n * n);
    MUST(cublasDtrttp(card.blas, CUBLAS_FILL_MODE_LOWER, (int)n, from, (int)n, packed));
    MUST(cublasDtpttr(card.blas, CUBLAS_FILL_MODE_LOWER, (int)n, packed, to, (int)n));
    download(to, b, n * n);
    fill_upper(n, a, canary);
    say("%s  trttp and tpttr n=%" PRId64 " copy one triangle exactly and leave the other alone",
        verdict(memcmp((void *)a, (void *)b, n * n * sizeof *a) == 0), n);
    MUST(cudaFree(from));
    MUST(cudaFree(to));
    MUST(cudaFree(packed));
    free(a);
    free(b);
}

/* The squares of the elements leave double precision's range, though the column norms do not. */
static void ask_about_scaled_qr(int64_t n, int exponent)
{
    struct problem p = problem_of(n, n, dominant_matrix(n, n));
    double *a = host_array(n * n), *tau = host_array(n);
    for (int64_t i = 0; i < n * n; i++)
        a[i] = ldexp(p.a[i], exponent);
    int info = factor(QR, n, a, tau);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i <= j; i++)
            a[i + j * n] = ldexp(a[i + j * n], -exponent);
    double residual = factor_residual(&p, QR, a, tau);
    say("%s  Xgeqrf n=%" PRId64 " scaled by 2^%d: info is %d, residual %.2g",
        verdict(info == 0 && residual < RESIDUAL_LIMIT), n, exponent, info, residual);
    problem_free(&p);
    free(a);
    free(tau);
}

/* A call that blocks returns only after the products ahead of it. The first round warms up. */
static void ask_whether_it_blocks(enum method method, int64_t n)
{
    enum { PRODUCTS = 50 };
    struct factorization f = factorization_new(method, n, n);
    double *a = dominant_matrix(n, n), *c = device_array(n * n);
    double in_call = 0, whole = 0;
    for (int round = 0; round < 2; round++) {
        upload(a, f.a, n * n);
        for (int i = 0; i < PRODUCTS; i++)
            multiply(n, n, f.a, f.a, c);
        double start = seconds();
        factorization_start(&f);
        in_call = seconds() - start;
        whole = seconds_when_idle() - start;
    }
    say("       cuSOLVER's %s n=%" PRId64 " %s: it returned after %.3f ms of %.3f ms",
        routine_of(method), n, in_call > whole / 2 ? "blocks" : "does not block", 1e3 * in_call,
        1e3 * whole);
    factorization_free(&f);
    MUST(cudaFree(c));
    free(a);
}

/* With tau = (1, 0, 1), T's second row and column should be zero, and T(0, 2) = -v0^T v2. */
static void ask_about_larft(void)
{
    enum { N = 4, K = 3, V = 0, TAU = N * K, T = TAU + 4, ALL = T + K * K };
    double host[ALL] = {1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 1, [TAU] = 1, 0, 1};
    for (int i = T; i < ALL; i++)
        host[i] = canary;
    double *all = device_array(ALL);
    size_t on_device, on_host;
    upload(host, all, ALL);
    MUST(cusolverDnXlarft_bufferSize(card.solver, card.params, CUBLAS_DIRECT_FORWARD,
                                     CUBLAS_STOREV_COLUMNWISE, N, K, CUDA_R_64F, all + V, N,
                                     CUDA_R_64F, all + TAU, CUDA_R_64F, all + T, K, CUDA_R_64F,
                                     &on_device, &on_host));
    double *device_work = device_array((int64_t)on_device),
           *host_work = host_array((int64_t)on_host);
    MUST(cusolverDnXlarft(card.solver, card.params, CUBLAS_DIRECT_FORWARD, CUBLAS_STOREV_COLUMNWISE,
                          N, K, CUDA_R_64F, all + V, N, CUDA_R_64F, all + TAU, CUDA_R_64F, all + T,
                          K, CUDA_R_64F, device_work, on_device, host_work, on_host));
    download(all, host, ALL);
    const double *t = host + T;
    bool right = t[0] == 1 && t[3] == 0 && t[4] == 0 && t[6] == -1 && t[7] == 0 && t[8] == 1;
    say("       Xlarft with a zero tau is %s: T's rows are (%g %g %g) (%g %g %g) (%g %g %g), "
        "over %g",
        right ? "right" : "wrong", t[0], t[3], t[6], t[1], t[4], t[7], t[2], t[5], t[8], canary);
    MUST(cudaFree(all));
    MUST(cudaFree(device_work));
    free(host_work);
}

int main(void)
{
    card_open();
    const int64_t sizes[] = {30, card.simulated ? 70 : 2000}; /* within one block, and many */
    for (int s = 0; s < 2; s++) {
        ask_about_a_bad_pivot(sizes[s], NAN);
        ask_about_a_bad_pivot(sizes[s], -1);
        ask_about_a_pivot_with_no_reciprocal(sizes[s], 0);
        ask_about_a_pivot_with_no_reciprocal(sizes[s], NAN);
        ask_about_a_pivot_with_no_reciprocal(sizes[s], 0x1p-1050);
        ask_about_the_other_triangle(sizes[s], canary);
        ask_about_the_other_triangle(sizes[s], NAN);
        ask_about_packed_copies(sizes[s]);
        ask_about_scaled_qr(sizes[s], 950);
        ask_about_scaled_qr(sizes[s], -950);
    }
    for (enum method method = 0; method < METHODS; method++)
        ask_whether_it_blocks(method, sizes[1]);
    ask_about_larft();
    return all_hold ? EXIT_SUCCESS : EXIT_FAILURE;
}
