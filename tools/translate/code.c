#include "code.h"

#include <ctype.h>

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
        return spelling.element(spelling.self, x->access);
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

const char *statements_text(const struct piece *piece, struct spelling spelling)
{
    const char *text = "";
    for (const struct statement *s = piece->statements; s; s = s->next)
        text = format("%s%s = %s;\n", text, spelling.element(spelling.self, s->target),
                      expression_text(s->value, spelling));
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
    return scalar->in_bounds ? "int64_t" : scalar->type;
}

const char *stride_text(const struct nest *nest, const struct variable *array)
{
    if (array->subscripts == 2)
        return format("ashlar_ld_%s", array->name);
    /* A product of two plain numbers would be an int. */
    return format("%s%s", affine_text(array->stride, term_names(nest, NULL)),
                  array->strided && affine_is_constant(array->stride) ? "LL" : "");
}

const char *offset_text(const struct nest *nest, const struct variable *array, const char *row,
                        const char *col)
{
    if (same(row, "0"))
        return col;
    const char *start = format("%s * %s", operand(row), operand(stride_text(nest, array)));
    return same(col, "0") ? start : format("%s + %s", start, operand(col));
}

static const char *each_scalar(const struct nest *nest, bool as_members)
{
    const char *text = "";
    for (const struct variable *v = nest->variables; v < nest->variables + nest->variable_count;
         v++)
        if (!v->subscripts)
            text = as_members ? format("%s    %s %s;\n", text, passed_type(v), v->name)
                              : joined(text, ", ", v->name);
    return *text ? text : as_members ? "    char none;\n" : "0";
}

const char *scalars_struct(const struct nest *nest)
{
    return format("struct ashlar_scalars_%u {\n%s};\n\n", nest->line, each_scalar(nest, true));
}

const char *scalars_instance(const struct nest *nest)
{
    return format("struct ashlar_scalars_%u ashlar_scalars = {%s};\n", nest->line,
                  each_scalar(nest, false));
}

const char *scalars_unpacked(const struct nest *nest, const char *address, const char *code)
{
    const char *text = "";
    for (const struct variable *v = nest->variables; v < nest->variables + nest->variable_count;
         v++)
        if (!v->subscripts && mentions(code, v->name))
            text = format("%sconst %s %s = ashlar_scalars->%s;\n", text, passed_type(v), v->name,
                          v->name);
    if (!*text)
        return format("(void)%s;\n", address);
    return format("const struct ashlar_scalars_%u *ashlar_scalars = %s;\n%s", nest->line, address,
                  text);
}
