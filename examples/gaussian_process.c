/* Chooses a Gaussian process's length scale by maximum likelihood.
 *
 *     cc gaussian_process.c $(pkg-config --cflags --libs ashlar) -lm
 *
 * With covariance K = L L^T and z = L^-1 y, log p(y) = -(z^T z + log det K + n log 2 pi) / 2. The
 * kernel exp(-|s - t| / scale) makes the process Markov, which gives a second formula to check by.
 */
#include <ashlar/ashlar.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };
static const double two_pi = 6.283185307179586, true_scale = 2;
static double t[N], y[N], z[N], k[N][N];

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

static double normal(void)
{
    double radius = sqrt(-2 * log(uniform()));
    return radius * cos(two_pi * uniform());
}

/* Samples the process at irregular times. */
static void observe(void)
{
    y[0] = normal();
    for (int i = 1; i < N; i++) {
        t[i] = t[i - 1] + 0.1 + uniform();
        double rho = exp((t[i - 1] - t[i]) / true_scale);
        y[i] = rho * y[i - 1] + sqrt(1 - rho * rho) * normal();
    }
}

static double log_likelihood(double scale)
{
    for (int i = 0; i < N; i++) {
        z[i] = y[i];
        for (int j = 0; j <= i; j++)
            k[i][j] = exp((t[j] - t[i]) / scale);
    }
    double logdet, squares = 0;
    check(ashlar_dpotrf(NULL, ASHLAR_ROW_MAJOR, 'L', N, *k, N, NULL));
    check(ashlar_dtrtrs(NULL, ASHLAR_ROW_MAJOR, 'L', 'N', 'N', N, 1, *k, N, z, 1, NULL));
    check(ashlar_dpologdet(NULL, N, *k, N, &logdet));
    for (int i = 0; i < N; i++)
        squares += z[i] * z[i];
    return -(squares + logdet + N * log(two_pi)) / 2;
}

static double markov_log_likelihood(double scale)
{
    double sum = y[0] * y[0];
    for (int i = 1; i < N; i++) {
        double rho = exp((t[i - 1] - t[i]) / scale), variance = 1 - rho * rho;
        sum += pow(y[i] - rho * y[i - 1], 2) / variance + log(variance);
    }
    return -(sum + N * log(two_pi)) / 2;
}

int main(void)
{
    double best = -INFINITY, best_scale = 0;
    int agree = 1;
    observe();
    for (int power = 0; power <= 3; power++) {
        double scale = 1 << power;
        double value = log_likelihood(scale), expected = markov_log_likelihood(scale);
        printf("scale %g: log-likelihood %.6f, expected %.6f\n", scale, value, expected);
        agree &= fabs(value - expected) <= 1e-10 * fabs(expected);
        if (value > best) {
            best = value;
            best_scale = scale;
        }
    }
    printf("most likely scale %g, true scale %g\n", best_scale, true_scale);
    return agree && best_scale == true_scale ? EXIT_SUCCESS : EXIT_FAILURE;
}
