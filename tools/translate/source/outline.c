#include "tools/translate/source/outline.h"

#include "tools/common/failure.h"

static size_t newline_length(const char *c)
{
    return c[0] == '\r' ? 1 + (c[1] == '\n') : c[0] == '\n';
}

/* The offset after the end of the logical line that goes on at `at`. */
static unsigned line_end(const char *text, unsigned at)
{
    const char *c = text + at;
    while (*c && !newline_length(c)) {
        const char *comment_end = c[0] == '/' && c[1] == '*' ? strstr(c + 2, "*/") : NULL;
        if (comment_end)
            c = comment_end + 2;
        else if (c[0] == '/' && c[1] == '/')
            c += strcspn(c, "\r\n");
        else
            c += 1 + (c[0] == '\\' ? newline_length(c + 1) : 0);
    }
    return (unsigned)(c + newline_length(c) - text);
}

static void mark_directives(const char *text, struct tokens tokens)
{
    const struct token *last = tokens.list + tokens.count;
    for (struct token *token = tokens.list; token < last;) {
        const struct token *hash = token;
        if (!is_one_of(hash->text, " # %: ")) {
            token++;
            continue;
        }
        struct directive *found = lasting(1, sizeof *found);
        do {
            found->end = line_end(text, token->offset + (unsigned)strlen(token->text));
            token++->directive = found;
        } while (token < last && token->offset < found->end);
        found->begin = hash->offset;
        found->name = token > hash + 1 ? hash[1].text : "";
        found->word = token > hash + 2 ? hash[2].text : "";
    }
}

struct token *token_at(struct tokens tokens, unsigned offset)
{
    unsigned low = 0;
    for (unsigned high = tokens.count; low < high;) {
        const unsigned middle = (low + high) / 2;
        if (tokens.list[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return tokens.list + low;
}

struct tokens tokens_between(struct tokens tokens, unsigned begin, unsigned end)
{
    struct token *first = token_at(tokens, begin);
    return (struct tokens){begin < end ? (unsigned)(token_at(tokens, end) - first) : 0, first};
}

static void mark_skipped(const struct source *source, struct tokens all)
{
    CXSourceRangeList *skipped =
        clang_getSkippedRanges(source->unit, clang_getFile(source->unit, source->path));
    for (unsigned i = 0; i < skipped->count; i++) {
        const struct tokens part =
            tokens_between(all, offset_of(clang_getRangeStart(skipped->ranges[i])),
                           offset_of(clang_getRangeEnd(skipped->ranges[i])));
        for (unsigned t = 0; t < part.count; t++)
            part.list[t].skipped = true;
    }
    clang_disposeSourceRangeList(skipped);
}

const struct directive *directive_from(const struct token *token)
{
    return token->directive && token->directive->begin == token->offset ? token->directive : NULL;
}

static bool is_pragma(const struct directive *directive, const char *words)
{
    return directive && same(directive->name, "pragma") && is_one_of(directive->word, words);
}

static struct region *find_regions(const char *path, struct tokens tokens)
{
    struct region *regions = NULL, **link = &regions;
    for (const struct token *token = tokens.list; token < tokens.list + tokens.count; token++) {
        const struct directive *d = directive_from(token);
        struct region *open = *link;
        if (is_pragma(d, " scop ")) {
            if (open)
                break;
            *link = lasting(1, sizeof **link);
            **link = (struct region){.begin = d->end, .line = token->line};
            if (token->skipped)
                (*link)->refusal.reason = "a conditional directive leaves it out";
        } else if (is_pragma(d, " endscop ")) {
            if (!open)
                fail(EXIT_BAD_INPUT, "%s:%u: #pragma endscop has no #pragma scop", path,
                     token->line);
            open->end = d->begin;
            link = &open->next;
        } else if (open && strncmp(token->text, "ashlar_nest_", 12) == 0) {
            open->refusal.reason = "it has been translated before";
        }
    }
    if (*link)
        fail(EXIT_BAD_INPUT, "%s:%u: #pragma scop has no #pragma endscop", path, (*link)->line);
    return regions;
}

struct outline outline_of(const struct source *source)
{
    const struct tokens tokens =
        source_tokens(source, source_range(source, 0, (unsigned)strlen(source->text)));
    mark_directives(source->text, tokens);
    mark_skipped(source, tokens);
    return (struct outline){source, tokens, find_regions(source->path, tokens)};
}

/* Whether the word at the offset, before the node, belongs to a statement. */
static bool is_in_statement(const struct syntax *node, unsigned offset)
{
    for (const struct syntax *s = node->parent->first; s != node; s = s->next)
        if (s->end >= offset)
            return true;
    return node->parent->begin >= offset;
}

/* A token of a pragma that applies to the statement, or of a macro that may give one; or NULL. A
 * pragma must hold one of the words, unless they are NULL. */
static const struct token *pragma_on(const struct outline *outline, const struct syntax *statement,
                                     const char *words)
{
    const struct token *token = token_at(outline->tokens, statement->begin) - 1;
    for (; token > outline->tokens.list && (token->directive || token->skipped); token--)
        if (token->directive && same(token->directive->name, "pragma") &&
            !is_pragma(token->directive, " scop endscop ") &&
            (!words || is_one_of(token->text, words)))
            return token;
    for (int depth = 0; token > outline->tokens.list && (depth || same(token->text, ")")); token--)
        depth += same(token->text, ")") - same(token->text, "(");
    const bool stray =
        token->kind == CXToken_Identifier && !is_in_statement(statement, token->offset);
    return stray ? token : NULL;
}

/* A pragma further out may demand perfectly nested loops, or move all it holds to a device. */
struct refusal pragma_before(const struct outline *outline, const struct syntax *loop)
{
    const struct token *token = pragma_on(outline, loop, NULL);
    for (const struct syntax *around = loop->parent; !token && around->parent->parent;
         around = around->parent)
        if (around->kind == CXCursor_ForStmt || around->kind == CXCursor_CompoundStmt)
            token = pragma_on(outline, around, " collapse ordered tile target acc ");
    if (!token)
        return (struct refusal){0};
    if (token->directive)
        return (struct refusal){token->line, "another pragma applies to it"};
    return (struct refusal){token->line, format("'%s' may apply a pragma to it", token->text)};
}

/* A loop's extent leaves out its semicolon, and the arguments of a macro that it ends in. */
struct tokens loop_tokens(const struct outline *outline, const struct syntax *loop)
{
    struct token *first = token_at(outline->tokens, loop->begin), *token = first;
    for (int depth = 0; token < outline->tokens.list + outline->tokens.count; token++) {
        const bool beyond = token->offset > loop->end && depth == 0 && !same(token->text, "(");
        if (beyond && (!token->directive || is_pragma(token->directive, " endscop ") ||
                       is_one_of(token[-1].text, " ; } ")))
            break;
        if (token->directive)
            REFUSE(token->line, "it holds a #%s directive", token->directive->name);
        if (same(token->text, "_Pragma") && token->offset < loop->end)
            refuse(token->line, "it holds a _Pragma");
        depth += same(token->text, "(") - same(token->text, ")");
    }
    return (struct tokens){(unsigned)(token - first), first};
}

static int depth_change(const struct directive *d)
{
    return d ? is_one_of(d->name, " if ifdef ifndef ") - same(d->name, "endif") : 0;
}

unsigned after_opening_directives(const struct outline *outline)
{
    unsigned offset = 0;
    int depth = 0;
    const struct tokens tokens = outline->tokens;
    for (unsigned i = 0; i < tokens.count && tokens.list[i].directive; i++) {
        depth += depth_change(directive_from(&tokens.list[i]));
        if (depth == 0)
            offset = tokens.list[i].directive->end;
    }
    return offset;
}

static int conditionals_closed(struct tokens tokens)
{
    int depth = 0, least = 0;
    for (unsigned i = 0; i < tokens.count; i++) {
        depth += depth_change(directive_from(&tokens.list[i]));
        least = depth < least ? depth : least;
    }
    return -least;
}

bool is_conditional(const struct outline *outline, CXCursor declaration, unsigned use)
{
    CXTranslationUnit unit = outline->source->unit;
    CXFile file = NULL;
    unsigned begin = 0;
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, &begin);
    if (clang_File_isEqual(file, clang_getFile(unit, outline->source->path)))
        return conditionals_closed(tokens_between(outline->tokens, begin, use)) > 0;
    size_t size = 0;
    const char *text = file ? clang_getFileContents(unit, file, &size) : NULL;
    if (!text || clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)))
        return false;
    const struct tokens rest = source_tokens(
        outline->source, clang_getRange(clang_getLocationForOffset(unit, file, begin),
                                        clang_getLocationForOffset(unit, file, (unsigned)size)));
    mark_directives(text, rest);
    return conditionals_closed(rest) > (int)clang_isFileMultipleIncludeGuarded(unit, file);
}
