#include "tools/translate/source/macros.h"

#include <regex.h>
#include <search.h>

struct named {
    const char *name;
    const struct macro *macro;
    struct named *namesake; /* a later one comes first */
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct named *)a)->name, ((const struct named *)b)->name);
}

static void add_macro(struct macros *macros, const char *name, CXCursor definition, unsigned from)
{
    struct macro *macro = lasting(1, sizeof *macro);
    *macro = (struct macro){name, definition, from,
                            clang_Location_isInSystemHeader(clang_getCursorLocation(definition)),
                            macros->latest};
    macros->latest = macro;
    struct named *named = lasting(1, sizeof *named);
    *named = (struct named){name, macro, NULL};
    struct named **slot = tsearch(named, &macros->by_name, compare_names);
    named->namesake = *slot == named ? NULL : *slot;
    *slot = named;
}

static enum CXChildVisitResult add_definition(CXCursor cursor, CXCursor above, CXClientData data)
{
    (void)above;
    struct macros *macros = data;
    const enum CXCursorKind kind = clang_getCursorKind(cursor);
    const CXSourceLocation at = clang_getCursorLocation(cursor);
    if (clang_isPreprocessing(kind) && clang_Location_isFromMainFile(at))
        macros->offset = offset_of(at);
    if (kind == CXCursor_MacroDefinition)
        add_macro(macros, taken(clang_getCursorSpelling(cursor)), cursor, macros->offset);
    return CXChildVisit_Continue;
}

const struct macros *macros_of(const struct outline *outline)
{
    struct macros *macros = lasting(1, sizeof *macros);
    clang_visitChildren(clang_getTranslationUnitCursor(outline->source->unit), add_definition,
                        macros);
    for (unsigned i = 0; i < outline->tokens.count; i++) {
        const struct directive *d = directive_from(&outline->tokens.list[i]);
        if (d && same(d->name, "undef") && !outline->tokens.list[i].skipped)
            add_macro(macros, d->word, clang_getNullCursor(), d->begin);
    }
    return macros;
}

static const struct named *definitions_of(const struct macros *macros, const char *name)
{
    struct named **slot = tfind(&(struct named){.name = name}, &macros->by_name, compare_names);
    return slot ? *slot : NULL;
}

const struct macro *macro_at(const struct macros *macros, const char *name, unsigned offset)
{
    const struct macro *found = NULL;
    for (const struct named *named = definitions_of(macros, name); named; named = named->namesake)
        if (named->macro->from <= offset && (!found || named->macro->from > found->from))
            found = named->macro;
    return found && !clang_Cursor_isNull(found->definition) ? found : NULL;
}

/* Rather than built in, or from an option. */
static bool is_in_a_file(const struct macro *macro)
{
    CXFile file = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(macro->definition), &file, NULL, NULL, NULL);
    return file != NULL;
}

bool selects_features(const struct macros *macros)
{
    for (const struct macro *macro = macros->latest; macro; macro = macro->earlier)
        if (is_in_a_file(macro) && !macro->in_system_header && macro->name[0] == '_' &&
            (strstr(macro->name, "_SOURCE") || strstr(macro->name, "_BITS") ||
             strstr(macro->name, "_WANT_")))
            return true;
    return false;
}

static bool is_files_own(const struct macros *macros, const char *name)
{
    for (const struct named *named = definitions_of(macros, name); named; named = named->namesake)
        if (named->macro->in_system_header || !is_in_a_file(named->macro))
            return false;
    return true;
}

const char *reclaimed_names(const struct macros *macros, unsigned offset)
{
    regex_t standard;
    regcomp(&standard,
            "^(NULL|offsetof|(U?INT((_LEAST|_FAST)?(8|16|32|64)|PTR|MAX)|PTRDIFF|SIG_ATOMIC|SIZE|"
            "WCHAR|WINT)_(MIN|MAX|WIDTH|C))$",
            REG_EXTENDED | REG_NOSUB);
    const char *lines = "";
    for (const struct macro *macro = macros->latest; macro; macro = macro->earlier)
        if (macro->from >= offset && regexec(&standard, macro->name, 0, NULL, 0) == 0 &&
            is_files_own(macros, macro->name))
            lines = format("#undef %s\n%s", macro->name, lines);
    regfree(&standard);
    return lines;
}
