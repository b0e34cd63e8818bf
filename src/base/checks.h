/* The rules for a routine's arguments, which need no C library. Each failure names the routine and
 * the argument, and the first one sticks. What a check returns is then harmless but meaningless. */
#ifndef ASHLAR_BASE_CHECKS_H
#define ASHLAR_BASE_CHECKS_H

#include "base/errors.h"
#include "base/view.h"

/* The routine's name is `prefix` and then `routine`. */
struct checker {
    ashlar_status *status;
    const char *prefix, *routine;
    enum precision precision;
    int layout;
};

/* An array as it was passed. */
struct array {
    const void *data;
    int64_t ld;
    bool written;
};

/* Bare metal's `fail` knows only %s, %c and %lld. */
#define REJECT(x, format, ...)                                                             \
    (*(x).status ? *(x).status                                                             \
                 : (*(x).status = fail(ASHLAR_ERROR_ARGUMENT, "%s%s: " format, (x).prefix, \
                                       (x).routine, __VA_ARGS__)))

/* Not toupper, which follows the locale. */
INLINE char capital(char letter)
{
    return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

INLINE bool is_among(char letter, const char *capitals)
{
    while (*capitals && *capitals != capital(letter))
        capitals++;
    return *capitals;
}

/* The letter in upper case. */
INLINE char require_letter(struct checker x, const char *name, char letter, const char *capitals)
{
    if (!is_among(letter, capitals))
        REJECT(x, "%s is '%c', but must be one of the letters %s", name,
               letter >= ' ' && letter <= '~' ? letter : '?', capitals);
    return capital(letter);
}

INLINE void require_layout(struct checker x)
{
    if (x.layout != ASHLAR_ROW_MAJOR && x.layout != ASHLAR_COL_MAJOR)
        REJECT(x, "layout is %lld, but must be ASHLAR_ROW_MAJOR or ASHLAR_COL_MAJOR",
               (long long)x.layout);
}

/* Of the argument whose name is `prefix` and then `name`. */
INLINE void require_size(struct checker x, const char *prefix, const char *name, int64_t size,
                         int64_t least)
{
    if (size < least || size > INT32_MAX)
        REJECT(x, "%s%s is %lld, but must be from %lld to %lld", prefix, name, (long long)size,
               (long long)least, (long long)INT32_MAX);
}

INLINE void require_pointer(struct checker x, const char *name, const void *pointer, bool needed)
{
    if (needed && !pointer)
        REJECT(x, "%s is NULL", name);
}

/* The storage of a rows x cols matrix, read by columns: for a row-major one, its transpose. The
 * data may be NULL if the matrix is empty or is not `used`. */
INLINE struct view require_array(struct checker x, const char *name, struct array array,
                                 int64_t rows, int64_t cols, bool used)
{
    bool by_rows = x.layout == ASHLAR_ROW_MAJOR;
    struct view stored = view_of(x.precision, array.data, by_rows ? cols : rows,
                                 by_rows ? rows : cols, max64(array.ld, 1));
    require_pointer(x, name, array.data, used && rows > 0 && cols > 0);
    require_size(x, "ld", name, array.ld, stored.rows);
    return stored;
}

#endif
