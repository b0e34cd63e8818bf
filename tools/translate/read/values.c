/* Assignments, and the expressions in them. */
#include "tools/translate/read/reader.h"

#include <stdlib.h>

/* Each also with the suffix f. */
static const char pure_functions[] =
    " fabs fmin fmax fma sqrt cbrt exp exp2 log log2 log10 pow sin cos tan tanh atan atan2 hypot"
    " floor ceil trunc round copysign abs labs inf huge_val ";

static struct expression *made(struct expression x)
{
    return memcpy(lasting(1, sizeof x), &x, sizeof x);
}

static struct expression *written_out(struct expression *x)
{
    while (x->kind == CONVERSION)
        x = x->operands[0];
    return x;
}

/* For an expression that is to become an operand. */
static struct expression *enclosed(struct expression *x)
{
    written_out(x)->parenthesized |=
        written_out(x)->kind == BINARY || written_out(x)->kind == CHOICE;
    return x;
}

static struct expression *cast(const char *type, struct expression *x)
{
    if (same(type, written_out(x)->type))
        return enclosed(written_out(x));
    return made(
        (struct expression){CAST, type, .count = 1, .operands = {enclosed(written_out(x))}});
}

static bool reads_elements(const struct reader *reader, const struct syntax *node)
{
    for (const struct syntax *in = node; in; in = syntax_after(in, node))
        if (in->kind == CXCursor_ArraySubscriptExpr ||
            (in->kind == CXCursor_DeclRefExpr && varies(reader, in) && !abbreviated(reader, in)))
            return true;
    return false;
}

/* Sets how sure the accesses that depend on a condition are. Returns how sure they were. */
static unsigned enter_condition(struct reader *reader, const struct syntax *condition)
{
    const unsigned before = reader->when;
    const unsigned when = reads_elements(reader, condition) ? IF_ELEMENTS_SAY : IF_SCALARS_SAY;
    reader->when = when > before ? when : before;
    return before;
}

static void read_operands(struct reader *reader, const struct syntax *first, bool first_decides,
                          struct expression *x)
{
    const unsigned before = reader->when;
    for (const struct syntax *operand = first; operand; operand = operand->next) {
        x->operands[x->count++] = read_value(reader, operand);
        if (first_decides)
            enter_condition(reader, first);
    }
    reader->when = before;
}

static const char *builtin_for(const struct syntax *call)
{
    const struct syntax *callee = bare(call->first);
    const CXCursor function = clang_getCursorReferenced(callee->cursor);
    const char *name = name_of(callee);
    const bool builtin = strncmp(name, "__builtin_", 10) == 0;
    name += builtin ? 10 : 0;
    const bool pure = is_one_of(name, pure_functions) ||
                      (*name && name[strlen(name) - 1] == 'f' &&
                       is_one_of(format("%.*s", (int)strlen(name) - 1, name), pure_functions));
    if (callee->kind != CXCursor_DeclRefExpr || !pure || call->count > 4 ||
        clang_getCursorKind(function) != CXCursor_FunctionDecl ||
        !(builtin || clang_Location_isInSystemHeader(clang_getCursorLocation(function))))
        REFUSE(call->line, "the call '%s' may have side effects", syntax_text(call));
    return format("__builtin_%s", name);
}

/* clang prints 0.1 as 0.10000000000000001. */
static const char *literal_text(const struct syntax *node)
{
    const char *text = syntax_text(node);
    if (node->type.kind != CXType_Double)
        return text;
    const char *shorter = format("%.15g", strtod(text, NULL));
    if (strtod(shorter, NULL) != strtod(text, NULL))
        return text;
    return format("%s%s", shorter, strpbrk(shorter, ".e") ? "" : ".0");
}

static void read_reference(struct reader *reader, const struct syntax *node, struct expression *x)
{
    const CXCursor declaration = clang_getCursorReferenced(node->cursor);
    x->text = name_of(node);
    if (clang_getCursorKind(declaration) == CXCursor_EnumConstantDecl) {
        x->kind = LITERAL;
        x->text = format("((%s)%lld)", x->type, clang_getEnumConstantDeclValue(declaration));
    } else if (counter_number(reader, node) >= 0) {
        x->kind = COUNTER;
    } else if (abbreviated(reader, node)) {
        *x = *cast(x->type, read_value(reader, abbreviated(reader, node)));
    } else if (varies(reader, node)) {
        x->kind = ELEMENT;
        x->access = read_scalar(reader, node);
    } else {
        struct variable *scalar = variable_for(reader, node);
        scalar->type = x->type;
        x->kind = SCALAR;
        x->scalar = scalar;
    }
}

struct expression *read_value(struct reader *reader, const struct syntax *node)
{
    struct expression x = {.type = type_name(node, node->type), .text = node->op};
    if (node->kind == CXCursor_ParenExpr) {
        x = *read_value(reader, node->first);
        x.parenthesized = true;
    } else if (is_conversion(node) || node->kind == CXCursor_CStyleCastExpr) {
        x.kind = is_conversion(node) ? CONVERSION : CAST;
        read_operands(reader, syntax_child(node, node->count - 1), false, &x);
        if (x.kind == CONVERSION && x.count == 1 && same(x.type, x.operands[0]->type))
            return x.operands[0];
    } else if (node->kind == CXCursor_IntegerLiteral || node->kind == CXCursor_FloatingLiteral) {
        x.kind = LITERAL;
        x.text = literal_text(node);
    } else if (node->kind == CXCursor_DeclRefExpr) {
        read_reference(reader, node, &x);
    } else if (node->kind == CXCursor_ArraySubscriptExpr) {
        x.kind = ELEMENT;
        x.access = read_access(reader, node);
    } else if (node->kind == CXCursor_UnaryOperator && is_one_of(x.text, " + - ! ~ ")) {
        x.kind = UNARY;
        read_operands(reader, node->first, false, &x);
    } else if (node->kind == CXCursor_BinaryOperator &&
               is_one_of(x.text, " + - * / % < <= > >= == != & | ^ << >> && || ")) {
        x.kind = BINARY;
        read_operands(reader, node->first, is_one_of(x.text, " && || "), &x);
    } else if (node->kind == CXCursor_ConditionalOperator) {
        x.kind = CHOICE;
        read_operands(reader, node->first, true, &x);
    } else if (node->kind == CXCursor_CallExpr) {
        x.kind = CALL;
        x.text = builtin_for(node);
        read_operands(reader, node->first->next, false, &x);
    } else {
        REFUSE(node->line, "'%s' is not arithmetic on array elements and scalars",
               syntax_text(node));
    }
    return made(x);
}

static struct expression *current_value(struct reader *reader, const struct syntax *target)
{
    return read_value(reader, bare(target));
}

static const struct syntax *only_statement(const struct syntax *node)
{
    while (node->kind == CXCursor_CompoundStmt && node->count == 1)
        node = node->first;
    return bare(node);
}

/* if (c) x = y; is read as x = c ? y : x; with the last x marked as kept. */
static struct statement read_choice(struct reader *reader, const struct syntax *node)
{
    const struct syntax *then = only_statement(node->first->next);
    struct expression *condition = enclosed(read_value(reader, node->first)), *otherwise;
    const unsigned before = enter_condition(reader, node->first);
    const struct statement first = read_assignment(reader, then);
    if (node->count == 3) {
        const struct statement second =
            read_assignment(reader, only_statement(syntax_child(node, 2)));
        if (!same_element(first.target, second.target))
            refuse(node->line, "the branches of an `if` on data assign different elements");
        otherwise = second.value;
        if (!may_keep(first.value) && !may_keep(second.value))
            first.target->when = before;
    } else {
        while (then->kind == CXCursor_IfStmt)
            then = only_statement(then->first->next);
        otherwise = current_value(reader, then->first);
        otherwise->kept = true;
    }
    reader->when = before;
    const char *type = first.target->array->type;
    const struct expression choice = {
        CHOICE, type, .count = 3,
        .operands = {condition, cast(type, first.value), cast(type, otherwise)}};
    return (struct statement){first.target, made(choice), NULL};
}

static struct statement assign(struct reader *reader, const struct syntax *to,
                               struct expression *value)
{
    struct access *target =
        (to->kind == CXCursor_ArraySubscriptExpr ? read_access : read_scalar)(reader, to);
    target->written = target->array->written = true;
    return (struct statement){target, value, NULL};
}

struct statement read_assignment(struct reader *reader, const struct syntax *node)
{
    if (node->kind == CXCursor_VarDecl)
        return assign(reader, node, read_value(reader, initializer(node)));
    if (node->kind == CXCursor_IfStmt)
        return read_choice(reader, node);
    const char *op = node->op;
    if (node->kind == CXCursor_CallExpr)
        builtin_for(node);
    if (node->kind == CXCursor_CompoundStmt)
        refuse(node->line, "a branch of an `if` on data must be one assignment");
    if (!is_one_of(op, " = += -= *= /= %= &= |= ^= "))
        REFUSE(node->line, "'%s' is not an assignment with = or the like of +=", syntax_text(node));
    struct expression *old = same(op, "=") ? NULL : current_value(reader, node->first);
    struct expression *value = read_value(reader, node->first->next);
    /* clang has converted the right side to the type of the operation. */
    if (old)
        value = made((struct expression){BINARY, value->type, format("%c", *op), .count = 2,
                                         .operands = {old, enclosed(value)}});
    return assign(reader, bare(node->first), value);
}
