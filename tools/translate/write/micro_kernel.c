#include "tools/translate/write/micro_kernel.h"

#include "tools/translate/write/code.h"

static const char scalar_prefix[] = "ashlar_scalars->";

struct vectors {
    const struct update *update;
    const char *type;
    bool real;
};

static const char *vector_of(const struct update *update, const struct access *x)
{
    return same_element(x, update->c)   ? "ashlar_c"
           : same_element(x, update->a) ? "ashlar_a"
                                        : "ashlar_b";
}

static const char *lane_of(const void *update, const struct access *x)
{
    return format("%s[ashlar_lane]", vector_of(update, x));
}

/* The same in every lane, and safe to evaluate even where the original does not. */
static bool is_plain_scalar(const struct expression *x)
{
    if (x->kind == UNARY || x->kind == CAST || x->kind == CONVERSION)
        return is_plain_scalar(x->operands[0]);
    return x->kind == LITERAL || x->kind == SCALAR || (x->kind == CALL && x->count == 0);
}

static const char *vector_text(const struct vectors *v, const struct expression *x);

static const char *choice_text(const struct vectors *v, const struct expression *x)
{
    const struct expression *test = x->operands[0];
    if (test->kind != BINARY || !is_one_of(test->text, " < <= > >= == != "))
        return NULL;
    const char *left = vector_text(v, test->operands[0]),
               *right = vector_text(v, test->operands[1]);
    const char *yes = vector_text(v, x->operands[1]), *no = vector_text(v, x->operands[2]);
    if (!left || !right || !yes || !no)
        return NULL;
    const bool straight = same(yes, left) && same(no, right);
    const bool crossed = same(yes, right) && same(no, left);
    if (is_one_of(test->text, " < > ") && (straight || crossed))
        return format("ASHLAR_%s(%s, %s)", (*test->text == '>') == straight ? "MAX" : "MIN", yes,
                      no);
    /* Both arms are evaluated, and the one that is not chosen could overflow an integer. */
    if (!v->real && !straight && !crossed)
        return NULL;
    return format("ASHLAR_SELECT(%s %s %s, %s, %s)", left, test->text, right, yes, no);
}

/* fmin and fmax pass over a NaN on either side. */
static const char *call_text(const struct vectors *v, const struct expression *x)
{
    if (!is_one_of(x->text, " __builtin_fmin __builtin_fminf __builtin_fmax __builtin_fmaxf "))
        return NULL;
    const char *a = vector_text(v, x->operands[0]), *b = vector_text(v, x->operands[1]);
    if (!a || !b)
        return NULL;
    return format("ASHLAR_SELECT(%s == %s, ASHLAR_%s(%s, %s), %s)", a, a,
                  strstr(x->text, "fmax") ? "MAX" : "MIN", b, a, b);
}

/* NULL unless operations on whole vectors give each lane what the original gives. */
static const char *vector_text(const struct vectors *v, const struct expression *x)
{
    if (!same(x->type, v->type))
        return NULL;
    if (is_plain_scalar(x))
        return format("ASHLAR_SPLAT(%s)",
                      expression_text(x, (struct spelling){.scalars = scalar_prefix}));
    if (x->kind == ELEMENT)
        return vector_of(v->update, x->access);
    if (x->kind == CHOICE)
        return choice_text(v, x);
    if (x->kind == CALL)
        return call_text(v, x);
    if ((x->kind != UNARY && x->kind != BINARY) ||
        !is_one_of(x->text, v->real ? " + - * / " : " + - * & | ^ ~ "))
        return NULL;
    const char *left = x->count == 1 ? "" : vector_text(v, x->operands[0]);
    const char *right = vector_text(v, x->operands[x->count - 1]);
    if (!left || !right)
        return NULL;
    return format(x->count == 1 ? "(%s%s%s)" : "(%s %s %s)", left, x->text, right);
}

static const char *update_lines(const struct update *update)
{
    const char *type = update->c->array->type;
    const struct vectors vectors = {update, type, is_one_of(type, " float double ")};
    const char *whole = vector_text(&vectors, update->value);
    if (whole)
        return format("%s;\n", whole);
    return format(
        "ASHLAR_VECTOR ashlar_new = ashlar_c;\n"
        "for (int ashlar_lane = 0; ashlar_lane < ASHLAR_LANES; ashlar_lane++)\n"
        "    ashlar_new[ashlar_lane] = %s;\n"
        "ashlar_new;\n",
        expression_text(update->value, (struct spelling){lane_of, update, scalar_prefix}));
}

static const char *continued(const char *lines)
{
    const char *text = "";
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        text = format("%s%.*s \\\n", text, (int)(end - lines), lines);
    return text;
}

/* Fusing a product with a sum would round differently from the original. */
static const char unfused_begin[] = "#ifdef __clang__\n"
                                    "#pragma STDC FP_CONTRACT OFF\n"
                                    "#else\n"
                                    "#pragma GCC push_options\n"
                                    "#pragma GCC optimize(\"fp-contract=off\")\n"
                                    "#endif\n";
static const char unfused_end[] = "#ifdef __clang__\n"
                                  "#pragma STDC FP_CONTRACT DEFAULT\n"
                                  "#else\n"
                                  "#pragma GCC pop_options\n"
                                  "#endif\n";

const char *micro_kernel(const struct nest *nest, const struct update *update, const char *name)
{
    /* The update is expanded among the kernel's locals, which the user's names must not hide. */
    const char *lines = update_lines(update);
    if (strstr(lines, scalar_prefix))
        lines = format("const struct ashlar_scalars_%s *ashlar_scalars = constants;\n%s",
                       nest->label, lines);
    return format(
        "%s#define ASHLAR_SEMIRING_NAME %s\n"
        "#define ASHLAR_SEMIRING_TYPE %s\n"
        "#define ASHLAR_SEMIRING_UPDATE(ashlar_c, ashlar_a, ashlar_b) __extension__({ \\\n"
        "%s})\n"
        "#include <ashlar/define_semiring.h>\n%s\n",
        unfused_begin, name, update->c->array->type, continued(indented(lines)), unfused_end);
}
