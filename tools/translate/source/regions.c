#include "tools/translate/source/regions.h"

#include "tools/common/failure.h"

struct directive {
    const char *name, *word; /* its first two tokens, or "" */
    unsigned begin, end, line;
    unsigned first_token, end_token;
};

static struct tokens all_tokens(const struct source *source)
{
    return source_tokens(source, source_range(source, 0, (unsigned)strlen(source->text)));
}

/* The offset after the end of the logical line that goes on at `at`. */
static unsigned line_end(const char *text, unsigned at)
{
    const char *c = text + at;
    while (*c && *c != '\n') {
        const char *comment_end = c[0] == '/' && c[1] == '*' ? strstr(c + 2, "*/") : NULL;
        if (comment_end)
            c = comment_end + 2;
        else if (c[0] == '\\' && (c[1] == '\n' || (c[1] == '\r' && c[2] == '\n')))
            c = strchr(c, '\n') + 1;
        else if (c[0] == '/' && c[1] == '/')
            c += strcspn(c, "\n");
        else
            c++;
    }
    return (unsigned)(c - text) + (*c != '\0');
}

/* The first directive from token number `at` on. Its name is NULL if there is none. */
static struct directive next_directive(const struct source *source, struct tokens tokens,
                                       unsigned at)
{
    while (at < tokens.count && !same(tokens.list[at].text, "#") &&
           !same(tokens.list[at].text, "%:"))
        at++;
    if (at == tokens.count)
        return (struct directive){0};
    const struct token *hash = &tokens.list[at];
    struct directive found = {"", "", hash->offset, 0, hash->line, at, at};
    do {
        const struct token *token = &tokens.list[found.end_token++];
        found.end = line_end(source->text, token->offset + (unsigned)strlen(token->text));
    } while (found.end_token < tokens.count && tokens.list[found.end_token].offset < found.end);
    if (found.end_token > at + 1)
        found.name = hash[1].text;
    if (found.end_token > at + 2)
        found.word = hash[2].text;
    return found;
}

static bool is_pragma(const struct directive *directive, const char *word)
{
    return same(directive->name, "pragma") && same(directive->word, word);
}

static bool is_skipped(const struct source *source, unsigned offset)
{
    CXSourceRangeList *skipped =
        clang_getSkippedRanges(source->unit, clang_getFile(source->unit, source->path));
    bool found = false;
    for (unsigned i = 0; i < skipped->count; i++)
        found |= offset_of(clang_getRangeStart(skipped->ranges[i])) <= offset &&
                 offset < offset_of(clang_getRangeEnd(skipped->ranges[i]));
    clang_disposeSourceRangeList(skipped);
    return found;
}

static struct region *open_region(const struct source *source, const struct directive *scop,
                                  const struct directive *before)
{
    struct region *region = lasting(1, sizeof *region);
    *region = (struct region){.begin = scop->end, .line = scop->line};
    if (is_skipped(source, scop->begin))
        region->refusal = (struct refusal){scop->line, "a conditional directive leaves it out"};
    else if (before->end_token == scop->first_token && same(before->name, "pragma") &&
             !is_pragma(before, "endscop"))
        region->refusal = (struct refusal){before->line, "another pragma applies to it"};
    return region;
}

struct region *find_regions(const struct source *source)
{
    const struct tokens tokens = all_tokens(source);
    struct region *regions = NULL, **link = &regions;
    struct directive before = {.name = ""};
    for (struct directive d; (d = next_directive(source, tokens, before.end_token)).name;
         before = d) {
        struct region *open = *link;
        if (is_pragma(&d, "scop")) {
            if (open)
                break;
            *link = open_region(source, &d, &before);
        } else if (is_pragma(&d, "endscop")) {
            if (!open)
                fail(EXIT_BAD_INPUT, "%s:%u: #pragma endscop has no #pragma scop", source->path,
                     d.line);
            open->end = d.begin;
            link = &open->next;
        } else if (open && !open->refusal.reason) {
            open->refusal = (struct refusal){d.line, format("it holds a #%s directive", d.name)};
        }
    }
    if (*link)
        fail(EXIT_BAD_INPUT, "%s:%u: #pragma scop has no #pragma endscop", source->path,
             (*link)->line);
    return regions;
}

unsigned after_opening_directives(const struct source *source)
{
    const struct tokens tokens = all_tokens(source);
    unsigned offset = 0, at = 0;
    int depth = 0;
    for (struct directive d; (d = next_directive(source, tokens, at)).name && d.first_token == at;
         at = d.end_token) {
        depth += is_one_of(d.name, " if ifdef ifndef ") - same(d.name, "endif");
        if (depth == 0)
            offset = d.end;
    }
    return offset;
}
