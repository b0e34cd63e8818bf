/* The rules of base/checks.h applied to a call, which also learns its layout and sizes, where its
 * arrays are, and which of them are results. */
#ifndef ASHLAR_API_ARGUMENTS_H
#define ASHLAR_API_ARGUMENTS_H

#include "api/call.h"
#include "base/checks.h"

/* The letter in upper case. */
char check_letter(struct call *call, const char *name, char letter, const char *allowed);

/* Whether `trans` asks for the adjoint. */
bool check_trans(struct call *call, char trans);

void check_size(struct call *call, const char *name, int64_t size);

/* `bound` says what `most` is. */
void check_at_most(struct call *call, const char *name, int64_t size, int64_t most,
                   const char *bound);

void check_pointer(struct call *call, const char *name, const void *pointer, bool needed);

/* A row-major array is given as the adjoint of its storage, which is the conjugate of its matrix.
 * Every routine commutes with conjugation, so the conjugate results are stored as the right ones.
 */
struct view check_matrix(struct call *call, const char *name, struct array array, int64_t rows,
                         int64_t cols);

/* The n x n matrix `a`, as a lower triangle: an upper one is given as its adjoint. */
struct view check_triangle(struct call *call, char uplo, int64_t n, struct array a);

/* C op(Q) = (op(Q)^H C^H)^H, so only products from the left are run. Sets the problem's B to C or
 * its adjoint, and says which form of Q to apply to that. */
void check_product(struct call *call, char side, char trans, int64_t m, int64_t n, struct array c,
                   struct problem *problem);

#endif
