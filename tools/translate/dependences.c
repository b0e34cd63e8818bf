#include "dependences.h"

#include "refusal.h"
#include "sets.h"

/* Iteration s comes before iteration t in one of the outermost loops. */
static const char *s_before_t(int loops)
{
    const char *text = "false", *equal = "true";
    for (int l = 0; l < loops; l++) {
        text = format("%s or (%s and s%d < t%d)", text, equal, l, l);
        equal = format("%s and s%d = t%d", equal, l, l);
    }
    return text;
}

/* Refuses if an iteration s of one piece and an iteration t of another, in a given order, touch
 * the same element and either writes it. */
static void forbid(const struct nest *nest, const struct piece *source, const struct piece *sink,
                   const char *order, const char *what)
{
    const char *pairs =
        format("[%s, %s] : %s and %s and %s", counters_text(source->scope, 's'),
               counters_text(sink->scope, 't'), scope_text(nest, source->scope, 's'),
               scope_text(nest, sink->scope, 't'), order);
    for (const struct access *x = source->accesses; x; x = x->next)
        for (const struct access *y = sink->accesses; y; y = y->next) {
            if (x->array != y->array || !(x->written || y->written))
                continue;
            const char *conflicts = pairs;
            for (int d = ROW; d <= COL; d++)
                conflicts = format("%s and %s = %s", conflicts, term_text(nest, x->index[d], 's'),
                                   term_text(nest, y->index[d], 't'));
            if (!is_empty(set_of(nest, conflicts)))
                REFUSE(y->line, "the dependence from '%s' to '%s' forbids %s", x->text, y->text,
                       what);
        }
}

static int common_loops(const struct scope *a, const struct scope *b)
{
    int count = 0;
    while (count < a->depth && count < b->depth && loop_at(a, count) == loop_at(b, count))
        count++;
    return count;
}

void require_tileable(const struct nest *nest)
{
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next) {
        for (const struct piece *later = piece->next; later; later = later->next)
            forbid(nest, later, piece,
                   format("(%s)", s_before_t(common_loops(piece->scope, later->scope))),
                   "splitting the nest into perfect ones");
        for (int l = 1; l < piece->scope->depth; l++)
            forbid(nest, piece, piece, format("(%s) and s%d > t%d", s_before_t(l), l, l),
                   format("tiling the loop over '%s'", loop_at(piece->scope, l)->counter));
    }
}

static bool separates(const struct piece *piece, const struct access *x, int dimension, int loop)
{
    for (const struct access *y = piece->accesses; y; y = y->next)
        if (y->array == x->array && !affine_equal(x->index[dimension], y->index[dimension]))
            return false;
    return affine_counters(x->index[dimension]) == 1U << loop;
}

bool is_independent(const struct piece *piece, int loop)
{
    for (const struct access *x = piece->accesses; x; x = x->next)
        if (x->written && !separates(piece, x, ROW, loop) && !separates(piece, x, COL, loop))
            return false;
    return true;
}

bool has_time_loop(const struct nest *nest)
{
    unsigned used = 0;
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next) {
        for (const struct access *x = piece->accesses; x; x = x->next)
            used |= affine_counters(x->index[ROW]) | affine_counters(x->index[COL]);
        for (const struct scope *scope = piece->scope; scope; scope = scope->outer)
            used |= affine_counters(scope->begin) | affine_counters(scope->end);
    }
    return !(used & 1);
}
