#include "tools/translate/source/macros.h"

#include "tools/translate/base/refusal.h"

static const char *printed(CXCursor cursor, bool terse)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, terse);
    const char *text = taken(clang_getCursorPrettyPrinted(cursor, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

struct syntax *expand_function(const struct source *source, const struct syntax *function,
                               struct source *expanded, unsigned line)
{
    const unsigned at = syntax_child(function, function->count - 1)->begin;
    const char *head = printed(function->cursor, true), *whole = printed(function->cursor, false);
    const char *body = strchr(whole + strnlen(whole, strlen(head)), '{');
    *expanded = *source;
    expanded->text = format("%.*s%s", (int)at, source->text, body ? body : "");
    source_parse(expanded);
    const char *error = source_error(expanded, at);
    struct syntax *result = source_function(expanded, at);
    if (error || !result)
        REFUSE(line, "the function's macros cannot be expanded: %s", error ? error : "no body");
    return result;
}

static struct syntax *loop_after(const struct syntax *node, const struct syntax *root)
{
    struct syntax *next = syntax_after(node, root);
    while (next && next->kind != CXCursor_ForStmt)
        next = syntax_after(next, root);
    return next;
}

struct syntax *expanded_loop(const struct syntax *loop, const struct syntax *function,
                             struct syntax *expanded)
{
    const unsigned line = loop->line;
    struct syntax *found = NULL, *copy = expanded;
    const struct syntax *original = function;
    while (original && copy) {
        if (original == loop)
            found = copy;
        original = loop_after(original, function);
        copy = loop_after(copy, expanded);
    }
    if (!original && !copy)
        for (original = loop, copy = found; original && copy;
             original = syntax_after(original, loop), copy = syntax_after(copy, found)) {
            if (original->kind != copy->kind || original->count != copy->count)
                break;
            copy->line = original->line;
        }
    if (original || copy)
        refuse(line, "the loop does not read the same with its macros expanded");
    return found;
}

struct definition {
    const char *name;
    CXCursor cursor;
    bool seen;
    struct definition *earlier;
};

struct definitions {
    unsigned before;
    struct definition *latest;
};

static enum CXChildVisitResult add_definition(CXCursor cursor, CXCursor above, CXClientData data)
{
    (void)above;
    struct definitions *all = data;
    const CXSourceLocation at = clang_getCursorLocation(cursor);
    if (clang_getCursorKind(cursor) != CXCursor_MacroDefinition ||
        clang_Location_isInSystemHeader(at) ||
        (clang_Location_isFromMainFile(at) && offset_of(at) > all->before))
        return CXChildVisit_Continue;
    struct definition *added = lasting(1, sizeof *added);
    *added =
        (struct definition){taken(clang_getCursorSpelling(cursor)), cursor, false, all->latest};
    all->latest = added;
    return CXChildVisit_Continue;
}

/* Those outside system headers, the latest first. */
static struct definition *definitions_before(const struct source *source, unsigned offset)
{
    struct definitions all = {offset, NULL};
    clang_visitChildren(clang_getTranslationUnitCursor(source->unit), add_definition, &all);
    return all.latest;
}

/* The body of a definition that has numbers and operators only, and otherwise NULL. */
static const char *numeric_body(struct tokens definition)
{
    const char *body = "";
    bool has_number = false;
    for (unsigned i = 1; i < definition.count; i++) {
        const struct token *token = &definition.list[i];
        const bool number = token->kind == CXToken_Literal && !strpbrk(token->text, "\"'");
        if (!number && !is_one_of(token->text, " ( ) + - * / << "))
            return NULL;
        has_number |= number;
        body = joined(body, " ", token->text);
    }
    return has_number ? body : NULL;
}

static const char *conditions_for(const struct source *source, struct tokens tokens,
                                  struct definition *all)
{
    const char *conditions = "";
    for (unsigned i = 0; i < tokens.count; i++) {
        struct definition *macro = all;
        while (macro && !same(macro->name, tokens.list[i].text))
            macro = macro->earlier;
        if (!macro || macro->seen)
            continue;
        macro->seen = true;
        const struct tokens inner = source_tokens(source, clang_getCursorExtent(macro->cursor));
        const char *body = numeric_body(inner);
        if (body && !clang_Cursor_isMacroFunctionLike(macro->cursor))
            conditions = joined(conditions, " && ", format("%s == %s", macro->name, body));
        else
            conditions = joined(conditions, " && ", conditions_for(source, inner, all));
    }
    return conditions;
}

const char *macros_unchanged(const struct source *source, const struct syntax *loop)
{
    /* A loop that ends in a macro's argument seems to end where the macro starts. */
    const unsigned file_end = (unsigned)strlen(source->text);
    struct tokens used = source_tokens(source, source_range(source, loop->begin, file_end));
    unsigned count = 0;
    for (int depth = 0; count < used.count; count++) {
        const struct token *token = &used.list[count];
        if (token->offset > loop->end && depth == 0 && !same(token->text, "("))
            break;
        depth += same(token->text, "(") - same(token->text, ")");
    }
    used.count = count;
    return conditions_for(source, used, definitions_before(source, loop->begin));
}

bool selects_features(const struct source *source)
{
    const struct definition *macro = definitions_before(source, (unsigned)strlen(source->text));
    for (; macro; macro = macro->earlier) {
        CXFile file = NULL;
        clang_getExpansionLocation(clang_getCursorLocation(macro->cursor), &file, NULL, NULL, NULL);
        if (file && macro->name[0] == '_' &&
            (strstr(macro->name, "_SOURCE") || strstr(macro->name, "_BITS") ||
             strstr(macro->name, "_WANT_")))
            return true;
    }
    return false;
}
