/* Reference BLAS and LAPACK, and how Ashlar's results and floating-point flags must agree with
 * theirs. */
#ifndef ASHLAR_TESTS_API_SPECIAL_VALUES_REFERENCE_H
#define ASHLAR_TESTS_API_SPECIAL_VALUES_REFERENCE_H

#include <fenv.h>

#include "support/ratios.h"
#include "support/setups.h"

enum { ALARMS = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO };

/* Calls a Fortran routine, named without its precision's letter. Returns the alarms that it raised.
 */
#define REFERENCE(type, name, ...) call_reference(type, name, (const void *[16]){__VA_ARGS__})
int call_reference(char type, const char *name, const void *arguments[16]);

#define INTEGER(value) (&(int){(int)(value)})
#define MATRIX(s) (s).data, INTEGER((s).ld)

/* The same elements, by columns. */
struct stored by_columns(struct stored s);

/* Times 2^exponent, part by part. */
struct dense shifted(struct dense a, int exponent);

/* Numbers of size 1 come to just under overflow; or to subnormals that have lost 8 bits. */
int top_exponent(char type);
int subnormal_exponent(char type);

/* An infinity of either sign, or NaN. */
double random_special(void);

/* Overwrites a random element, if there is one. */
void spike(struct stored s, double value);

bool is_all_finite(struct dense a);
bool has_nan(struct dense a);

/* The same elements are finite, and those are within `slack` roundings of the largest, times the
 * order. */
void expect_agreement(char type, struct dense got, struct dense want, double slack);

/* Each infinity is the same too. That does not hold in complex numbers, where the order of the
 * factors decides whether one turns into NaN, or for OpenBLAS's triangular solves. */
void expect_same_infinities(struct dense got, struct dense want);

/* Around Ashlar's call. With `trapping`, any alarm stops the test. */
void begin_watching(bool trapping);
int end_watching(void);

int blas_suite(void);
int lapack_suite(void);

#endif
