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

const char *operator_of(const struct syntax *node)
{
    unsigned begin = node->begin, end = node->end;
    if (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator)
        begin = node->first->end, end = node->first->next->begin;
    else if (node->kind != CXCursor_UnaryOperator)
        return "";
    else if (begin < node->first->begin)
        end = node->first->begin;
    else
        begin = node->first->end;
    while (begin < end && node->file_text[begin] == ' ')
        begin++;
    while (begin < end && node->file_text[end - 1] == ' ')
        end--;
    return begin < end ? format("%.*s", (int)(end - begin), node->file_text + begin) : "";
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

static bool is_exposed(const struct reader *reader, CXCursor declaration)
{
    if (clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1)
        return true;
    const struct syntax *function = reader->function;
    for (const struct syntax *node = function; node; node = syntax_after(node, function))
        if (node->kind == CXCursor_UnaryOperator && same(operator_of(node), "&"))
            for (const struct syntax *in = node; in; in = syntax_after(in, node))
                if (refers_to(in, declaration) &&
                    bare(node->first)->kind != CXCursor_ArraySubscriptExpr)
                    return true;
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
    *added = (struct variable){name_of(reference), .exposed = is_exposed(reader, declaration)};
    return added;
}

static bool contains(const struct syntax *outer, const struct syntax *node)
{
    while (node && node != outer)
        node = node->parent;
    return node != NULL;
}

static bool has_label(const struct syntax *statement)
{
    for (const struct syntax *in = statement; in; in = syntax_after(in, statement))
        if (in->kind == CXCursor_LabelStmt || in->kind == CXCursor_CaseStmt ||
            in->kind == CXCursor_DefaultStmt)
            return true;
    return false;
}

static bool sets(const struct syntax *statement, CXCursor variable)
{
    return same(operator_of(statement), "=") && refers_to(statement->first, variable);
}

/* Whether the variable is set in a block or a `for`, and nothing between that and `part`, which is
 * a child of it, is the nest or can be jumped to. */
static bool is_set_before(const struct reader *reader, const struct syntax *part, CXCursor variable)
{
    const struct syntax *around = part->parent;
    if (around->kind == CXCursor_ForStmt)
        return around->count == 4 && part != around->first && sets(around->first, variable) &&
               (around == reader->loop || !contains(around, reader->loop)) && !has_label(around);
    bool set = false;
    for (const struct syntax *s = around->first; s != part->next; s = s->next)
        set = (set || (s != part && sets(s, variable))) && !contains(s, reader->loop) &&
              !has_label(s);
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

bool is_read_later(const struct reader *reader, CXCursor variable, bool in_nest)
{
    const struct syntax *function = reader->function;
    unsigned reach = reader->loop->begin; /* no earlier code can run after the nest */
    for (const struct syntax *around = reader->loop; around; around = around->parent)
        if (around->kind == CXCursor_ForStmt || around->kind == CXCursor_WhileStmt ||
            around->kind == CXCursor_DoStmt)
            reach = around->begin;
    for (const struct syntax *node = function; node; node = syntax_after(node, function))
        reach = node->kind == CXCursor_LabelStmt ? 0 : reach;
    for (const struct syntax *node = function; node; node = syntax_after(node, function))
        if (node->begin >= reach && refers_to(node, variable) &&
            (in_nest || !contains(reader->loop, node)) && sees_old_value(reader, node, variable))
            return true;
    return is_exposed(reader, variable);
}
