#include "tools/translate/analysis/dependences.h"

#include "tools/translate/analysis/sets.h"
#include "tools/translate/base/refusal.h"

/* A dependence that reaches further back than this is taken to have no bound. */
enum { MOST_SKEW = 4 };

static const char *is_less(const struct nest *nest, struct affine x, char first, char second)
{
    return format("%s < %s", term_text(nest, x, first), term_text(nest, x, second));
}

/* This loop is the outermost in which iterations s and t differ, and s comes first. */
static const char *carried_by(const struct nest *nest, const struct scope *scope, int loop)
{
    const char *text = is_less(nest, progress(scope, loop), 's', 't');
    for (int l = 0; l < loop; l++)
        text = format("%s and s%d = t%d", text, l, l);
    return text;
}

struct dependence {
    const struct access *from, *to; /* NULL if there is none */
};

static const char *pairs_text(const struct nest *nest, const struct piece *source,
                              const struct piece *sink, const char *order)
{
    return format("[%s, %s] : %s and %s and %s", counters_text(source->scope, 's'),
                  counters_text(sink->scope, 't'), scope_text(nest, source->scope, 's'),
                  scope_text(nest, sink->scope, 't'), order);
}

/* One between an iteration s of one piece and an iteration t of another, in a given order. */
static struct dependence find(const struct nest *nest, const struct piece *source,
                              const struct piece *sink, const char *order)
{
    const char *pairs = pairs_text(nest, source, sink, order);
    for (const struct access *x = source->accesses; x; x = x->next)
        for (const struct access *y = sink->accesses; y; y = y->next) {
            if (x->array != y->array || !(x->written || y->written))
                continue;
            const char *conflicts = pairs;
            for (int d = 0; d < DIMENSIONS; d++)
                conflicts = format("%s and %s = %s", conflicts, term_text(nest, x->index[d], 's'),
                                   term_text(nest, y->index[d], 't'));
            if (!is_empty(set_of(nest, conflicts)))
                return (struct dependence){x, y};
        }
    return (struct dependence){0};
}

static void forbid(struct dependence d, const char *what)
{
    if (d.from)
        REFUSE(d.to->line, "the dependence from '%s' to '%s' forbids %s", d.from->text, d.to->text,
               what);
}

static void require_fission(const struct nest *nest, const struct piece *piece,
                            const struct piece *later)
{
    const struct scope *a = piece->scope, *b = later->scope;
    for (int l = 0; l < a->depth && l < b->depth && loop_at(a, l) == loop_at(b, l); l++)
        forbid(find(nest, later, piece, carried_by(nest, a, l)),
               "splitting the nest into perfect ones");
}

/* No dependence that the outer loop carries may go back along the inner one's cut, unless the outer
 * one is thin. Adding the outer cut harms no dependence of another loop. A thin loop is not skewed,
 * since its counter must be the same throughout a tile. */
static void skew(const struct nest *nest, struct piece *piece, int outer, int inner)
{
    for (int factor = 0; !(piece->thin >> outer & 1); factor++) {
        const struct dependence back =
            find(nest, piece, piece,
                 format("%s and %s", carried_by(nest, piece->scope, outer),
                        is_less(nest, piece->cuts[inner], 't', 's')));
        if (!back.from)
            return;
        if (factor == MOST_SKEW)
            forbid(back,
                   format("tiling the loop over '%s'", loop_at(piece->scope, inner)->counter));
        if (piece->thin >> inner & 1)
            piece->thin |= 1U << outer;
        else
            piece->cuts[inner] = affine_sum(piece->cuts[inner], 1, piece->cuts[outer]);
    }
}

/* Whether a subscript of x is never in the relation to that of a store to its array. */
static bool is_never(const struct nest *nest, const struct piece *piece, const struct access *x,
                     int dimension, const char *relation)
{
    for (const struct access *y = piece->accesses; y; y = y->next) {
        if (y->array != x->array || !y->written)
            continue;
        const char *holds = format("%s %s %s", term_text(nest, x->index[dimension], 's'), relation,
                                   term_text(nest, y->index[dimension], 't'));
        if (!is_empty(set_of(nest, pairs_text(nest, piece, piece, holds))))
            return false;
    }
    return true;
}

static bool is_stored(const struct piece *piece, const struct access *x)
{
    for (const struct access *y = piece->accesses; y; y = y->next)
        if (y->written && same_element(x, y))
            return true;
    return false;
}

/* As the pivot's row and column lie beside the rest in LU. One other read of the array would widen
 * the written rectangle, so it is all or none. */
static void find_reads_apart(const struct nest *nest, const struct piece *piece,
                             const struct variable *array)
{
    for (const struct access *x = piece->accesses; x; x = x->next)
        if (x->array == array && !is_stored(piece, x) && !is_never(nest, piece, x, ROW, ">=") &&
            !is_never(nest, piece, x, COL, ">=") && !is_never(nest, piece, x, ROW, "<=") &&
            !is_never(nest, piece, x, COL, "<="))
            return;
    for (struct access *x = piece->accesses; x; x = x->next)
        x->apart |= x->array == array && !is_stored(piece, x);
}

void choose_tiles(struct nest *nest)
{
    for (struct piece *piece = nest->pieces; piece; piece = piece->next) {
        for (const struct piece *later = piece->next; later; later = later->next)
            require_fission(nest, piece, later);
        for (const struct access *x = piece->accesses; x; x = x->next)
            piece->thin |= affine_counters(x->index[PLANE]);
        for (int inner = 0; inner < piece->scope->depth; inner++) {
            piece->cuts[inner] = progress(piece->scope, inner);
            for (int outer = inner - 1; outer >= 0; outer--)
                skew(nest, piece, outer, inner);
        }
        for (const struct statement *s = piece->statements; s && !is_ragged(piece); s = s->next)
            if (s->target->array->storage == CALLERS && s->target->array->subscripts < 3)
                find_reads_apart(nest, piece, s->target->array);
    }
}

static bool separates(const struct piece *piece, const struct access *x, int dimension, int loop)
{
    for (const struct access *y = piece->accesses; y; y = y->next)
        if (y->array == x->array && !y->apart &&
            !affine_equal(x->index[dimension], y->index[dimension]))
            return false;
    return affine_counters(x->index[dimension]) == 1U << loop;
}

bool is_independent(const struct piece *piece, int loop)
{
    for (const struct access *x = piece->accesses; x; x = x->next)
        if (x->written && !separates(piece, x, ROW, loop) && !separates(piece, x, COL, loop) &&
            !separates(piece, x, PLANE, loop))
            return false;
    return !is_skewed(piece, loop);
}
