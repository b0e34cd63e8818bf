/* Bounds and subscripts. */
#include "tools/translate/read/reader.h"

#include <inttypes.h>

/* No sum or product of two such numbers overflows. */
static const int64_t largest_coefficient = INT32_MAX;

enum { LEAST_CONSTANT_STRIDE = 8 };

/* row * stride + rest. Unless it is strided, the row is 0. */
struct index {
    bool strided;
    struct affine row, stride, rest;
};

static _Noreturn void refuse_index(const struct syntax *node)
{
    REFUSE(node->line, "'%s' is not affine", syntax_text(node));
}

void assume(struct reader *reader, struct affine not_negative)
{
    struct assumption *added = lasting(1, sizeof *added);
    *added = (struct assumption){reader->scope, not_negative, reader->nest->assumptions};
    reader->nest->assumptions = added;
}

void assume_in_range(struct reader *reader, CXType type, struct affine value)
{
    const int bits = 8 * (int)clang_Type_getSizeOf(type);
    const bool has_sign = !is_unsigned(type);
    const int64_t limit = bits < 64 ? INT64_C(1) << (bits - has_sign) : 0;
    if (!has_sign || limit)
        assume(reader, affine_sum(value, has_sign, affine_term(CONSTANT, limit)));
    if (limit)
        assume(reader, affine_sum(affine_term(CONSTANT, limit - 1), -1, value));
}

/* Signed overflow is undefined, but unsigned arithmetic and conversions wrap around. */
static void assume_no_wrap(struct reader *reader, const struct syntax *node, const struct index *x)
{
    const int bits = 8 * (int)clang_Type_getSizeOf(node->type);
    /* A compiler option decides whether char has a sign. */
    if (node->type.kind == CXType_Bool || node->type.kind == CXType_Char_S ||
        node->type.kind == CXType_Char_U)
        refuse_index(node);
    if (!x->strided)
        assume_in_range(reader, node->type, x->rest);
    else if (bits < 64)
        REFUSE(node->line, "'%s' may wrap around in %d bits", syntax_text(node), bits);
}

static struct index sum(const struct syntax *node, struct index x, int64_t factor, struct index y)
{
    if (x.strided && y.strided && !affine_equal(x.stride, y.stride))
        refuse_index(node);
    return (struct index){x.strided || y.strided, affine_sum(x.row, factor, y.row),
                          x.strided ? x.stride : y.stride, affine_sum(x.rest, factor, y.rest)};
}

static bool is_number(const struct index *x)
{
    return !x->strided && affine_is_constant(x->rest);
}

static bool has_outer_counter(const struct nest *nest, struct affine x)
{
    for (int v = 0; v < nest->variable_count; v++)
        if (x.of[MOST_LOOPS + v] && nest->variables[v].outer_counter)
            return true;
    return false;
}

static struct index product(const struct nest *nest, const struct syntax *node, struct index x,
                            struct index y)
{
    if (is_number(&x) || is_number(&y))
        return is_number(&x) ? sum(node, (struct index){0}, x.rest.of[CONSTANT], y)
                             : sum(node, (struct index){0}, y.rest.of[CONSTANT], x);
    if (x.strided || y.strided || (affine_counters(x.rest) && affine_counters(y.rest)))
        refuse_index(node);
    const bool y_is_row =
        affine_counters(y.rest) || (!affine_counters(x.rest) && !has_outer_counter(nest, x.rest) &&
                                    has_outer_counter(nest, y.rest));
    return y_is_row ? (struct index){true, y.rest, x.rest, {{0}}}
                    : (struct index){true, x.rest, y.rest, {{0}}};
}

static struct index number(int64_t value)
{
    return (struct index){.rest = affine_term(CONSTANT, value)};
}

static struct index read_index(struct reader *reader, const struct syntax *node);

static struct index read_operation(struct reader *reader, const struct syntax *node)
{
    const char *op = node->op;
    if (!is_one_of(op, node->count == 1 ? " + - " : " + - * / "))
        refuse_index(node);
    const struct index x = node->count == 1 ? number(0) : read_index(reader, node->first);
    const struct index y = read_index(reader, syntax_child(node, node->count - 1));
    if (*op == '*')
        return product(reader->nest, node, x, y);
    if (*op != '/')
        return sum(node, x, *op == '+' ? 1 : -1, y);
    if (!is_number(&x) || !is_number(&y) || y.rest.of[CONSTANT] == 0)
        refuse_index(node);
    return number(x.rest.of[CONSTANT] / y.rest.of[CONSTANT]);
}

static struct index read_name(struct reader *reader, const struct syntax *node)
{
    const CXCursor declaration = clang_getCursorReferenced(node->cursor);
    if (clang_getCursorKind(declaration) == CXCursor_EnumConstantDecl)
        return number(clang_getEnumConstantDeclValue(declaration));
    const int loop = counter_number(reader, node);
    if (loop >= 0)
        return (struct index){.rest = affine_term(loop, 1)};
    if (abbreviated(reader, node))
        return read_index(reader, abbreviated(reader, node));
    if (varies(reader, node))
        REFUSE(node->line, "it assigns '%s', which is in a bound or a subscript", name_of(node));
    struct variable *variable = variable_for(reader, node);
    variable->type = type_name(node, node->type);
    variable->in_bounds = true;
    const struct affine x = affine_term(MOST_LOOPS + (int)(variable - reader->nest->variables), 1);
    if (is_unsigned(node->type))
        assume(reader, x);
    return (struct index){.rest = x};
}

static struct index read_index(struct reader *reader, const struct syntax *node)
{
    if (!is_integer(node->type))
        refuse_index(node);
    struct index x;
    bool may_wrap = false;
    if (node->kind == CXCursor_IntegerLiteral) {
        const uintmax_t value = strtoumax(syntax_text(node), NULL, 10);
        x = number(value > INT64_MAX ? INT64_MAX : (int64_t)value);
    } else if (node->kind == CXCursor_DeclRefExpr) {
        x = read_name(reader, node);
    } else if (node->kind == CXCursor_UnaryOperator || node->kind == CXCursor_BinaryOperator) {
        x = read_operation(reader, node);
        may_wrap = is_unsigned(node->type);
    } else if (node->kind == CXCursor_ParenExpr || node->kind == CXCursor_CStyleCastExpr ||
               is_conversion(node)) {
        const struct syntax *inner = syntax_child(node, node->count - 1);
        x = read_index(reader, inner);
        may_wrap = node->type.kind != inner->type.kind &&
                   (is_unsigned(node->type) ||
                    clang_Type_getSizeOf(node->type) <= clang_Type_getSizeOf(inner->type));
    } else {
        refuse_index(node);
    }
    for (int term = 0; term <= CONSTANT; term++)
        if (x.rest.of[term] > largest_coefficient || x.rest.of[term] < -largest_coefficient ||
            imaxabs(x.row.of[term]) > largest_coefficient)
            REFUSE(node->line, "'%s' has too large a constant", syntax_text(node));
    if (may_wrap)
        assume_no_wrap(reader, node, &x);
    return x;
}

struct affine read_affine(struct reader *reader, const struct syntax *node)
{
    const struct index x = read_index(reader, node);
    if (x.strided)
        refuse_index(node);
    return x.rest;
}

static void read_flat_subscript(struct reader *reader, const struct syntax *node,
                                struct access *access)
{
    const struct index x = read_index(reader, node);
    struct variable *array = access->array;
    access->index[ROW] = x.row;
    access->index[COL] = x.rest;
    if (!x.strided)
        return;
    if (array->strided && !affine_equal(array->stride, x.stride))
        REFUSE(node->line, "'%s' is indexed with two different strides", array->name);
    array->strided = true;
    array->stride = x.stride;
}

struct access *add_access(struct reader *reader, const struct syntax *node, struct variable *array)
{
    struct access *access = lasting(1, sizeof *access), **link = &reader->piece->accesses;
    *access =
        (struct access){array, .text = syntax_text(node), .line = node->line, .when = reader->when};
    array->type = type_name(node, node->type);
    while (*link)
        link = &(*link)->next;
    return *link = access;
}

struct access *read_access(struct reader *reader, const struct syntax *node)
{
    static const int from_the_right[] = {COL, ROW, PLANE};
    const struct syntax *base = node, *subscripts[DIMENSIONS];
    int count = 0;
    do {
        if (count == DIMENSIONS)
            REFUSE(node->line, "'%s' has more than three subscripts", syntax_text(node));
        if (count && base->type.kind != CXType_ConstantArray &&
            base->type.kind != CXType_VariableArray)
            REFUSE(node->line, "the rows of '%s' are pointers, and may lie anywhere",
                   syntax_text(node));
        subscripts[count++] = base->first->next;
        base = bare(base->first);
    } while (base->kind == CXCursor_ArraySubscriptExpr);
    struct access *access = add_access(reader, node, variable_for(reader, base));
    access->array->subscripts = count;
    const long long bytes = clang_Type_getSizeOf(node->type);
    if (bytes != 4 && bytes != 8)
        REFUSE(node->line, "the elements of '%s' do not have 4 or 8 bytes", access->array->name);
    if (is_integer(base->type) || base->type.kind == CXType_Vector ||
        base->type.kind == CXType_ExtVector)
        REFUSE(node->line, "'%s' is not an array", access->array->name);
    if (count == 1)
        read_flat_subscript(reader, subscripts[0], access);
    for (int i = count - 1; count > 1 && i >= 0; i--)
        access->index[from_the_right[i]] = read_affine(reader, subscripts[i]);
    return access;
}

/* Any split is right, since the columns are checked to lie within the stride at run time. */
static void split_subscript(struct access *access, int64_t stride)
{
    struct affine *row = &access->index[ROW], *col = &access->index[COL];
    for (int term = 0; term < CONSTANT; term++)
        row->of[term] = col->of[term] % stride == 0 ? col->of[term] / stride : 0;
    const int64_t offset = col->of[CONSTANT];
    bool descends = false;
    for (int loop = 0; loop < MOST_LOOPS; loop++)
        descends |= col->of[loop] < 0 && row->of[loop] == 0;
    row->of[CONSTANT] = (offset + (offset < 0 ? -stride : descends ? 0 : stride) / 2) / stride;
    *col = affine_sum(*col, -stride, *row);
}

static int64_t constant_stride(const struct nest *nest, const struct variable *array)
{
    int64_t stride = 0;
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next)
        for (const struct access *x = piece->accesses; x; x = x->next)
            if (x->array == array && __builtin_popcount(affine_counters(x->index[COL])) > 1)
                for (int loop = 0; loop < MOST_LOOPS; loop++)
                    if (imaxabs(x->index[COL].of[loop]) > stride)
                        stride = imaxabs(x->index[COL].of[loop]);
    return stride;
}

void find_constant_strides(struct nest *nest)
{
    for (int v = 0; v < nest->variable_count; v++) {
        struct variable *array = &nest->variables[v];
        const int64_t stride = constant_stride(nest, array);
        if (array->subscripts != 1 || array->strided || stride < LEAST_CONSTANT_STRIDE)
            continue;
        array->strided = true;
        array->stride = affine_term(CONSTANT, stride);
        for (const struct piece *piece = nest->pieces; piece; piece = piece->next)
            for (struct access *x = piece->accesses; x; x = x->next)
                if (x->array == array)
                    split_subscript(x, stride);
    }
}

void assume_columns_fit(struct reader *reader)
{
    for (const struct piece *piece = reader->nest->pieces; piece; piece = piece->next)
        for (const struct access *x = piece->accesses; x; x = x->next) {
            reader->scope = piece->scope;
            const struct affine room = affine_sum(x->array->stride, -1, x->index[COL]);
            if (x->array->strided || x->array->subscripts >= 2)
                assume(reader, x->index[COL]);
            if (x->array->subscripts == 3)
                assume(reader, x->index[ROW]);
            if (x->array->strided)
                assume(reader, affine_sum(room, -1, affine_term(CONSTANT, 1)));
        }
}
