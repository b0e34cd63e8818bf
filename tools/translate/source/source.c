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

/* Notes name the #include, unless it is that of the diagnostic before. */
static unsigned offset_in_file(const struct source *source, CXDiagnostic diagnostic,
                               unsigned otherwise)
{
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, &offset);
    if (clang_File_isEqual(file, clang_getFile(source->unit, source->path)))
        return offset;
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    return clang_getNumDiagnosticsInSet(notes)
               ? offset_in_file(source, clang_getDiagnosticInSet(notes, 0), otherwise)
               : otherwise;
}

struct error *source_errors(const struct source *source)
{
    struct error *errors = NULL, **link = &errors;
    CXDiagnosticSet set = clang_getDiagnosticSetFromTU(source->unit);
    for (unsigned i = 0, offset = 0; i < clang_getNumDiagnosticsInSet(set); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(set, i);
        offset = offset_in_file(source, diagnostic, offset);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        *link = lasting(1, sizeof **link);
        **link = (struct error){offset, taken(clang_getDiagnosticSpelling(diagnostic)), NULL};
        link = &(*link)->next;
    }
    return errors;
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
                               clang_getTokenKind(raw[i]), offset_of(at), .line = line_of(at)};
    }
    clang_disposeTokens(source->unit, raw, count);
    return tokens;
}

unsigned presumed_line(const struct source *source, unsigned offset, const char **name)
{
    CXString file;
    unsigned line = 0;
    clang_getPresumedLocation(clang_getRangeStart(source_range(source, offset, offset)), &file,
                              &line, NULL);
    const char *text = taken(file);
    if (name)
        *name = text;
    return line;
}

static struct syntax *appended(struct syntax *parent, CXCursor cursor)
{
    struct syntax *node = lasting(1, sizeof *node);
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    *node = (struct syntax){.cursor = cursor,
                            .kind = clang_getCursorKind(cursor),
                            .type = clang_getCanonicalType(clang_getCursorType(cursor)),
                            .begin = offset_of(clang_getRangeStart(extent)),
                            .end = offset_of(clang_getRangeEnd(extent)),
                            .line = line_of(clang_getRangeStart(extent)),
                            .file_text = parent->file_text};
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->count++;
    return parent->last = node;
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor above, CXClientData data)
{
    (void)above;
    struct syntax *parent = data, *node = appended(parent, cursor);
    node->parent = parent;
    syntax_add_children(node);
    parent->has_label |= node->has_label;
    return CXChildVisit_Continue;
}

static const char *operator_text(const struct syntax *node)
{
    unsigned begin = node->begin, end = node->end;
    if (node->count == 2 &&
        (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator))
        begin = node->first->end, end = node->last->begin;
    else if (node->count != 1 || node->kind != CXCursor_UnaryOperator)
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

void syntax_add_children(struct syntax *node)
{
    node->has_label = node->kind == CXCursor_LabelStmt || node->kind == CXCursor_CaseStmt ||
                      node->kind == CXCursor_DefaultStmt;
    clang_visitChildren(node->cursor, add_child, node);
    node->op = operator_text(node);
}

static enum CXChildVisitResult add_function(CXCursor cursor, CXCursor above, CXClientData file)
{
    (void)above;
    if (clang_getCursorKind(cursor) == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
        clang_Location_isFromMainFile(clang_getRangeEnd(clang_getCursorExtent(cursor))))
        appended(file, cursor);
    return CXChildVisit_Continue;
}

struct syntax *source_functions(const struct source *source)
{
    struct syntax file = {.file_text = source->text};
    clang_visitChildren(clang_getTranslationUnitCursor(source->unit), add_function, &file);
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

bool declares(const struct syntax *root, CXCursor declaration)
{
    for (const struct syntax *node = root; node; node = syntax_after(node, root))
        if (clang_equalCursors(node->cursor, declaration))
            return true;
    return false;
}

const char *syntax_text(const struct syntax *node)
{
    const char *text = node->file_text + node->begin;
    const size_t length = node->end - node->begin, line = strcspn(text, "\r\n");
    return format("%.*s", (int)(line < length ? line : length), text);
}
