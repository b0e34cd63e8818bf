/* Calls LAPACK's symbols by name in any precision, as a C caller that omits the hidden lengths. */
#ifndef ASHLAR_TESTS_COMPAT_CALLS_H
#define ASHLAR_TESTS_COMPAT_CALLS_H

#include "support/ratios.h"

enum { MOST_ARGUMENTS = 14 };

#ifdef WIDE_INTEGERS
typedef int64_t integer;
#else
typedef int integer;
#endif

/* Where the symbols are looked up. It starts as RTLD_DEFAULT. The variables PREFIX_OF_SYMBOLS and
 * SUFFIX_OF_SYMBOLS add to their names. */
extern void *lapack_scope;

/* Appends info to the arguments, and returns it. Stems are the real precisions' own. */
#define LAPACK(type, stem, ...) call_lapack(type, stem, (const void *[MOST_ARGUMENTS]){__VA_ARGS__})
integer call_lapack(char type, const char *stem, const void *const arguments[MOST_ARGUMENTS]);

#define INT(value) (&(integer){(integer)(value)})
#define REAL(type, value) (by_columns(type, scaled(identity(1, 1), value)).data)
#define MATRIX(stored) (stored).data, INT((stored).ld)

struct stored by_columns(char type, struct dense a);

/* `count` NaNs, and one more after them that a routine must leave. */
struct stored workspace(char type, int count);

/* work(1) */
double first_element(struct stored work);

/* What follows lwork in geqp3 and gelsy: rwork, or in a real routine info. */
#define RWORK(type, n) (is_complex_type(type) ? workspace(type, n).data : NULL)

/* As lu_ratio, for LAPACK's integers. */
double getrf_ratio(char type, struct dense a, struct stored factors, const integer *ipiv);

/* Column k is column order[k] of A, counted from 1. */
struct dense columns_in_order(struct dense a, const integer *order);

/* Calls each routine with the least legal workspace, and checks its result. */
void check_every_routine(char type, bool lower_case);

#endif
