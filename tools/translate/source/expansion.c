#include "tools/translate/source/expansion.h"

#include <search.h>

static const char *printed(CXCursor cursor, bool terse)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, terse);
    const char *text = taken(clang_getCursorPrettyPrinted(cursor, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

static struct expansion *functions_with_regions(const struct outline *outline)
{
    struct expansion *all = NULL, *latest = NULL;
    struct syntax *function = source_functions(outline->source);
    for (struct region *region = outline->regions; region; region = region->next) {
        while (function && function->end <= region->begin)
            function = function->next;
        if (!function || function->begin > region->begin)
            continue;
        if (!latest || latest->original != function) {
            struct expansion **link = latest ? &latest->next : &all;
            latest = *link = lasting(1, sizeof *latest);
            latest->original = function;
            syntax_add_children(function);
        }
        region->function = latest;
    }
    return all;
}

/* The directives of a body follow its expansion, since later code may need them. */
static const char *expanded_text(const struct outline *outline, struct expansion *functions)
{
    const char *text = outline->source->text;
    struct writer out;
    writer_open(&out);
    unsigned at = 0;
    for (struct expansion *f = functions; f; f = f->next) {
        const char *head = printed(f->original->cursor, true);
        const char *whole = printed(f->original->cursor, false);
        const char *body = strchr(whole + strnlen(whole, strlen(head)), '{');
        const struct syntax *old = f->original->last;
        fwrite(text + at, 1, old->begin - at, out.file);
        f->begin = (unsigned)ftell(out.file);
        fprintf(out.file, "%s\n", body ? body : "{}");
        f->end = (unsigned)ftell(out.file);
        const struct tokens tokens = tokens_between(outline->tokens, old->begin, old->end);
        for (unsigned i = 0; i < tokens.count; i++) {
            const struct directive *d = directive_from(&tokens.list[i]);
            if (d && !is_one_of(d->name, " pragma include "))
                fwrite(text + d->begin, 1, d->end - d->begin, out.file);
        }
        at = old->end;
    }
    fputs(text + at, out.file);
    return writer_close(&out);
}

static struct syntax *loop_after(const struct syntax *node, const struct syntax *root)
{
    struct syntax *next = syntax_after(node, root);
    while (next && next->kind != CXCursor_ForStmt)
        next = syntax_after(next, root);
    return next;
}

/* False if they do not have the same number. */
static bool pair_loops(struct syntax *function, struct syntax *expanded)
{
    struct syntax *original = function, *copy = expanded;
    for (; original && copy;
         original = loop_after(original, function), copy = loop_after(copy, expanded))
        original->expansion = copy;
    return !original && !copy;
}

const struct syntax *expanded_loop(const struct syntax *loop)
{
    const struct syntax *original = loop;
    struct syntax *copy = loop->expansion;
    for (; original && copy && original->kind == copy->kind && original->count == copy->count;
         original = syntax_after(original, loop), copy = syntax_after(copy, loop->expansion))
        copy->line = original->line;
    if (original || copy)
        refuse(loop->line, "the loop does not read the same with its macros expanded");
    return loop->expansion;
}

struct uses {
    unsigned declared_at;
    const char *name;
    struct use *list;
};

static struct uses no_uses(CXCursor declaration)
{
    return (struct uses){offset_of(clang_getCursorLocation(declaration)),
                         taken(clang_getCursorSpelling(declaration)), NULL};
}

static int compare_uses(const void *a, const void *b)
{
    const struct uses *x = a, *y = b;
    return x->declared_at == y->declared_at  ? strcmp(x->name, y->name)
           : x->declared_at < y->declared_at ? -1
                                             : 1;
}

static void index_uses(struct expansion *f, const struct syntax *function)
{
    for (const struct syntax *node = function; node; node = syntax_after(node, function)) {
        f->has_goto_label |= node->kind == CXCursor_LabelStmt;
        if (node->kind != CXCursor_DeclRefExpr)
            continue;
        struct uses *key = lasting(1, sizeof *key);
        *key = no_uses(clang_getCursorReferenced(node->cursor));
        struct uses *uses = *(struct uses **)tsearch(key, &f->uses, compare_uses);
        struct use *use = lasting(1, sizeof *use);
        *use = (struct use){node, uses->list};
        uses->list = use;
    }
}

const struct use *uses_of(const struct expansion *function, CXCursor declaration)
{
    const struct uses key = no_uses(declaration);
    struct uses **found = tfind(&key, &function->uses, compare_uses);
    return found ? (*found)->list : NULL;
}

/* After `for (i =` or `for (int i =`, the name has a new value. */
static bool starts_count(const struct token *token)
{
    return (same(token[-2].text, "for") || same(token[-3].text, "for")) && same(token[1].text, "=");
}

/* The names that are free in the definitions that a conditional leaves out. */
static const char *names_in_skipped_macros(struct tokens tokens)
{
    const char *names = "", *bound = "";
    bool in_parameters = false;
    for (unsigned i = 3; i + 1 < tokens.count; i++) {
        const struct token *token = &tokens.list[i];
        if (!token->skipped || !token->directive || token[-3].directive != token->directive ||
            !same(token->directive->name, "define"))
            continue;
        if (directive_from(token - 3)) {
            bound = "";
            in_parameters = same(token->text, "(") &&
                            token->offset == token[-1].offset + strlen(token[-1].text);
        }
        in_parameters &= !same(token->text, ")");
        if (token->kind != CXToken_Identifier || mentions(bound, token->text))
            continue;
        if (in_parameters || starts_count(token))
            bound = joined(bound, " ", token->text);
        else if (!mentions(names, token->text))
            names = joined(names, " ", token->text);
    }
    return names;
}

/* Adds those that a conditional leaves out or a macro drops, as `assert` does under NDEBUG. */
static const char *unseen_names(const struct outline *outline, const struct syntax *function,
                                const char *names)
{
    const struct tokens tokens =
        tokens_between(outline->tokens, function->last->begin, function->end);
    bool *seen = lasting(tokens.count + 1, sizeof *seen);
    for (const struct syntax *node = function; node; node = syntax_after(node, function)) {
        unsigned offset = 0;
        clang_getFileLocation(clang_getCursorLocation(node->cursor), NULL, NULL, NULL, &offset);
        const struct token *token = token_at(tokens, offset);
        seen[token - tokens.list] |= token < tokens.list + tokens.count && token->offset == offset;
    }
    const char *set = "";
    for (unsigned i = 1; i + 1 < tokens.count; i++) {
        const struct token *token = &tokens.list[i];
        if (token->directive)
            set = "";
        else if (seen[i] || token->kind != CXToken_Identifier || mentions(set, token->text))
            continue;
        else if (token->skipped && starts_count(token))
            set = joined(set, " ", token->text);
        else if (!mentions(names, token->text))
            names = joined(names, " ", token->text);
    }
    return names;
}

struct source expand_functions(const struct outline *outline)
{
    struct expansion *functions = functions_with_regions(outline);
    struct source expanded = *outline->source;
    expanded.text = expanded_text(outline, functions);
    source_parse(&expanded);
    struct syntax *function = source_functions(&expanded);
    const struct error *errors = source_errors(&expanded);
    const char *in_macros = names_in_skipped_macros(outline->tokens);
    for (struct expansion *f = functions; f; f = f->next) {
        for (const struct error *error = errors; error && !f->error; error = error->next)
            if (error->offset >= f->begin && error->offset < f->end)
                f->error = error->message;
        while (function && function->end <= f->begin)
            function = function->next;
        if (!f->error && (!function || function->begin > f->begin))
            f->error = "it has no body";
        if (f->error || !function)
            continue;
        syntax_add_children(function);
        if (!pair_loops(f->original, function))
            f->error = "its loops are not the same";
        index_uses(f, function);
        f->unseen = unseen_names(outline, f->original, in_macros);
    }
    return expanded;
}
