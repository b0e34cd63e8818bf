/* Fits a sea level, its trend and three tides to a year of hourly gauge readings.
 *
 *     cc least_squares.c $(pkg-config --cflags --libs ashlar) -lm
 *
 * The readings are made from known coefficients and noise, and the fit must recover both. */
#include <ashlar/ashlar.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { HOURS = 8760, TIDES = 3, TERMS = 2 + 2 * TIDES };
static const double two_pi = 6.283185307179586, noise = 0.05;
static const double periods[TIDES] = {12.4206012, 12, 23.9344721}; /* M2, S2 and K1, in hours */
static const double truth[TERMS] = {3.2, 0.04, 1.1, -0.6, 0.3, 0.2, -0.15, 0.1}; /* metres */
static double a[TERMS][HOURS], b[HOURS];

/* Mean 0 and variance 1, from Park and Miller's generator. */
static double disturbance(void)
{
    static int64_t state = 1;
    state = state * 48271 % 2147483647;
    return sqrt(12) * ((double)state / 2147483647 - 0.5);
}

static void observe(void)
{
    for (int hour = 0; hour < HOURS; hour++) {
        a[0][hour] = 1;
        a[1][hour] = (double)hour / HOURS - 0.5;
        for (int tide = 0; tide < TIDES; tide++) {
            a[2 + 2 * tide][hour] = cos(two_pi * hour / periods[tide]);
            a[3 + 2 * tide][hour] = sin(two_pi * hour / periods[tide]);
        }
        b[hour] = noise * disturbance();
        for (int term = 0; term < TERMS; term++)
            b[hour] += a[term][hour] * truth[term];
    }
}

int main(void)
{
    observe();
    if (ashlar_dgels(NULL, ASHLAR_COL_MAJOR, 'N', HOURS, TERMS, 1, *a, HOURS, b, HOURS, NULL)) {
        fprintf(stderr, "%s\n", ashlar_last_error());
        return EXIT_FAILURE;
    }

    /* The coefficients replace the first readings, and the rest have the residual's norm. */
    double squares = 0;
    for (int i = TERMS; i < HOURS; i++)
        squares += b[i] * b[i];
    double deviation = sqrt(squares / (HOURS - TERMS));
    printf("noise %.4f m, true %.4f m\n", deviation, noise);
    int good = fabs(deviation - noise) <= 0.02 * noise;

    /* Four standard errors of the trend, which is the least certain term. */
    double bound = 4 * noise * sqrt(12.0 / HOURS);
    for (int term = 0; term < TERMS; term++) {
        printf("term %d: %7.4f m, true %7.4f m\n", term + 1, b[term], truth[term]);
        good &= fabs(b[term] - truth[term]) <= bound;
    }
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
