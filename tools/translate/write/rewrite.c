#include "tools/translate/write/rewrite.h"

#include "tools/translate/write/fold.h"
#include "tools/translate/write/support.h"

#include <ctype.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";

struct rewriter {
    const struct source *source;
    const struct macros *macros;
    struct change *changes;
    unsigned top;        /* where the definitions go */
    const char *newline; /* the file's */
    bool trial;          /* a premise that does not hold is an error */
    struct writer out;
};

static void put(const struct rewriter *r, const char *margin, const char *lines)
{
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        fprintf(r->out.file, "%s%.*s%s", margin, (int)(end - lines), lines, r->newline);
}

static const char *string_literal(const char *text)
{
    const char *literal = "";
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        literal = format(!isprint(*c) || strchr("\"\\?", *c) ? "%s\\%03o" : "%s%c", literal, *c);
    return format("\"%s\"", literal);
}

static void put_definitions(const struct rewriter *r)
{
    put(r, "", opening);
    for (const struct support *part = supports; part->text; part++) {
        bool needed = !part->name;
        for (const struct change *c = r->changes; c && !needed; c = c->next)
            needed = !c->error && strstr(c->function.definitions, part->name);
        put(r, "", needed ? part->text : "");
    }
    for (struct change *c = r->changes; c; c = c->next) {
        c->definitions.begin = ftell(r->out.file);
        const char *names = *c->premises.plain_names ? c->premises.plain_names : "1";
        if (!c->error)
            put(r, "",
                folded(format("#if %s\n#define ASHLAR_NEST_%s\n%s#endif\n\n", names, c->label,
                              c->function.definitions),
                       0));
        c->definitions.end = ftell(r->out.file);
    }
    const char *name;
    const unsigned line = presumed_line(r->source, r->top, &name);
    put(r, "",
        format("%s%s#line %u %s\n", reclaimed_names(r->macros, r->top), closing, line,
               string_literal(name)));
}

/* An `if` could take an `else` that follows, and is warned of if one is inside. */
static bool has_else_nearby(const struct syntax *loop)
{
    for (const struct syntax *node = loop; node; node = syntax_after(node, loop))
        if (node->kind == CXCursor_IfStmt && node->count == 3)
            return true;
    return loop->parent->kind != CXCursor_CompoundStmt;
}

/* clang folds real numbers in an assertion only in this form. */
static const char *asserted(const char *condition)
{
    return format("({_Static_assert(__builtin_constant_p(0) ? %s : 0, \"unchecked\"); 1;})",
                  condition);
}

static void put_call(const struct rewriter *r, const struct change *c, const char *margin)
{
    const struct premises *p = &c->premises;
    const char *names =
        joined(joined(format("defined(ASHLAR_NEST_%s)", c->label), " && ", p->macro_names), " && ",
               p->plain_names);
    const char *meanings = r->trial && *p->meanings ? asserted(p->meanings) : p->meanings;
    const char *done = joined(meanings, " && ", c->function.call);
    put(r, "", folded(format("#if %s\n", names), 0));
    put(r, margin,
        folded(format(has_else_nearby(c->loop) ? "switch ((int)(%s)) case 0:\n" : "if (!(%s))\n",
                      done),
               strlen(margin)));
    if (r->trial)
        put(r, "", "#else\n#error a header makes a macro of one of its names\n");
    put(r, "", format("#endif\n#line %u\n", presumed_line(r->source, c->loop->begin, NULL)));
}

/* The text from `at` up to the loop, and then its guard on lines of its own. */
static void put_up_to(const struct rewriter *r, unsigned at, struct change *c)
{
    const char *text = r->source->text;
    unsigned start = c->loop->begin;
    while (start > at && isblank((unsigned char)text[start - 1]))
        start--;
    const char *margin = format("%.*s", (int)(c->loop->begin - start), text + start);
    fwrite(text + at, 1, start - at, r->out.file);
    if (text[start - 1] != '\n' || text[start - 1 - strlen(r->newline)] == '\\')
        put(r, "", "\n");
    c->call.begin = ftell(r->out.file);
    put_call(r, c, margin);
    c->call.end = ftell(r->out.file);
    fputs(margin, r->out.file);
}

static bool has_changes(const struct rewriter *r)
{
    for (const struct change *c = r->changes; c; c = c->next)
        if (!c->error)
            return true;
    return false;
}

static const char *whole_text(struct rewriter *r, bool trial)
{
    r->trial = trial;
    writer_open(&r->out);
    unsigned at = r->top;
    fwrite(r->source->text, 1, at, r->out.file);
    if (has_changes(r))
        put_definitions(r);
    for (struct change *c = r->changes; c; c = c->next)
        if (!c->error) {
            put_up_to(r, at, c);
            at = c->loop->begin;
        }
    fputs(r->source->text + at, r->out.file);
    return writer_close(&r->out);
}

/* Leaves out the changes that hold an error, or all if none does. False if there is no error. */
static bool drop_errors(struct rewriter *r)
{
    struct source output = *r->source;
    output.text = whole_text(r, true);
    source_parse(&output);
    const struct error *errors = source_errors(&output);
    source_close(&output);
    bool placed = false;
    for (struct change *c = r->changes; c; c = c->next)
        for (const struct error *e = errors; e && !c->error; e = e->next)
            if ((e->offset >= c->definitions.begin && e->offset < c->definitions.end) ||
                (e->offset >= c->call.begin && e->offset < c->call.end)) {
                c->error = e->message;
                placed = true;
            }
    for (struct change *c = r->changes; c && errors && !placed; c = c->next)
        c->error = c->error ? c->error : errors->message;
    return errors != NULL;
}

const char *rewritten(const struct outline *outline, const struct macros *macros,
                      struct change *changes)
{
    const char *text = outline->source->text, *first_end = strchr(text, '\n');
    struct rewriter r = {outline->source, macros, changes,
                         selects_features(macros) ? after_opening_directives(outline) : 0,
                         .newline = first_end && first_end > text && first_end[-1] == '\r' ? "\r\n"
                                                                                           : "\n"};
    if (r.top == 0 && strncmp(text, byte_order_mark, 3) == 0)
        r.top = 3;
    while (has_changes(&r) && drop_errors(&r))
        continue;
    return whole_text(&r, false);
}
