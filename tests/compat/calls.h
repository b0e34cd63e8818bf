/* Calls LAPACK's symbols by name in any precision, as a C caller that omits the hidden lengths. */
#ifndef ASHLAR_TESTS_COMPAT_CALLS_H
#define ASHLAR_TESTS_COMPAT_CALLS_H

#include "support/ratios.h"

enum { MOST_ARGUMENTS = 14 };

/* Where the symbols are looked up. It starts as RTLD_DEFAULT. */
extern void *lapack_scope;

/* Appends info to the arguments, and returns it. Stems are the real precisions' own. */
#define LAPACK(type, stem, ...) call_lapack(type, stem, (const void *[MOST_ARGUMENTS]){__VA_ARGS__})
int call_lapack(char type, const char *stem, const void *const arguments[MOST_ARGUMENTS]);

#define INT(value) (&(int){(int)(value)})
#define MATRIX(stored) (stored).data, INT((stored).ld)

struct stored by_columns(char type, struct dense a);

/* `count` NaNs, and one more after them that a routine must leave. */
struct stored workspace(char type, int count);

/* work(1) */
double first_element(struct stored work);

/* Calls each routine with the least legal workspace, and checks its result. */
void check_every_routine(char type, bool lower_case);

#endif
