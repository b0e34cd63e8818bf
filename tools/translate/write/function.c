#include "tools/translate/write/function.h"

#include "tools/translate/analysis/polyhedra.h"
#include "tools/translate/write/counters.h"
#include "tools/translate/write/gain.h"
#include "tools/translate/write/product.h"
#include "tools/translate/write/tiled.h"

static const char *decline_if(const char *condition)
{
    return *condition ? format("if (%s)\n    return 0;\n", condition) : "";
}

/* A scalar that a pointer may lead to could be overwritten by the nest, as an array could. */
static bool is_in_memory(const struct variable *v)
{
    return v->storage < EXPANDED && (v->subscripts || v->exposed);
}

static const char *span_line(const struct nest *nest, const struct variable *v, const char **misfit)
{
    const char *span = format("ashlar_at_%s, 0, 1", v->name);
    if (v->subscripts) {
        const struct span rows = array_span(nest, v, ROW), cols = array_span(nest, v, COL);
        const struct span offsets =
            offsets_of(nest, v, (struct span[]){rows, cols, array_span(nest, v, PLANE)});
        span = format("%s, %s, %s", v->name, offsets.begin, offsets.end);
        if (v->subscripts >= 2)
            *misfit =
                joined(*misfit, " || ", format("%s > %s", operand(cols.end), stride_text(nest, v)));
        if (v->subscripts == 3)
            *misfit = format("%s || %s > ashlar_rows_%s", *misfit, operand(rows.end), v->name);
    }
    return format("const struct ashlar_span ashlar_span_%s = ASHLAR_SPAN(%s);\n", v->name, span);
}

/* One that would take more than `most_bytes` leaves the work to the original loop. */
static const char *temporaries(const struct nest *nest, const char *most_bytes)
{
    const char *text = "";
    for (const struct variable *v = nest->variables; v < nest->variables + nest->variable_count;
         v++) {
        if (v->storage != EXPANDED)
            continue;
        const char *rows = operand(array_span(nest, v, ROW).end), *ld = stride_text(nest, v);
        const char *too_large =
            format("(double)%s * (double)%s * sizeof(%s) > %s", rows, ld, v->type, most_bytes);
        text = format("%sconst int64_t %s = %s;\n%s"
                      "__attribute__((cleanup(ashlar_free))) %s *%s = "
                      "__builtin_malloc((size_t)(%s * %s) * sizeof *%s);\n%s",
                      text, ld, array_span(nest, v, COL).end, decline_if(too_large), v->type,
                      v->name, rows, ld, v->name, decline_if(format("!%s", v->name)));
    }
    return text;
}

/* The dependences take elements with different subscripts to be different. So subscripts must lie
 * within their bounds, and a written array must meet nothing else. */
static const char *memory_checks(const struct nest *nest)
{
    const char *spans = "", *misfit = "", *overlaps = "", *bytes = "0x1p24";
    for (int i = 0; i < nest->variable_count; i++) {
        const struct variable *v = &nest->variables[i];
        if (!is_in_memory(v))
            continue;
        spans = joined(spans, "", span_line(nest, v, &misfit));
        bytes = format("%s + ASHLAR_SPAN_BYTES(ashlar_span_%s)", bytes, v->name);
        for (const struct variable *w = nest->variables; w < v; w++)
            if (is_in_memory(w) && (v->written || w->written))
                overlaps = joined(
                    overlaps, " || ",
                    format("ASHLAR_OVERLAP(ashlar_span_%s, ashlar_span_%s)", w->name, v->name));
    }
    const char *checks = joined(decline_if(overlaps), "", temporaries(nest, bytes));
    return format("%s%s%s", decline_if(misfit), *checks ? spans : "", checks);
}

static const char *parameters_for(const struct nest *nest, const struct variable *v)
{
    (void)nest;
    const char *name = v->name;
    if (!v->subscripts)
        return format("%s %s%s", passed_type(v), name,
                      v->exposed ? format(", const %s *ashlar_at_%s", v->type, name) : "");
    return format("%s%s *%s%s%s", v->written ? "" : "const ", v->type, name,
                  v->subscripts == 3 ? format(", int64_t ashlar_rows_%s", name) : "",
                  v->subscripts >= 2 ? format(", int64_t ashlar_ld_%s", name) : "");
}

/* The original loops keep a sum in a register only if its address is never taken. Only a scalar
 * that the nest begins by reading is sure to have a value to copy. */
static bool is_copied(const struct nest *nest, const struct variable *v)
{
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next)
        for (const struct access *x = piece->accesses; x; x = x->next)
            if (x->array == v)
                return v->storage == CALLERS_SCALAR && !v->exposed && !x->written &&
                       x->when == ALWAYS;
    return false;
}

static const char *arguments_for(const struct nest *nest, const struct variable *v)
{
    if (v->storage == CALLERS_SCALAR)
        return format("(void *)&%s%s", is_copied(nest, v) ? "ashlar_copy_" : "", v->name);
    if (v->subscripts)
        return format("ASHLAR_%dD(%s, %s)", v->subscripts, v->name, v->type);
    return format("ASHLAR_SCALAR(%s, %s)%s", v->name, v->type,
                  v->exposed ? format(", (const void *)&%s", v->name) : "");
}

static const char *passing_all(const struct nest *nest,
                               const char *(*text)(const struct nest *, const struct variable *))
{
    const char *list = "";
    for (int i = 0; i < nest->variable_count; i++)
        if (nest->variables[i].storage < EXPANDED)
            list = joined(list, ", ", text(nest, &nest->variables[i]));
    return list;
}

static const char *call_text(const struct nest *nest)
{
    const char *call = format("ashlar_nest_%s(%s)", nest->label, passing_all(nest, arguments_for));
    for (const struct variable *v = nest->variables; v < nest->variables + nest->variable_count;
         v++)
        if (is_copied(nest, v))
            call = format("ASHLAR_WITH_COPY(%s, %s)", v->name, call);
    return call;
}

struct place {
    const struct nest *nest;
    const char **names;
};

static const char *in_place(const void *self, const struct access *x)
{
    const struct place *p = self;
    return format("%s[%s]", x->array->name,
                  offset_text(p->nest, x->array, element_row(x, p->names),
                              affine_text(x->index[COL], p->names)));
}

/* Once one piece has run, it is too late for the original loop. */
static const char *fallback(const struct nest *nest, const struct piece *piece)
{
    if (!nest->pieces->next)
        return "\n    return 0;\n";
    const struct place place = {nest, term_names(nest, piece->scope)};
    const char *statements = statements_text(piece, (struct spelling){in_place, &place, ""});
    return format(" {\n%s}\n", indented(loops_around(nest, piece, false, statements)));
}

struct function function_for(const struct nest *nest, const struct mapping *mapping)
{
    const char *definitions = "", *summary = "", *steps = "", *applies = applicability(nest);
    struct gate gate = {nest, format("ashlar_try_%s", nest->label), .always = mapping};
    int number = 1;
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next, number++) {
        const char *name = format("ashlar_%s_%d", nest->label, number);
        struct step step;
        if (!product_step(nest, piece, name, &step))
            step = tiled_step(nest, piece, name, mapping);
        definitions = joined(definitions, "", step.definitions);
        summary = joined(summary, ", then ", step.summary);
        step.condition = joined(gate_step(&gate, piece, step.gains), " && ", step.condition);
        const char *done = joined(step.condition, " && ", format("ashlar_done(%s)", step.call));
        steps = format("%s%sif (!%s)%s", steps, step.setup, *step.condition ? operand(done) : done,
                       fallback(nest, piece));
    }
    if (mentions(steps, "ashlar_scalars")) {
        definitions = joined(scalars_struct(nest), "", definitions);
        steps = joined(scalars_instance(nest), "", steps);
    }
    const char *body =
        format("%s%s%sreturn 1;\n", decline_if(same(applies, "1") ? "" : format("!(%s)", applies)),
               memory_checks(nest), steps);
    definitions =
        format("/* The nest at line %u of the original: %s. */\n\n"
               "%s%sstatic __attribute__((noinline, unused)) int ashlar_nest_%s(%s)\n{\n%s}\n\n",
               nest->line, summary, definitions, gate_definition(&gate), nest->label,
               passing_all(nest, parameters_for), indented(body));
    struct function function = {definitions, joined(gate_call(&gate), " && ", call_text(nest)),
                                summary};
    set_counters(nest, &function);
    return function;
}
