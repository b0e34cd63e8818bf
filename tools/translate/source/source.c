#include "tools/translate/source/source.h"

#include "tools/common/failure.h"

#include <stdio.h>

const char *taken(CXString string)
{
    const char *text = clang_getCString(string);
    text = format("%s", text ? text : "");
    clang_disposeString(string);
    return text;
}

void source_parse(struct source *source)
{
    static CXIndex index;
    if (!index)
        index = clang_createIndex(0, 0);
    int count = 0;
    while (source->flags[count])
        count++;
    struct CXUnsavedFile file = {source->path, source->text, strlen(source->text)};
    if (clang_parseTranslationUnit2(index, source->path, source->flags, count, &file, 1,
                                    CXTranslationUnit_DetailedPreprocessingRecord,
                                    &source->unit) != CXError_Success)
        fail(EXIT_BAD_INPUT, "%s: clang cannot start on it; check the compiler options",
             source->path);
}

void source_close(struct source *source)
{
    clang_disposeTranslationUnit(source->unit);
    source->unit = NULL;
}

unsigned offset_of(CXSourceLocation location)
{
    unsigned offset = 0;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static unsigned line_of(CXSourceLocation location)
{
    unsigned line = 0;
    clang_getExpansionLocation(location, NULL, &line, NULL, NULL);
    return line;
}

const char *source_error(const struct source *source, unsigned from)
{
    const char *error = NULL;
    for (unsigned i = 0; !error && i < clang_getNumDiagnostics(source->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(source->unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
            offset_of(clang_getDiagnosticLocation(diagnostic)) >= from)
            error = taken(clang_getDiagnosticSpelling(diagnostic));
        clang_disposeDiagnostic(diagnostic);
    }
    return error;
}

static void print_diagnostics(CXDiagnosticSet set)
{
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(set); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(set, i);
        const unsigned style = clang_defaultDiagnosticDisplayOptions();
        fprintf(stderr, "%s\n", taken(clang_formatDiagnostic(diagnostic, style)));
        print_diagnostics(clang_getChildDiagnostics(diagnostic));
        clang_disposeDiagnostic(diagnostic);
    }
}

void source_print_diagnostics(const struct source *source)
{
    print_diagnostics(clang_getDiagnosticSetFromTU(source->unit));
}

CXSourceRange source_range(const struct source *source, unsigned begin, unsigned end)
{
    CXFile file = clang_getFile(source->unit, source->path);
    return clang_getRange(clang_getLocationForOffset(source->unit, file, begin),
                          clang_getLocationForOffset(source->unit, file, end));
}

struct tokens source_tokens(const struct source *source, CXSourceRange range)
{
    CXToken *raw = NULL;
    unsigned count = 0;
    clang_tokenize(source->unit, range, &raw, &count);
    struct tokens tokens = {0, lasting(count, sizeof *tokens.list)};
    for (unsigned i = 0; i < count; i++) {
        const CXSourceLocation at = clang_getTokenLocation(source->unit, raw[i]);
        if (clang_getTokenKind(raw[i]) != CXToken_Comment)
            tokens.list[tokens.count++] =
                (struct token){taken(clang_getTokenSpelling(source->unit, raw[i])),
                               clang_getTokenKind(raw[i]), offset_of(at), line_of(at)};
    }
    clang_disposeTokens(source->unit, raw, count);
    return tokens;
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor above, CXClientData data)
{
    (void)above;
    struct syntax *parent = data, *node = lasting(1, sizeof *node), **link = &parent->first;
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    *node = (struct syntax){.cursor = cursor,
                            .kind = clang_getCursorKind(cursor),
                            .type = clang_getCanonicalType(clang_getCursorType(cursor)),
                            .begin = offset_of(clang_getRangeStart(extent)),
                            .end = offset_of(clang_getRangeEnd(extent)),
                            .line = line_of(clang_getRangeStart(extent)),
                            .file_text = parent->file_text,
                            .parent = parent};
    while (*link)
        link = &(*link)->next;
    *link = node;
    parent->count++;
    clang_visitChildren(cursor, add_child, node);
    return CXChildVisit_Continue;
}

/* The parent's `begin` is the offset that is looked for. */
static enum CXChildVisitResult add_function(CXCursor cursor, CXCursor above, CXClientData data)
{
    const struct syntax *parent = data;
    if (clang_getCursorKind(cursor) != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor))
        return CXChildVisit_Continue;
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    if (!clang_Location_isFromMainFile(clang_getRangeEnd(extent)) ||
        offset_of(clang_getRangeStart(extent)) > parent->begin ||
        offset_of(clang_getRangeEnd(extent)) <= parent->begin)
        return CXChildVisit_Continue;
    add_child(cursor, above, data);
    return CXChildVisit_Break;
}

struct syntax *source_function(const struct source *source, unsigned offset)
{
    struct syntax file = {.begin = offset, .file_text = source->text};
    clang_visitChildren(clang_getTranslationUnitCursor(source->unit), add_function, &file);
    if (file.first)
        file.first->parent = NULL;
    return file.first;
}

struct syntax *syntax_after(const struct syntax *node, const struct syntax *root)
{
    if (node->first)
        return node->first;
    while (node != root && !node->next)
        node = node->parent;
    return node == root ? NULL : node->next;
}

struct syntax *syntax_child(const struct syntax *node, int index)
{
    struct syntax *child = node->first;
    while (index-- > 0)
        child = child->next;
    return child;
}

const char *syntax_text(const struct syntax *node)
{
    const char *text = node->file_text + node->begin;
    const size_t length = node->end - node->begin, line = strcspn(text, "\r\n");
    return format("%.*s", (int)(line < length ? line : length), text);
}
