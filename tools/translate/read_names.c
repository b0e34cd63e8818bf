/* Operators, types and variables. */
#include "reader.h"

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
    const char *name = name_of(reference);
    for (const struct scope *scope = reader->scope; scope; scope = scope->outer)
        if (scope->counter && same(scope->counter, name))
            return scope->depth - 1;
    return -1;
}

static bool refers_to(const struct syntax *node, CXCursor declaration)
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
    if (reference->kind != CXCursor_DeclRefExpr ||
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

/* Whether a `for` that is not around the nest has set the variable before this use of it. */
static bool is_set_afresh(const struct reader *reader, const struct syntax *use, CXCursor variable)
{
    for (const struct syntax *loop = use; loop; loop = loop->parent)
        if (loop->kind == CXCursor_ForStmt && loop->count == 4 &&
            (loop == reader->loop || !contains(loop, reader->loop)) &&
            same(operator_of(loop->first), "=") && refers_to(loop->first->first, variable) &&
            !contains(loop->first->first->next, use))
            return true;
    return false;
}

void require_dead_counter(const struct reader *reader, const struct syntax *reference)
{
    const CXCursor counter = clang_getCursorReferenced(reference->cursor);
    const struct syntax *function = reader->function;
    unsigned reach = reader->loop->begin; /* no earlier code can run after the nest */
    for (const struct syntax *around = reader->loop; around; around = around->parent)
        if (around->kind == CXCursor_ForStmt || around->kind == CXCursor_WhileStmt ||
            around->kind == CXCursor_DoStmt)
            reach = around->begin;
    bool live = is_exposed(reader, counter);
    for (const struct syntax *node = function; node; node = syntax_after(node, function)) {
        if (node->kind == CXCursor_LabelStmt)
            reach = 0;
    }
    for (const struct syntax *node = function; node; node = syntax_after(node, function))
        live |= node->begin >= reach && refers_to(node, counter) &&
                !is_set_afresh(reader, node, counter);
    if (live)
        REFUSE(reference->line, "the counter '%s' may be read after its loop", name_of(reference));
}
