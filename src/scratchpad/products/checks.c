#include "scratchpad/products/checks.h"

char checked_letter(struct arguments *x, const char *name, char letter, const char *allowed)
{
    char capital = (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
    for (const char *each = allowed; *each; each++)
        if (*each == capital)
            return capital;
    REJECT(x, "%s is '%c', but must be one of the letters %s", name,
           letter >= ' ' && letter <= '~' ? letter : '?', allowed);
    return *allowed;
}

static void check_range(struct arguments *x, const char *prefix, const char *name, int64_t value,
                        int64_t least)
{
    if (value < least || value > INT32_MAX)
        REJECT(x, "%s%s is %lld, but must be from %lld to %lld", prefix, name, (long long)value,
               (long long)least, (long long)INT32_MAX);
}

void check_dimensions(struct arguments *x)
{
    if (x->layout != ASHLAR_ROW_MAJOR && x->layout != ASHLAR_COL_MAJOR)
        REJECT(x, "layout is %lld, but must be ASHLAR_ROW_MAJOR or ASHLAR_COL_MAJOR",
               (long long)x->layout);
    check_range(x, "", "m", x->m, 0);
    check_range(x, "", "n", x->n, 0);
    check_range(x, "", "k", x->k, 0);
}

/* A row-major array is the transpose of the same memory read by columns. */
struct operand checked_matrix(struct arguments *x, const char *name, struct given array, char trans,
                              int64_t rows, int64_t cols, enum structure structure)
{
    bool by_rows = x->layout == ASHLAR_ROW_MAJOR, flipped = by_rows != (trans != 'N');
    struct view stored = view_of(x->precision, array.data, flipped ? cols : rows,
                                 flipped ? rows : cols, max64(array.ld, 1));
    if (structure != GENERAL)
        stored.shape = (checked_letter(x, "uplo", x->uplo, "LU") == 'L') != by_rows ? SHAPE_LOWER
                                                                                    : SHAPE_UPPER;
    check_range(x, "ld", name, array.ld, stored.rows);
    if (!array.data && rows > 0 && cols > 0 && (array.written || !factor_is(x->alpha, 0)))
        REJECT(x, "%s is NULL", name);
    struct operand o = operand_of(stored, structure);
    o = by_rows ? operand_transposed(o) : o;
    return trans == 'N' ? o : trans == 'T' ? operand_transposed(o) : operand_adjoint(o);
}
