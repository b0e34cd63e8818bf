#include "tools/translate/model/nest.h"

#include "tools/translate/base/text.h"

#include <inttypes.h>

bool same_element(const struct access *x, const struct access *y)
{
    return x->array == y->array && memcmp(x->index, y->index, sizeof x->index) == 0;
}

const struct scope *loop_at(const struct scope *scope, int loop)
{
    while (!scope->counter || scope->depth > loop + 1)
        scope = scope->outer;
    return scope;
}

struct affine progress(const struct scope *scope, int loop)
{
    return affine_term(loop, loop_at(scope, loop)->step < 0 ? -1 : 1);
}

bool is_rectangular(const struct scope *scope)
{
    for (; scope; scope = scope->outer)
        if (scope->step != 1 || affine_counters(scope->begin) || affine_counters(scope->end))
            return false;
    return true;
}

bool is_skewed(const struct piece *piece, int loop)
{
    return affine_counters(piece->cuts[loop]) != 1U << loop;
}

bool is_ragged(const struct piece *piece)
{
    for (int loop = 0; loop < piece->scope->depth; loop++)
        if (is_skewed(piece, loop) || imaxabs(loop_at(piece->scope, loop)->step) > 1)
            return true;
    return false;
}

bool may_keep(const struct expression *value)
{
    return value->kept || (value->kind == CHOICE &&
                           (may_keep(value->operands[1]) || may_keep(value->operands[2])));
}

bool is_accessed(const struct piece *piece, const struct access *x, unsigned when)
{
    for (const struct access *y = piece->accesses; y; y = y->next)
        if (y->when <= when && same_element(x, y))
            return true;
    return false;
}

const struct access *optional_access(const struct piece *piece)
{
    for (const struct access *x = piece->accesses; x; x = x->next)
        if (x->array->storage == CALLERS && !is_accessed(piece, x, IF_ELEMENTS_SAY))
            return x;
    return NULL;
}

const char **term_names(const struct nest *nest, const struct scope *scope)
{
    const char **names = lasting(CONSTANT, sizeof *names);
    for (int loop = 0; scope && loop < scope->depth; loop++)
        names[loop] = loop_at(scope, loop)->counter;
    for (int v = 0; v < nest->variable_count; v++)
        names[MOST_LOOPS + v] = nest->variables[v].name;
    return names;
}
