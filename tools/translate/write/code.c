#include "tools/translate/write/code.h"

#include <ctype.h>

static const char *element_text(const struct access *x, struct spelling spelling)
{
    return x->array->storage == LOCAL ? x->array->name : spelling.element(spelling.self, x);
}

static const char *unenclosed_text(const struct expression *x, struct spelling spelling)
{
    const char *of[3] = {"", "", ""};
    for (int i = 0; i < x->count; i++)
        of[i] = expression_text(x->operands[i], spelling);
    switch (x->kind) {
    case SCALAR:
        return format("%s%s%s", x->scalar->in_bounds ? format("(%s)", x->type) : "",
                      spelling.scalars, x->text);
    case COUNTER:
        return format("(%s)%s", x->type, x->text);
    case ELEMENT:
        return element_text(x->access, spelling);
    case UNARY:
        return format("%s%s%s", x->text, *of[0] == *x->text ? " " : "", of[0]);
    case BINARY:
        return format("%s %s %s", of[0], x->text, of[1]);
    case CHOICE:
        return format("%s ? %s : %s", of[0], of[1], of[2]);
    case CAST:
        return format("(%s)%s", x->type, of[0]);
    case CONVERSION:
        return of[0];
    case CALL:
        return format("%s(%s)", x->text, joined(joined(of[0], ", ", of[1]), ", ", of[2]));
    default:
        return x->text;
    }
}

const char *expression_text(const struct expression *x, struct spelling spelling)
{
    const char *text = unenclosed_text(x, spelling);
    return x->parenthesized && x->kind != ELEMENT ? format("(%s)", text) : text;
}

static const char *store_text(const char *target, const struct expression *value,
                              struct spelling spelling)
{
    if (!may_keep(value))
        return format("%s = %s;\n", target, expression_text(value, spelling));
    struct expression *const *parts = value->operands;
    const char *text = format("if (%s) {\n%s}", unenclosed_text(parts[0], spelling),
                              indented(store_text(target, parts[1], spelling)));
    if (parts[2]->kept)
        return joined(text, "", "\n");
    return format("%s else {\n%s}\n", text, indented(store_text(target, parts[2], spelling)));
}

const char *statements_text(const struct piece *piece, struct spelling spelling)
{
    const char *text = "", *declared = "";
    for (const struct statement *s = piece->statements; s; s = s->next) {
        const struct variable *v = s->target->array;
        if (v->storage == LOCAL && !mentions(declared, v->name)) {
            declared = joined(declared, " ", v->name);
            text = format("%s__attribute__((unused)) %s ", text, v->type);
        }
        text = joined(text, "", store_text(element_text(s->target, spelling), s->value, spelling));
    }
    return text;
}

const char *operand(const char *expression)
{
    for (const char *c = expression; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '_')
            return format("(%s)", expression);
    return expression;
}

const char *passed_type(const struct variable *scalar)
{
    return scalar->in_bounds || scalar->subscripts ? "int64_t" : scalar->type;
}

const char *stride_text(const struct nest *nest, const struct variable *array)
{
    if (array->subscripts >= 2)
        return format("ashlar_ld_%s", array->name);
    /* A product of two plain numbers would be an int. */
    return format("%s%s", affine_text(array->stride, term_names(nest, NULL)),
                  array->strided && affine_is_constant(array->stride) ? "LL" : "");
}

const char *row_text(const struct variable *array, const char *plane, const char *row)
{
    if (same(plane, "0"))
        return row;
    return format("%s * ashlar_rows_%s + %s", operand(plane), array->name, operand(row));
}

const char *element_row(const struct access *x, const char *const *names)
{
    return row_text(x->array, affine_text(x->index[PLANE], names),
                    affine_text(x->index[ROW], names));
}

const char *offset_text(const struct nest *nest, const struct variable *array, const char *row,
                        const char *col)
{
    if (same(row, "0"))
        return col;
    const char *start = format("%s * %s", operand(row), operand(stride_text(nest, array)));
    return same(col, "0") ? start : format("%s + %s", start, operand(col));
}

static const char *last_of(struct span span)
{
    return same(span.end, "1") ? "0" : format("%s - 1", operand(span.end));
}

struct span offsets_of(const struct nest *nest, const struct variable *array,
                       const struct span box[DIMENSIONS])
{
    const char *first = row_text(array, box[PLANE].begin, box[ROW].begin);
    const char *last = row_text(array, last_of(box[PLANE]), last_of(box[ROW]));
    return (struct span){.begin = offset_text(nest, array, first, box[COL].begin),
                         .end = offset_text(nest, array, last, box[COL].end)};
}

/* What callbacks need of a variable: a scalar itself, or the rows in an array's plane; or NULL. */
static const char *scalar_name(const struct variable *v)
{
    if (v->subscripts == 3)
        return format("ashlar_rows_%s", v->name);
    return v->subscripts ? NULL : v->name;
}

static const char *each_scalar(const struct nest *nest, bool as_members)
{
    const char *text = "";
    for (const struct variable *v = nest->variables; v < nest->variables + nest->variable_count;
         v++)
        if (scalar_name(v))
            text = as_members ? format("%s    %s %s;\n", text, passed_type(v), scalar_name(v))
                              : joined(text, ", ", scalar_name(v));
    return *text ? text : as_members ? "    char none;\n" : "0";
}

const char *scalars_struct(const struct nest *nest)
{
    return format("struct ashlar_scalars_%s {\n%s};\n\n", nest->label, each_scalar(nest, true));
}

const char *scalars_instance(const struct nest *nest)
{
    return format("struct ashlar_scalars_%s ashlar_scalars = {%s};\n", nest->label,
                  each_scalar(nest, false));
}

const char *scalars_unpacked(const struct nest *nest, const char *address, const char *code)
{
    const char *text = "";
    for (const struct variable *v = nest->variables; v < nest->variables + nest->variable_count;
         v++)
        if (scalar_name(v) && mentions(code, scalar_name(v)))
            text = format("%sconst %s %s = ashlar_scalars->%s;\n", text, passed_type(v),
                          scalar_name(v), scalar_name(v));
    if (!*text)
        return format("(void)%s;\n", address);
    return format("const struct ashlar_scalars_%s *ashlar_scalars = %s;\n%s", nest->label, address,
                  text);
}
