#include "tools/translate/report.h"

static bool is_translated(const struct outcome *o)
{
    return o->change && !o->change->error;
}

static bool any_translated(const struct outcome *o)
{
    for (; o; o = o->next)
        if (is_translated(o) || any_translated(o->inner))
            return true;
    return false;
}

static struct refusal refusal_of(const struct outcome *o)
{
    if (o->change)
        return (struct refusal){o->loop->line,
                                format("the translation would not compile: %s", o->change->error)};
    return (struct refusal){o->refusal.line ? o->refusal.line : o->loop->line, o->refusal.reason};
}

/* A loop is passed over if its reason has just been said. */
static void report_loops(const char *path, const struct outcome *o, struct refusal said)
{
    for (; o; o = o->next) {
        if (is_translated(o)) {
            fprintf(stderr, "%s:%u: translated into %s\n", path, o->loop->line,
                    o->change->function.summary);
            continue;
        }
        const struct refusal why = refusal_of(o);
        if (any_translated(o->inner))
            fprintf(stderr, "%s:%u: loop kept around its inner nests: %s\n", path, o->loop->line,
                    why.reason);
        else if (why.line != said.line || !same(why.reason, said.reason))
            fprintf(stderr, "%s:%u: nest left unchanged: %s\n", path, why.line, why.reason);
        report_loops(path, o->inner, any_translated(o->inner) ? said : why);
    }
}

void report(const char *path, const struct region *region)
{
    struct refusal why = {0, ""};
    if (any_translated(region->outcomes)) {
        bool whole = true;
        for (const struct outcome *o = region->outcomes; o; o = o->next)
            whole &= is_translated(o);
        fprintf(stderr, "%s:%u: region translated%s\n", path, region->line,
                whole ? "" : " in part");
    } else {
        why = region->outcomes ? refusal_of(region->outcomes) : region->refusal;
        const bool placed = why.line && !(region->outcomes && region->outcomes->change);
        fprintf(stderr, "%s:%u: region left unchanged: %s\n", path,
                placed ? why.line : region->line, why.reason);
    }
    report_loops(path, region->outcomes, why);
}
