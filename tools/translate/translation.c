#include "tools/translate/translation.h"

#include "tools/common/failure.h"
#include "tools/translate/analysis/dependences.h"
#include "tools/translate/read/reader.h"
#include "tools/translate/source/macros.h"
#include "tools/translate/source/regions.h"
#include "tools/translate/write/rewrite.h"

#include <stdio.h>

struct job {
    const struct source *source;
    const struct mapping *mapping;
    struct region *region;
    struct syntax *function, *expanded_function;
    struct source expanded;
    struct change *changes, **last;
    const char *arrays; /* the names of all, separated by spaces */
};

static bool has_loop(const struct syntax *node)
{
    for (const struct syntax *in = node; in; in = syntax_after(in, node))
        if (in->kind == CXCursor_ForStmt)
            return true;
    return false;
}

static void check_dependences(void *nest)
{
    choose_tiles(nest);
}

static void translate_statement(struct job *job, const struct syntax *node);

static void translate_loop(struct job *job, const struct syntax *loop)
{
    const char *keyword = job->source->text + loop->begin;
    if (strncmp(keyword, "for", 3) != 0 || !mentions(format("%.4s", keyword), "for"))
        refuse(loop->line, "a macro starts the loop");
    for (const struct change *other = job->changes; other; other = other->next)
        if (other->loop->line == loop->line || other->loop->end > loop->begin)
            refuse(loop->line, "two nests start on one line");
    struct nest *nest = read_nest(expanded_loop(loop, job->function, job->expanded_function),
                                  job->expanded_function);
    for (int v = 0; v < nest->variable_count; v++)
        if (nest->variables[v].subscripts)
            job->arrays = joined(job->arrays, " ", nest->variables[v].name);
    const struct refusal forbidden = attempt(check_dependences, nest);
    if (forbidden.reason) {
        if (!has_time_loop(nest))
            refuse(forbidden.line, forbidden.reason);
        translate_statement(job, syntax_child(loop, 3));
        return;
    }
    struct change *change = lasting(1, sizeof *change);
    *change = (struct change){loop, function_for(nest, job->mapping),
                              macros_unchanged(job->source, loop), NULL};
    *job->last = change;
    job->last = &change->next;
    job->region->report = format("%s%s:%u: translated into %s\n", job->region->report,
                                 job->source->path, loop->line, change->function.summary);
}

/* Declarations and assignments between the nests stay as they are. */
static void translate_statement(struct job *job, const struct syntax *node)
{
    if (node->kind == CXCursor_ForStmt) {
        translate_loop(job, node);
    } else if (node->kind == CXCursor_CompoundStmt) {
        for (const struct syntax *inner = node->first; inner; inner = inner->next)
            translate_statement(job, inner);
    } else if (has_loop(node) ||
               (node->kind != CXCursor_DeclStmt && node->kind != CXCursor_NullStmt &&
                node->kind != CXCursor_BinaryOperator &&
                node->kind != CXCursor_CompoundAssignOperator)) {
        REFUSE(node->line, "'%s' is not an affine for loop", syntax_text(node));
    }
}

static void translate_within(struct job *job, const struct syntax *node)
{
    const struct region *region = job->region;
    if (node->begin >= region->end || node->end <= region->begin)
        return;
    if (node->begin >= region->begin && node->end <= region->end) {
        translate_statement(job, node);
        return;
    }
    if (node->begin >= region->begin ||
        (node->end <= region->end && node->kind == CXCursor_CompoundStmt))
        refuse(node->line, "the region begins or ends in the middle of a statement");
    for (const struct syntax *inner = node->first; inner; inner = inner->next)
        translate_within(job, inner);
}

static void translate_region(void *argument)
{
    struct job *job = argument;
    const struct region *region = job->region;
    job->function = source_function(job->source, region->begin);
    if (!job->function)
        refuse(region->line, "it is not inside a function");
    const struct tokens tokens =
        source_tokens(job->source, source_range(job->source, region->begin, region->end));
    for (unsigned i = 0; i < tokens.count; i++)
        if (same(tokens.list[i].text, "_Pragma"))
            refuse(tokens.list[i].line, "it holds a _Pragma");
    job->expanded_function =
        expand_function(job->source, job->function, &job->expanded, region->line);
    translate_within(job, job->function);
    if (!*region->report)
        refuse(region->line, "it holds no loop nest that can be tiled");
}

/* A region is translated whole or not at all. */
static void try_region(struct job *job, struct region *region)
{
    struct change **const before = job->last;
    job->region = region;
    region->report = "";
    if (!region->refusal.reason)
        region->refusal = attempt(translate_region, job);
    source_close(&job->expanded);
    if (region->refusal.reason) {
        job->last = before;
        *before = NULL;
    }
}

/* The new code may clash with a name or a macro of the file's. */
static const char *error_in(const struct source *source, const char *text)
{
    struct source output = *source;
    output.text = text;
    source_parse(&output);
    const char *error = source_error(&output, 0);
    source_close(&output);
    return error;
}

const char *translated(const struct source *source, const struct mapping *mapping)
{
    struct region *regions = find_regions(source);
    struct job job = {source, mapping, .last = &job.changes, .arrays = ""};
    for (struct region *region = regions; region; region = region->next)
        try_region(&job, region);
    for (const struct mapping *item = mapping; item && job.changes; item = item->next)
        if (!is_one_of(item->name, " * tile ") && !mentions(job.arrays, item->name))
            fail(EXIT_BAD_INPUT, "--map: no nest of %s has an array '%s'", source->path,
                 item->name);
    const char *text = rewritten(source, job.changes);
    const char *error = job.changes ? error_in(source, text) : NULL;
    for (struct region *region = regions; region; region = region->next) {
        struct refusal *refusal = &region->refusal;
        if (error && !refusal->reason)
            refusal->reason = format("the translation would not compile: %s", error);
        if (refusal->reason)
            fprintf(stderr, "%s:%u: region left unchanged: %s\n", source->path,
                    refusal->line ? refusal->line : region->line, refusal->reason);
        else
            fputs(region->report, stderr);
    }
    if (!regions)
        fprintf(stderr, "%s: left unchanged: it has no #pragma scop\n", source->path);
    return error ? source->text : text;
}
