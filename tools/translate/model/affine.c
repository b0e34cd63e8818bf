#include "tools/translate/model/affine.h"

#include "tools/translate/base/text.h"

#include <inttypes.h>

struct affine affine_term(int term, int64_t coefficient)
{
    struct affine x = {{0}};
    x.of[term] = coefficient;
    return x;
}

struct affine affine_sum(struct affine x, int64_t factor, struct affine y)
{
    for (int term = 0; term <= CONSTANT; term++)
        x.of[term] += factor * y.of[term];
    return x;
}

struct affine affine_successor(struct affine x)
{
    return affine_sum(x, 1, affine_term(CONSTANT, 1));
}

bool affine_equal(struct affine x, struct affine y)
{
    return memcmp(x.of, y.of, sizeof x.of) == 0;
}

bool affine_is_constant(struct affine x)
{
    return affine_equal(x, affine_term(CONSTANT, x.of[CONSTANT]));
}

unsigned affine_counters(struct affine x)
{
    unsigned counters = 0;
    for (int loop = 0; loop < MOST_LOOPS; loop++)
        counters |= (unsigned)(x.of[loop] != 0) << loop;
    return counters;
}

const char *affine_text(struct affine x, const char *const *names)
{
    const char *text = "";
    for (int term = 0; term <= CONSTANT; term++) {
        const int64_t size = imaxabs(x.of[term]);
        if (size == 0)
            continue;
        const char *sign = x.of[term] < 0 ? (*text ? " - " : "-") : (*text ? " + " : "");
        if (term == CONSTANT)
            text = format("%s%s%" PRId64, text, sign, size);
        else if (size == 1)
            text = format("%s%s%s", text, sign, names[term]);
        else
            text = format("%s%s%" PRId64 " * %s", text, sign, size, names[term]);
    }
    return *text ? text : "0";
}
