/* A Gaussian process that takes observations one at a time, and remembers the latest WINDOW.
 *
 *     cc online_gaussian_process.c $(pkg-config --cflags --libs ashlar) -lm
 *
 * An observation costs O(n^2), where factoring the covariance K = L L^T again would cost O(n^3). A
 * new one is a new row of L. The oldest is forgotten by an update: without its first row and
 * column, K is L22 L22^T + l21 l21^T. At the end, L is checked against a fresh factorization.
 */
#include <ashlar/ashlar.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 600, WINDOW = 200 };
static const double noise = 0.1;
static double t[N], y[N];

/* The factor for observations first <= i < first + n starts at l[first][first]. */
static double l[N][N], fresh[WINDOW][WINDOW];

static void check(ashlar_status status)
{
    if (status != ASHLAR_SUCCESS) {
        fprintf(stderr, "%s\n", ashlar_last_error());
        exit(EXIT_FAILURE);
    }
}

/* Park and Miller's generator, so that every machine draws the same data. */
static double uniform(void)
{
    static int64_t state = 1;
    state = state * 48271 % 2147483647;
    return (double)state / 2147483647;
}

static double truth(double time)
{
    return sin(time) + cos(0.3 * time) / 2;
}

static double covariance(int i, int j)
{
    return exp(-pow(t[i] - t[j], 2) / 8) + (i == j ? noise * noise : 0);
}

/* Adds observation i to those from `first` on. Returns what they had predicted for it: the new row
 * of L times L^-1 y. */
static double observe(int first, int i)
{
    int n = i - first;
    double z[WINDOW], *factor = &l[first][first], mean = 0;
    for (int j = first; j <= i; j++) {
        l[i][j] = covariance(i, j);
        z[j - first] = y[j];
    }
    check(ashlar_dpoappend(NULL, ASHLAR_ROW_MAJOR, 'L', n, 1, factor, N, NULL));
    check(ashlar_dtrtrs(NULL, ASHLAR_ROW_MAJOR, 'L', 'N', 'N', n, 1, factor, N, z, 1, NULL));
    for (int j = 0; j < n; j++)
        mean += l[i][first + j] * z[j];
    return mean;
}

static void forget(int oldest)
{
    double *column = &l[oldest + 1][oldest];
    check(ashlar_dpoupdate(NULL, ASHLAR_ROW_MAJOR, 'L', WINDOW - 1, 1, 1, column, N, column + 1, N,
                           NULL));
}

static double distance_from_fresh_factor(int first)
{
    double squares = 0;
    for (int i = 0; i < WINDOW; i++)
        for (int j = 0; j <= i; j++)
            fresh[i][j] = covariance(first + i, first + j);
    check(ashlar_dpotrf(NULL, ASHLAR_ROW_MAJOR, 'L', WINDOW, *fresh, WINDOW, NULL));
    for (int i = 0; i < WINDOW; i++)
        for (int j = 0; j <= i; j++)
            squares += pow(l[first + i][first + j] - fresh[i][j], 2);
    return sqrt(squares);
}

int main(void)
{
    double squares = 0;
    int first = 0;
    for (int i = 0; i < N; i++) {
        t[i] = (i + uniform()) / 25;
        y[i] = truth(t[i]) + noise * sqrt(12) * (uniform() - 0.5);
        if (i - first == WINDOW)
            forget(first++);
        squares += pow(observe(first, i) - truth(t[i]), 2);
    }
    double error = sqrt(squares / N), distance = distance_from_fresh_factor(first);
    printf("predictions miss the signal by %.3f, and observations by %.3f\n", error, noise);
    printf("the factor is within %.1e of a fresh one\n", distance);
    return error < noise && distance < 1e-10 ? EXIT_SUCCESS : EXIT_FAILURE;
}
