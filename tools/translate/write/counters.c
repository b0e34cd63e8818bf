#include "tools/translate/write/counters.h"

#include "tools/translate/write/code.h"

#include <inttypes.h>

/* The value with which a loop's counter fails its test. */
static const char *exit_value(const struct scope *loop, const char *const *names)
{
    const int64_t stride = imaxabs(loop->step);
    const struct affine first =
        loop->step > 0 ? loop->begin : affine_sum(loop->end, -1, affine_term(CONSTANT, 1));
    const struct affine length = affine_sum(loop->end, -1, loop->begin);
    return format("%s + ashlar_trips(%s, %" PRId64 ") * %" PRId64, affine_text(first, names),
                  affine_text(length, names), stride, loop->step);
}

/* The scope around a body, with a loop's iterations in reverse. */
static const char *reversed(const struct scope *scope, const char *const *names, const char *body)
{
    const char *begin = affine_text(scope->begin, names), *end = affine_text(scope->end, names);
    const char *i = scope->counter;
    if (!i)
        return format("if (%s < %s) {\n%s}\n", begin, end, indented(body));
    const char *next = format("(%s -= %" PRId64 ")", i, scope->step);
    return format("for (int64_t %s = %s; %s %s %s;) {\n%s}\n", i, exit_value(scope, names), next,
                  scope->step > 0 ? ">=" : "<", scope->step > 0 ? begin : end, indented(body));
}

/* Runs what is in a scope backwards, and returns at the first loop over the counter. */
static const char *search(const struct nest *nest, const struct scope *outer, const char *counter)
{
    const char *text = "";
    for (const struct scope *scope = nest->last_scope; scope != outer; scope = scope->earlier) {
        if (scope->outer != outer)
            continue;
        const char **names = term_names(nest, scope);
        if (scope->outlives && same(scope->counter, counter))
            return format("%sreturn %s;\n", text, exit_value(scope, names));
        const char *inner = search(nest, scope, counter);
        if (*inner)
            text = joined(text, "", reversed(scope, names, inner));
    }
    return text;
}

static void set_counter(const struct nest *nest, const char *counter, struct function *function)
{
    const char *body = search(nest, NULL, counter), *parameters = "", *arguments = "";
    for (const struct variable *v = nest->variables; v < nest->variables + nest->variable_count;
         v++)
        if (v->in_bounds && mentions(body, v->name)) {
            parameters = joined(parameters, ", ", format("int64_t %s", v->name));
            arguments = joined(arguments, ", ", format("ASHLAR_SCALAR(%s, %s)", v->name, v->type));
        }
    const char *name = format("ashlar_last_%s_%s", nest->label, counter);
    function->definitions =
        format("%sASHLAR_HELPER __attribute__((const)) int64_t %s(%s)\n{\n%s    return "
               "ASHLAR_UNSET;\n}\n\n",
               function->definitions, name, *parameters ? parameters : "void", indented(body));
    function->call =
        format("%s && ASHLAR_SET(%s, %s(%s))", function->call, counter, name, arguments);
}

void set_counters(const struct nest *nest, struct function *function)
{
    const char *done = "";
    for (const struct scope *scope = nest->last_scope; scope; scope = scope->earlier)
        if (scope->outlives && !mentions(done, scope->counter)) {
            done = joined(done, " ", scope->counter);
            set_counter(nest, scope->counter, function);
        }
}
