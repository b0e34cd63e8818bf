/* Operators, types and variables. */
#include "tools/translate/read/reader.h"

bool is_conversion(const struct syntax *node)
{
    return node->kind == CXCursor_UnexposedExpr && node->count == 1 &&
           node->begin == node->first->begin && node->end == node->first->end;
}

const struct syntax *bare(const struct syntax *node)
{
    while (node->kind == CXCursor_ParenExpr || is_conversion(node))
        node = node->first;
    return node;
}

const char *name_of(const struct syntax *node)
{
    return taken(clang_getCursorSpelling(node->cursor));
}

bool is_unsigned(CXType type)
{
    return type.kind >= CXType_Bool && type.kind <= CXType_ULongLong;
}

bool is_integer(CXType type)
{
    return is_unsigned(type) || (type.kind >= CXType_Char_S && type.kind <= CXType_LongLong);
}

const char *type_name(const struct syntax *node, CXType type)
{
    const char *name = taken(clang_getTypeSpelling(type));
    if (clang_isVolatileQualifiedType(type) ||
        !(is_integer(type) || (type.kind >= CXType_Float && type.kind <= CXType_LongDouble)))
        REFUSE(node->line, "'%s' has the type %s, which is no plain integer or real type",
               syntax_text(node), name);
    return strncmp(name, "const ", 6) == 0 ? name + 6 : name;
}

int counter_number(const struct reader *reader, const struct syntax *reference)
{
    for (int loop = 0; reader->scope && loop < reader->scope->depth; loop++)
        if (refers_to(reference, reader->counters[loop]))
            return loop;
    return -1;
}

bool refers_to(const struct syntax *node, CXCursor declaration)
{
    return node->kind == CXCursor_DeclRefExpr &&
           clang_equalCursors(clang_getCursorReferenced(node->cursor), declaration);
}

bool may_be_pointed_to(const struct reader *reader, CXCursor declaration)
{
    if (clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1 ||
        mentions(reader->function->unseen, taken(clang_getCursorSpelling(declaration))))
        return true;
    for (const struct use *use = uses_of(reader->function, declaration); use; use = use->next)
        for (const struct syntax *node = use->node; node; node = node->parent)
            if (node->count == 1 && same(node->op, "&") &&
                bare(node->first)->kind != CXCursor_ArraySubscriptExpr)
                return true;
    return false;
}

static bool sets(const struct syntax *statement, CXCursor variable)
{
    return same(statement->op, "=") && refers_to(statement->first, variable);
}

static bool counts_outer_loop(const struct reader *reader, CXCursor variable)
{
    for (const struct syntax *around = reader->loop->parent; around; around = around->parent) {
        const struct syntax *start = around->kind == CXCursor_ForStmt ? around->first : NULL;
        if (start && (sets(start, variable) ||
                      (start->first && clang_equalCursors(start->first->cursor, variable))))
            return true;
    }
    return false;
}

struct variable *variable_for(struct reader *reader, const struct syntax *reference)
{
    struct nest *nest = reader->nest;
    const CXCursor declaration = clang_getCursorReferenced(reference->cursor);
    const enum CXCursorKind kind = clang_getCursorKind(declaration);
    if ((reference->kind != CXCursor_DeclRefExpr && reference->kind != CXCursor_VarDecl) ||
        (kind != CXCursor_VarDecl && kind != CXCursor_ParmDecl))
        REFUSE(reference->line, "'%s' is not a plain variable", syntax_text(reference));
    if (clang_isVolatileQualifiedType(reference->type))
        REFUSE(reference->line, "'%s' is volatile", syntax_text(reference));
    for (int v = 0; v < nest->variable_count; v++)
        if (clang_equalCursors(reader->declarations[v], declaration))
            return &nest->variables[v];
    if (nest->variable_count == MOST_VARIABLES)
        REFUSE(reference->line, "it has more than %d variables", MOST_VARIABLES);
    reader->declarations[nest->variable_count] = declaration;
    struct variable *added = &nest->variables[nest->variable_count++];
    *added =
        (struct variable){name_of(reference), .exposed = may_be_pointed_to(reader, declaration),
                          .outer_counter = counts_outer_loop(reader, declaration)};
    return added;
}

static bool contains(const struct syntax *outer, const struct syntax *node)
{
    while (node && node != outer)
        node = node->parent;
    return node != NULL;
}

/* Whether the variable is set in a block or a `for`, and nothing between that and `part`, which is
 * a child of it, is the nest or can be jumped to. */
static bool is_set_before(const struct reader *reader, const struct syntax *part, CXCursor variable)
{
    const struct syntax *around = part->parent;
    if (around->kind == CXCursor_ForStmt)
        return around->count == 4 && part != around->first && sets(around->first, variable) &&
               (around == reader->loop || !contains(around, reader->loop)) && !around->has_label;
    bool set = false;
    for (const struct syntax *s = around->first; s != part->next; s = s->next)
        set = (set || (s != part && sets(s, variable))) && !contains(s, reader->loop) &&
              !s->has_label;
    return set && around->kind == CXCursor_CompoundStmt;
}

static bool sees_old_value(const struct reader *reader, const struct syntax *use, CXCursor variable)
{
    if (use == use->parent->first && sets(use->parent, variable))
        return false;
    for (const struct syntax *part = use; part->parent; part = part->parent)
        if (is_set_before(reader, part, variable))
            return false;
    return true;
}

bool is_read_later(const struct reader *reader, CXCursor variable)
{
    unsigned reach = reader->loop->begin; /* no earlier code can run after the nest */
    for (const struct syntax *around = reader->loop; around; around = around->parent)
        if (around->kind == CXCursor_ForStmt || around->kind == CXCursor_WhileStmt ||
            around->kind == CXCursor_DoStmt)
            reach = around->begin;
    for (const struct use *use = uses_of(reader->function, variable); use; use = use->next)
        if ((use->node->begin >= reach || reader->function->has_goto_label) &&
            !contains(reader->loop, use->node) && sees_old_value(reader, use->node, variable))
            return true;
    return may_be_pointed_to(reader, variable);
}
