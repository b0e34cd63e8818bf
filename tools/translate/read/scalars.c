/* Scalars that a nest declares or assigns. Each is read as an array of one element. */
#include "tools/translate/read/reader.h"

static bool is_assignment(const struct syntax *node)
{
    return same(node->op, "=") || node->kind == CXCursor_CompoundAssignOperator;
}

static bool is_in_loop_head(const struct syntax *node)
{
    return node->parent->kind == CXCursor_ForStmt && node->next;
}

static bool is_assigned(const struct reader *reader, CXCursor variable)
{
    for (const struct syntax *in = reader->loop; in; in = syntax_after(in, reader->loop))
        if (is_assignment(in) && !is_in_loop_head(in) && refers_to(bare(in->first), variable))
            return true;
    return false;
}

/* NULL if it is outside the nest, or a counter's. */
static const struct syntax *inner_declaration(const struct reader *reader, CXCursor variable)
{
    for (const struct syntax *in = reader->loop; in; in = syntax_after(in, reader->loop))
        if (in->kind == CXCursor_VarDecl && clang_equalCursors(in->cursor, variable))
            return is_in_loop_head(in->parent) ? NULL : in;
    return NULL;
}

bool varies(const struct reader *reader, const struct syntax *name)
{
    const CXCursor variable = clang_getCursorReferenced(name->cursor);
    return is_assigned(reader, variable) || inner_declaration(reader, variable);
}

const struct syntax *initializer(const struct syntax *declaration)
{
    return declaration->count > 0 && strchr(syntax_text(declaration), '=')
               ? syntax_child(declaration, declaration->count - 1)
               : NULL;
}

const struct syntax *abbreviated(const struct reader *reader, const struct syntax *name)
{
    const CXCursor variable = clang_getCursorReferenced(name->cursor);
    const struct syntax *declaration = inner_declaration(reader, variable);
    const struct syntax *value = declaration ? initializer(declaration) : NULL;
    if (!value || !is_integer(name->type) || is_assigned(reader, variable))
        return NULL;
    for (const struct syntax *in = value; in; in = syntax_after(in, value)) {
        const bool plain =
            in->kind == CXCursor_DeclRefExpr
                ? !refers_to(in, variable) && (!varies(reader, in) || abbreviated(reader, in))
                : bare(in) != in || in->kind == CXCursor_IntegerLiteral ||
                      is_one_of(in->op, " + - * ");
        if (!plain)
            return NULL;
    }
    return value;
}

struct access *read_scalar(struct reader *reader, const struct syntax *name)
{
    if (counter_number(reader, name) >= 0)
        REFUSE(name->line, "it assigns the counter '%s'", name_of(name));
    struct access *access = add_access(reader, name, variable_for(reader, name));
    access->text = name_of(name);
    access->array->subscripts = 1;
    access->array->storage = CALLERS_SCALAR;
    return access;
}

static bool is_within(const struct scope *scope, const struct scope *outer)
{
    while (scope && scope != outer)
        scope = scope->outer;
    return scope != NULL;
}

static bool reads(const struct expression *x, const struct variable *scalar)
{
    for (int i = 0; i < x->count; i++)
        if (reads(x->operands[i], scalar))
            return true;
    return x->kind == ELEMENT && x->access->array == scalar;
}

/* An `if` on data is one statement, whose value has what either branch reads. */
static bool sets_afresh(const struct piece *piece, const struct access *x)
{
    for (const struct statement *s = piece->statements; s; s = s->next)
        if (s->target == x)
            return !reads(s->value, x->array);
    return false;
}

/* The piece whose every iteration sets the scalar before any use of it, or NULL. */
static const struct piece *setting_piece(const struct nest *nest, const struct variable *scalar,
                                         bool *used_elsewhere)
{
    const struct piece *setting = NULL;
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next)
        for (const struct access *x = piece->accesses; x; x = x->next) {
            if (x->array != scalar)
                continue;
            if (setting ? !is_within(piece->scope, setting->scope) : !sets_afresh(piece, x))
                return NULL;
            setting = setting ? setting : piece;
            *used_elsewhere |= piece != setting;
        }
    return setting;
}

/* An expanded scalar has an element for each iteration of the two innermost loops around `home`. */
static void settle_accesses(struct nest *nest, const struct variable *scalar,
                            const struct scope *home)
{
    struct affine index[DIMENSIONS] = {0};
    for (int d = COL; scalar->storage == EXPANDED && d >= ROW && home->depth - 2 + d >= 0; d--) {
        const int loop = home->depth - 2 + d;
        index[d] = affine_sum(affine_term(loop, 1), -1, loop_at(home, loop)->begin);
    }
    for (struct piece *piece = nest->pieces; piece; piece = piece->next)
        for (struct access **link = &piece->accesses, *x; (x = *link);) {
            if (x->array == scalar)
                memcpy(x->index, index, sizeof index);
            if (x->array == scalar && scalar->storage == LOCAL)
                *link = x->next;
            else
                link = &x->next;
        }
}

static bool has_namesake(const struct nest *nest, const struct variable *scalar)
{
    for (const struct variable *v = nest->variables; v < nest->variables + nest->variable_count;
         v++)
        if (v != scalar && same(v->name, scalar->name))
            return true;
    return false;
}

void place_scalars(const struct reader *reader)
{
    struct nest *nest = reader->nest;
    for (int v = 0; v < nest->variable_count; v++) {
        struct variable *scalar = &nest->variables[v];
        if (scalar->storage != CALLERS_SCALAR)
            continue;
        bool used_elsewhere = false;
        const struct piece *setting = setting_piece(nest, scalar, &used_elsewhere);
        const struct syntax *declaration = inner_declaration(reader, reader->declarations[v]);
        if (declaration && !setting)
            REFUSE(declaration->line, "'%s' may be used before it is set", scalar->name);
        if (setting && (declaration || !is_read_later(reader, reader->declarations[v]))) {
            nest->forgotten = declaration ? nest->forgotten : scalar->name;
            scalar->storage = used_elsewhere ? EXPANDED : LOCAL;
            scalar->subscripts = 2;
        }
        if (declaration && has_namesake(nest, scalar))
            scalar->name = format("ashlar_%s_%d", scalar->name, v);
        settle_accesses(nest, scalar, setting ? setting->scope : NULL);
    }
}
