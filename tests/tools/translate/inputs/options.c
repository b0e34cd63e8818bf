/* Nests that -DOTHER changes in ways that the translator has not seen, all but the first two. */
#include "cases.h"

#include <float.h>

#ifdef OTHER
typedef float real;
typedef unsigned counter;
enum { SHIFT = 2 };
#define HALF 2.0
#define TWO 1 + 1
#define PICK(x, y) ((x) < (y) ? (x) : (y))
#define INNER 3
#define SIZE1 4
#define ROWS(name) double *name = a
#define AT(array, i, j) array[(j)*ld + (i)]
#define late early
#define TRACE(x) x = last
#else
typedef double real;
typedef int counter;
enum { SHIFT = 1 };
#define HALF 2
#define TWO 2
#define PICK(x, y) ((x) > (y) ? (x) : (y))
#define INNER DBL_EPSILON
#define SIZE1 5
#define ROWS(name) double(*name)[SIDE] = a
#define AT(array, i, j) array[i][j]
#define TRACE(x)
#endif
#define OUTER (INNER + 1)
#define SIZE(number) SIZE##number
#define SUM(...) (__VA_ARGS__)

static void unaffected(PARAMETERS)
{
    VECTORS(double);
#pragma scop
    for (int i = 0; i < n; i++)
        C[i] = SUM(A[i] * DBL_MIN + __FLT_EPSILON__ * SIDE);
#pragma endscop
}

/* The last loop over j that starts is not in the last iteration, and none over k does. */
static void counters_after_a_nest(PARAMETERS)
{
    MATRICES(double);
    int i, j = -1;
    unsigned k = 99;
#pragma scop
    for (i = n; i > 0; i -= 2) {
        if (i > 3)
            for (j = 0; j < m + i; j += 3)
                C[i][j] = 1;
        if (i < 7)
            for (int j = 0; j < m; j++)
                B[i][j] = 2;
        if (i > 50)
            for (k = 0; k < 5; k++) {
            }
    }
#pragma endscop
    C[0][0] = i + 100 * j + 1e4 * k;
}

static void element_type(PARAMETERS)
{
    VECTORS(real);
#pragma scop
    for (int i = 0; i < n; i++)
        C[i] = A[i] > 0;
#pragma endscop
}

static void scalar_types(PARAMETERS)
{
    VECTORS(double);
    const real third = (real)1 / 3;
    counter j;
#pragma scop
    for (int i = 0; i < n; i++)
        C[i] = A[i] * third;
    for (int i = 0; i < n; i++)
        C[i] += (real)B[i];
    for (j = 0; j < 9; j++)
        B[j] = j - 5;
#pragma endscop
}

static void values(PARAMETERS)
{
    VECTORS(double);
    const double early = 1;
#ifndef OTHER
    const double late = 2;
#endif
#pragma scop
    for (int i = 0; i < n; i++)
        C[i] = i / HALF;
    for (int i = 0; i < n; i++)
        C[i] += i * TWO;
    for (int i = 0; i < n; i++)
        C[i] += A[i + SHIFT];
    for (int i = 0; i < n; i++)
        C[i] += PICK(A[i], B[i]);
    for (int i = 0; i < n; i++)
        C[i] += OUTER;
    for (int i = 0; i < SIZE(1); i++)
        C[i] += 1;
    for (int i = 0; i < n; i++)
        C[i] += late;
#pragma endscop
    B[0] = early;
}

static void layout(PARAMETERS)
{
    VECTORS(double);
    ROWS(X);
#pragma scop
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            AT(X, i, j) = i;
#pragma endscop
}

/* These are never translated. */
static void counter_that_is_read(PARAMETERS)
{
    VECTORS(double);
    int i = 0, last = 0;
#pragma scop
    for (i = 0; i < n; i++)
        C[i] = 1;
    for (last = 0; last < n; last++)
        A[last] = 1;
#pragma endscop
    TRACE(B[1]);
#ifdef OTHER
    B[0] = i;
#endif
}

static void name_that_is_gone(PARAMETERS)
{
    VECTORS(double);
#ifdef OTHER
#define LENGTH 7
#else
    const int length = n;
#define LENGTH length
#endif
#pragma scop
    for (int i = 0; i < LENGTH; i++)
        C[i] = 1;
#pragma endscop
}

const struct test_case CASES[] = {{"unaffected", unaffected, DOUBLES},
                                  {"element_type", element_type, WHOLE_DOUBLES},
                                  {"scalar_types", scalar_types, DOUBLES},
                                  {"values", values, DOUBLES},
                                  {"layout", layout, DOUBLES},
                                  {"counters_after_a_nest", counters_after_a_nest, DOUBLES},
                                  {"counter_that_is_read", counter_that_is_read, DOUBLES},
                                  {"name_that_is_gone", name_that_is_gone, DOUBLES},
                                  {0}};
