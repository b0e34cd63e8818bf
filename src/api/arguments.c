#include "api/arguments.h"

#include <inttypes.h>
#include <string.h>

void check_layout(struct call *call, int layout)
{
    call->layout = layout;
    if (layout != ASHLAR_ROW_MAJOR && layout != ASHLAR_COL_MAJOR)
        call_fail(call, ASHLAR_ERROR_ARGUMENT,
                  "layout is %d, but must be ASHLAR_ROW_MAJOR or ASHLAR_COL_MAJOR", layout);
}

/* Not toupper, which follows the locale. */
char check_letter(struct call *call, const char *name, char letter, const char *allowed)
{
    char capital = (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
    if (!capital || !strchr(allowed, capital))
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "%s is '%c', but must be one of the letters %s",
                  name, letter >= ' ' && letter <= '~' ? letter : '?', allowed);
    return capital;
}

bool check_trans(struct call *call, char trans)
{
    return check_letter(call, "trans", trans, is_complex(call->precision) ? "NC" : "NTC") != 'N';
}

void check_at_most(struct call *call, const char *name, int64_t size, int64_t most,
                   const char *bound)
{
    if (size > most)
        call_fail(call, ASHLAR_ERROR_ARGUMENT,
                  "%s is %" PRId64 ", but must be at most %s, %" PRId64, name, size, bound, most);
}

void check_size(struct call *call, const char *name, int64_t size)
{
    if (size < 0)
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "%s is %" PRId64 ", but must not be negative", name,
                  size);
    check_at_most(call, name, size, INT32_MAX, "the limit");
}

void check_pointer(struct call *call, const char *name, const void *pointer, bool needed)
{
    if (needed && !pointer)
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "%s is NULL", name);
}

static struct view check_shaped(struct call *call, const char *name, struct array array,
                                int64_t rows, int64_t cols, enum shape shape)
{
    bool by_rows = call->layout == ASHLAR_ROW_MAJOR;
    struct view stored = view_of(call->precision, array.data, by_rows ? cols : rows,
                                 by_rows ? rows : cols, max64(array.ld, 1));
    check_pointer(call, name, array.data, rows > 0 && cols > 0);
    if (array.ld < stored.rows || array.ld > INT32_MAX)
        call_fail(call, ASHLAR_ERROR_ARGUMENT,
                  "ld%s is %" PRId64 ", but must be from %" PRId64 " to %" PRId32, name, array.ld,
                  stored.rows, INT32_MAX);
    if (name[0] == 'a') {
        call->rows = rows;
        call->cols = cols;
    }
    if (!call->status)
        residence_check(call, name, stored);
    if (call->status)
        stored.rows = stored.cols = 0;
    struct view v = view_shaped(by_rows ? view_adjoint(stored) : stored, shape);
    if (array.written && !is_on_device(call, v))
        exceptions_note_result(&call->exceptions, v);
    return v;
}

struct view check_matrix(struct call *call, const char *name, struct array array, int64_t rows,
                         int64_t cols)
{
    return check_shaped(call, name, array, rows, cols, SHAPE_FULL);
}

struct view check_triangle(struct call *call, char uplo, int64_t n, struct array a)
{
    bool is_upper = check_letter(call, "uplo", uplo, "LU") == 'U';
    check_size(call, "n", n);
    struct view v = check_shaped(call, "a", a, n, n, is_upper ? SHAPE_UPPER : SHAPE_LOWER);
    return is_upper ? view_adjoint(v) : v;
}
