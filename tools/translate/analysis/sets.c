#include "tools/translate/analysis/sets.h"

#include "tools/translate/base/text.h"

#include <inttypes.h>
#include <isl/ast_build.h>
#include <isl/options.h>

static isl_ctx *context(void)
{
    static isl_ctx *only;
    if (!only) {
        only = isl_ctx_alloc();
        isl_options_set_on_error(only, ISL_ON_ERROR_ABORT);
        isl_options_set_ast_build_scale_strides(only, 0);
    }
    return only;
}

/* The user's own names may be keywords of isl. */
const char *term_text(const struct nest *nest, struct affine x, char letter)
{
    const char *names[CONSTANT] = {0};
    for (int term = 0; term < MOST_LOOPS + nest->variable_count; term++)
        if (x.of[term])
            names[term] = format("%c%d", term < MOST_LOOPS ? letter : 'v', term);
    return affine_text(x, names);
}

const char *scope_text(const struct nest *nest, const struct scope *scope, char letter)
{
    const char *text = "true";
    for (; scope; scope = scope->outer) {
        const char *begin = term_text(nest, scope->begin, letter);
        const char *end = term_text(nest, scope->end, letter);
        const char *counter = format("%c%d", letter, scope->depth - 1);
        text = format("%s and %s %s < %s", text, begin,
                      scope->counter ? format("<= %s", counter) : "", end);
        if (imaxabs(scope->step) > 1)
            text = format("%s and (%s - (%s)) mod %jd = 0", text, counter,
                          scope->step > 0 ? begin : format("%s - 1", end), imaxabs(scope->step));
    }
    return text;
}

const char *counters_text(const struct scope *scope, char letter)
{
    const char *text = "";
    for (int loop = 0; scope && loop < scope->depth; loop++)
        text = joined(text, ", ", format("%c%d", letter, loop));
    return text;
}

const char *tile_text(const struct nest *nest, const struct piece *piece)
{
    const char *text = "true";
    for (int l = 0; l < piece->scope->depth; l++)
        text = format("%s and begin%d <= %s < end%d", text, l, term_text(nest, piece->cuts[l], 'c'),
                      l);
    return text;
}

isl_set *set_of(const struct nest *nest, const char *body)
{
    const char *list = "", *names[MOST_VARIABLES + 2 * MOST_LOOPS];
    int count = 0;
    for (int v = 0; v < nest->variable_count; v++)
        if (nest->variables[v].in_bounds) {
            list = joined(list, ", ", format("v%d", MOST_LOOPS + v));
            names[count++] = nest->variables[v].name;
        }
    for (int l = 0; l < MOST_LOOPS && strstr(body, format("begin%d", l)); l++) {
        list = joined(list, ", ", format("begin%d, end%d", l, l));
        names[count++] = format("ashlar_begin[%d]", l);
        names[count++] = format("ashlar_end[%d]", l);
    }
    isl_set *set = isl_set_read_from_str(context(), format("[%s] -> { %s }", list, body));
    for (int i = 0; i < count; i++)
        set = isl_set_set_dim_name(set, isl_dim_param, (unsigned)i, names[i]);
    return set;
}

bool is_empty(isl_set *set)
{
    const bool empty = isl_set_is_empty(set) == isl_bool_true;
    isl_set_free(set);
    return empty;
}
