#include "tools/translate/write/rewrite.h"

#include "tools/translate/source/macros.h"
#include "tools/translate/source/regions.h"
#include "tools/translate/write/fold.h"

static const char byte_order_mark[] = "\xEF\xBB\xBF";

/* Puts `line_break` in place of every newline. */
static const char *with_breaks(const char *text, const char *line_break)
{
    size_t lines = 0;
    for (const char *c = text; *c; c++)
        lines += *c == '\n';
    char *result = lasting(strlen(text) + lines * strlen(line_break) + 1, 1), *end = result;
    for (const char *c = text; *c; c++)
        if (*c == '\n')
            end = stpcpy(end, line_break);
        else
            *end++ = *c;
    return result;
}

static const char *indentation_at(const char *text, unsigned offset)
{
    while (offset > 0 && text[offset - 1] != '\n')
        offset--;
    return format("%.*s", (int)strspn(text + offset, " \t"), text + offset);
}

/* One level deeper, from the second line on. A line that a backslash joins is left alone. */
static const char *deepened(const char *text, size_t length, const char *level)
{
    char *result = lasting(length * (1 + strlen(level)) + 1, 1), *end = result;
    bool joins = false;
    for (const char *c = text; c < text + length; c++) {
        *end++ = *c;
        if (*c == '\n' && !joins && c[1] != '\n' && c[1] != '\r')
            end = stpcpy(end, level);
        joins = *c == '\\' || (joins && *c == '\r');
    }
    return result;
}

/* An `if` without an `else` could take one that follows, and is warned of if one is inside. */
static bool has_else_nearby(const struct syntax *loop)
{
    for (const struct syntax *node = loop; node; node = syntax_after(node, loop))
        if (node->kind == CXCursor_IfStmt && node->count == 3)
            return true;
    return loop->parent->kind != CXCursor_CompoundStmt;
}

static const char *guarded_loop(const char *text, const struct change *change, const char *newline)
{
    const struct syntax *loop = change->loop;
    const char *margin = indentation_at(text, loop->begin);
    const char *level = strchr(margin, '\t') ? "\t" : "    ";
    const char *done = joined(change->condition, " && ", change->function.call);
    const char *test = format(has_else_nearby(loop) ? "if (%s) {} else" : "if (!(%s))", done);
    test = folded(format("%s\n", test), strlen(margin));
    return format("%s%s", with_breaks(joined(test, "", level), joined(newline, "", margin)),
                  deepened(text + loop->begin, loop->end - loop->begin, level));
}

const char *rewritten(const struct source *source, const struct change *changes)
{
    const char *text = source->text, *first_end = strchr(text, '\n');
    if (!changes)
        return text;
    const char *newline = first_end && first_end > text && first_end[-1] == '\r' ? "\r\n" : "\n";
    const char *added = format("/* Written by ashlar-translate. */\n%s", function_support);
    for (const struct change *change = changes; change; change = change->next)
        added = joined(added, "", folded(change->function.definitions, 0));
    added = joined(added, "", "/* End of what ashlar-translate has written. */\n");
    unsigned at = selects_features(source) ? after_opening_directives(source) : 0;
    if (at == 0 && strncmp(text, byte_order_mark, 3) == 0)
        at = 3;
    const char *result = format("%.*s%s", (int)at, text, with_breaks(added, newline));
    for (const struct change *change = changes; change; change = change->next) {
        result = format("%s%.*s%s", result, (int)(change->loop->begin - at), text + at,
                        guarded_loop(text, change, newline));
        at = change->loop->end;
    }
    return joined(result, "", text + at);
}
