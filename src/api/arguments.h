/* The rules of base/checks.h applied to a call, which also learns its layout and sizes, where its
 * arrays are, and which of them are results. */
#ifndef ASHLAR_API_ARGUMENTS_H
#define ASHLAR_API_ARGUMENTS_H

#include "api/call.h"
#include "base/checks.h"

/* The letter in upper case. */
INLINE char check_letter(struct call *call, const char *name, char letter, const char *allowed)
{
    return require_letter(checker_of(call), name, letter, allowed);
}

/* Whether `trans` asks for the adjoint. */
INLINE bool check_trans(struct call *call, char trans)
{
    return check_letter(call, "trans", trans, is_complex(call->precision) ? "NC" : "NTC") != 'N';
}

INLINE void check_size(struct call *call, const char *name, int64_t size)
{
    require_size(checker_of(call), "", name, size, 0);
}

/* `bound` says what `most` is. */
INLINE void check_at_most(struct call *call, const char *name, int64_t size, int64_t most,
                          const char *bound)
{
    if (size > most)
        REJECT(checker_of(call), "%s is %lld, but must be at most %s, %lld", name, (long long)size,
               bound, (long long)most);
}

INLINE void check_pointer(struct call *call, const char *name, const void *pointer, bool needed)
{
    require_pointer(checker_of(call), name, pointer, needed);
}

INLINE struct view check_shaped(struct call *call, const char *name, struct array array,
                                int64_t rows, int64_t cols, enum shape shape)
{
    struct view stored = require_array(checker_of(call), name, array, rows, cols, true);
    if (name[0] == 'a') {
        call->rows = rows;
        call->cols = cols;
    }
    if (call->residence.may_be_cuda && !call->status)
        residence_check(call, name, view_anew(stored));
    if (call->status)
        stored.rows = stored.cols = 0;
    struct view v =
        view_shaped(call->layout == ASHLAR_ROW_MAJOR ? view_adjoint(stored) : stored, shape);
    if (array.written && !(call->residence.count && is_on_device(call, view_anew(v))))
        exceptions_note_result(&call->exceptions, v);
    return view_anew(v);
}

/* A row-major array is given as the adjoint of its storage, which is the conjugate of its matrix.
 * Every routine commutes with conjugation, so the conjugate results are stored as the right ones.
 */
INLINE struct view check_matrix(struct call *call, const char *name, struct array array,
                                int64_t rows, int64_t cols)
{
    return check_shaped(call, name, array, rows, cols, SHAPE_FULL);
}

/* The n x n matrix `a`, as a lower triangle: an upper one is given as its adjoint. */
INLINE struct view check_triangle(struct call *call, char uplo, int64_t n, struct array a)
{
    bool is_upper = check_letter(call, "uplo", uplo, "LU") == 'U';
    check_size(call, "n", n);
    struct view v = check_shaped(call, "a", a, n, n, is_upper ? SHAPE_UPPER : SHAPE_LOWER);
    return view_anew(is_upper ? view_adjoint(v) : v);
}

INLINE struct view check_square(struct call *call, int64_t n, struct array a)
{
    check_size(call, "n", n);
    return check_matrix(call, "a", a, n, n);
}

INLINE struct view check_right_sides(struct call *call, int64_t n, int64_t nrhs, struct array b)
{
    check_size(call, "nrhs", nrhs);
    return check_matrix(call, "b", b, n, nrhs);
}

/* C op(Q) = (op(Q)^H C^H)^H, so only products from the left are run. Sets the problem's B to C or
 * its adjoint, and says which form of Q to apply to that. */
INLINE void check_product(struct call *call, char side, char trans, int64_t m, int64_t n,
                          struct array c, struct problem *problem)
{
    bool from_right = check_letter(call, "side", side, "LR") == 'R';
    problem->adjoint = check_trans(call, trans) != from_right;
    check_size(call, "m", m);
    check_size(call, "n", n);
    struct view v = check_matrix(call, "c", c, m, n);
    problem->b = from_right ? view_adjoint(v) : v;
}

#endif
