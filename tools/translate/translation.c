#include "tools/translate/translation.h"

#include "tools/common/failure.h"
#include "tools/translate/analysis/dependences.h"
#include "tools/translate/read/reader.h"
#include "tools/translate/report.h"

struct job {
    const struct outline *outline;
    const struct macros *macros;
    const struct mapping *mapping;
    struct region *region;
    struct outcome *outcome; /* of the loop at hand */
    struct change *changes, *latest;
    int on_its_line;      /* the changes that start on the latest one's line */
    struct writer arrays; /* the names of all, separated by spaces */
};

static void translate_loop(void *argument)
{
    struct job *job = argument;
    const struct syntax *loop = job->outcome->loop;
    if (loop->kind != CXCursor_ForStmt)
        REFUSE(loop->line, "'%s' is not an affine for loop", syntax_text(loop));
    if (!same(loop_tokens(job->outline, loop).list->text, "for"))
        refuse(loop->line, "a macro starts the loop");
    struct nest *nest = read_nest(expanded_loop(loop), job->region->function);
    for (int v = 0; v < nest->variable_count; v++)
        if (nest->variables[v].subscripts)
            fprintf(job->arrays.file, "%s ", nest->variables[v].name);
    choose_tiles(nest);
    const int before = job->latest && job->latest->loop->line == loop->line ? job->on_its_line : 0;
    nest->label = before ? format("%un%d", loop->line, before + 1) : format("%u", loop->line);
    struct change *change = lasting(1, sizeof *change);
    *change = (struct change){loop, nest->label,
                              premises_of(job->outline, job->macros, loop, nest->forgotten),
                              .function = function_for(nest, job->mapping)};
    *(job->latest ? &job->latest->next : &job->changes) = change;
    job->outcome->change = job->latest = change;
    job->on_its_line = before + 1;
}

/* Each outermost loop is translated whole if it can be, and otherwise the loops in it are. Their
 * outcomes go at `link`, and the link after them is returned. */
static struct outcome **translate_loops(struct job *job, const struct syntax *node,
                                        struct outcome **link)
{
    if (node->kind != CXCursor_ForStmt && node->kind != CXCursor_WhileStmt &&
        node->kind != CXCursor_DoStmt) {
        for (const struct syntax *inner = node->first; inner; inner = inner->next)
            link = translate_loops(job, inner, link);
        return link;
    }
    struct outcome *outcome = *link = job->outcome = lasting(1, sizeof *outcome);
    outcome->loop = node;
    const struct refusal pragma = pragma_before(job->outline, node);
    outcome->refusal = pragma.reason ? pragma : attempt(translate_loop, job);
    if (!pragma.reason && !outcome->change)
        translate_loops(job, node->kind == CXCursor_DoStmt ? node->first : node->last,
                        &outcome->inner);
    return &outcome->next;
}

static struct outcome **translate_within(struct job *job, const struct syntax *node,
                                         struct outcome **link)
{
    const struct region *region = job->region;
    if (node->begin >= region->end || node->end <= region->begin)
        return link;
    if (node->begin >= region->begin && node->end <= region->end)
        return translate_loops(job, node, link);
    if (node->begin >= region->begin ||
        (node->end <= region->end && node->kind == CXCursor_CompoundStmt)) {
        *link = lasting(1, sizeof **link);
        **link = (struct outcome){
            node,
            .refusal = {node->line, "the region begins or ends in the middle of a statement"}};
        return &(*link)->next;
    }
    for (const struct syntax *inner = node->first; inner && inner->begin < region->end;
         inner = inner->next)
        link = translate_within(job, inner, link);
    return link;
}

static void translate_region(void *argument)
{
    struct job *job = argument;
    struct region *region = job->region;
    if (!region->function)
        refuse(region->line, "it is not inside a function");
    const CXCursor function = region->function->original->cursor;
    if (clang_Cursor_isFunctionInlined(function) &&
        clang_getCursorLinkage(function) == CXLinkage_External)
        refuse(region->line,
               "its function is inline but not static, and so may call no static one");
    if (region->function->error)
        REFUSE(region->line, "the function's macros cannot be expanded: %s",
               region->function->error);
    translate_within(job, region->function->original, &region->outcomes);
    if (!region->outcomes)
        refuse(region->line, "it holds no loop nest that can be tiled");
}

const char *translated(const struct source *source, const struct mapping *mapping)
{
    const struct outline outline = outline_of(source);
    const struct macros *macros = macros_of(&outline);
    struct source expanded = expand_functions(&outline);
    struct job job = {&outline, macros, .mapping = mapping};
    writer_open(&job.arrays);
    for (job.region = outline.regions; job.region; job.region = job.region->next)
        if (!job.region->refusal.reason)
            job.region->refusal = attempt(translate_region, &job);
    source_close(&expanded);
    const char *arrays = writer_close(&job.arrays);
    for (const struct mapping *item = mapping; item && job.changes; item = item->next)
        if (!is_one_of(item->name, " * tile ") && !mentions(arrays, item->name))
            fail(EXIT_BAD_INPUT, "--map: no nest of %s has an array '%s'", source->path,
                 item->name);
    const char *text = rewritten(&outline, macros, job.changes);
    for (const struct region *region = outline.regions; region; region = region->next)
        report(source->path, region);
    if (!outline.regions)
        fprintf(stderr, "%s: left unchanged: it has no #pragma scop\n", source->path);
    return text;
}
