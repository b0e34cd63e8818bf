#include "tools/translate/write/gain.h"

#include "tools/translate/analysis/dependences.h"
#include "tools/translate/analysis/polyhedra.h"

#include <stdlib.h>

/* In iterations, of a whole piece or of one loop. bench/translate/beside.py checks them. */
enum {
    GEMM_WORK = 1 << 12,
    GEMM_SIDE = 8,
    SEMIRING_WORK = 1 << 17,
    SEMIRING_SIDE = 16,
    SLOW_SHARE = 1 << 17,   /* about 100 us, which makes another thread worth waking */
    FAST_SHARE = 1 << 19,   /* the same in vectors */
    SLAB = 32,              /* keeps threads off each other's cache lines */
    INNER_SLAB = 2048,      /* of an innermost loop, whose threads may share a line at every pass */
    SLABS_FOR_A_THREAD = 4, /* evens out a triangle */
    STRIP = 32,             /* of a loop that goes down columns: its lines stay in the cache */
    LONG_COLUMN = 1024,     /* whose lines and pages do not */
    STRIP_WORK = 1 << 20,
    TEMPORARY_USES = 32 /* repay the page fault and the extra pass for one element */
};

/* The mean of the loop's shortest and longest runs. */
static const char *trips(const struct nest *nest, const struct piece *piece, int loop)
{
    const struct scope *scope = loop_at(piece->scope, loop);
    const struct affine length = affine_sum(scope->end, -1, scope->begin);
    const char *text;
    long long divisor = llabs(scope->step);
    if (affine_counters(length)) {
        struct piece lengths = *piece;
        lengths.cuts[loop] = length;
        const struct span span = cut_span(nest, &lengths, loop);
        text = format("%s + %s", operand(span.begin), operand(span.end));
        divisor *= 2;
    } else {
        text = affine_text(length, term_names(nest, NULL));
    }
    return operand(divisor == 1 ? text : format("%s / %lld", operand(text), divisor));
}

/* Over the given loops, as bits. */
static const char *iterations_of(const struct nest *nest, const struct piece *piece, unsigned loops)
{
    const char *text = "";
    for (int l = 0; l < piece->scope->depth; l++)
        if (loops >> l & 1)
            text = joined(text, " * ", trips(nest, piece, l));
    return format("(double)%s", *text ? text : "1");
}

static const char *product_gains(const struct nest *nest, const struct piece *piece, int work,
                                 int side)
{
    const char *text = "";
    for (int l = 0; l < piece->scope->depth; l++)
        text = format("%s%s >= %d && ", text, trips(nest, piece, l), side);
    return format("%s%s >= %d", text, iterations_of(nest, piece, ~0U), work);
}

const char *gemm_gains(const struct nest *nest, const struct piece *piece)
{
    return product_gains(nest, piece, GEMM_WORK, GEMM_SIDE);
}

const char *semiring_gains(const struct nest *nest, const struct piece *piece)
{
    return product_gains(nest, piece, SEMIRING_WORK, SEMIRING_SIDE);
}

/* The loop that threads share, or -1. */
static int shared_loop(const struct piece *piece)
{
    for (int l = 0; l < piece->scope->depth; l++)
        if (is_independent(piece, l))
            return l;
    return -1;
}

/* Threads meet after each iteration of a thin loop outside the one that they share. */
static const char *work_between_meetings(const struct nest *nest, const struct piece *piece,
                                         int shared)
{
    return iterations_of(nest, piece, ~(piece->thin & ((1U << shared) - 1)));
}

static int least_slab(const struct piece *piece, int loop)
{
    return piece->thin >> loop & 1 ? 1 : loop == piece->scope->depth - 1 ? INNER_SLAB : SLAB;
}

/* Whether the innermost loop goes down a column, and the loop around it on to the next column. */
static bool walks_columns(const struct piece *piece)
{
    const int inner = piece->scope->depth - 1;
    if (inner == 0 || piece->thin >> (inner - 1) || is_skewed(piece, inner))
        return false;
    for (const struct access *x = piece->accesses; x; x = x->next)
        if (x->index[ROW].of[inner] && llabs(x->index[COL].of[inner - 1]) == 1)
            return true;
    return false;
}

/* Each term of a sum of reals waits for the one before. */
static int share_work(const struct piece *piece)
{
    const unsigned inner = 1U << (piece->scope->depth - 1);
    bool slow = walks_columns(piece);
    for (const struct statement *s = piece->statements; s; s = s->next) {
        const struct access *x = s->target;
        const unsigned counters = affine_counters(x->index[ROW]) | affine_counters(x->index[COL]) |
                                  affine_counters(x->index[PLANE]);
        slow |= x->array->storage != LOCAL && !(counters & inner) &&
                is_one_of(x->array->type, " float double ");
    }
    return slow ? SLOW_SHARE : FAST_SHARE;
}

static const char *has_long_columns(const struct nest *nest, const struct piece *piece)
{
    const int inner = piece->scope->depth - 1;
    return format("%s >= %d && %s >= %d && %s >= %d", trips(nest, piece, inner), LONG_COLUMN,
                  trips(nest, piece, inner - 1), STRIP, iterations_of(nest, piece, ~0U),
                  STRIP_WORK);
}

static int pieces_at_least(const struct nest *nest, int depth)
{
    int count = 0;
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next)
        count += piece->scope->depth >= depth;
    return count;
}

/* Each of several pieces may pass over data that the original passes over once. */
const char *tiled_gains(const struct nest *nest, const struct piece *piece)
{
    const int shared = shared_loop(piece), passes = pieces_at_least(nest, piece->scope->depth);
    const char *by_strips = walks_columns(piece) ? has_long_columns(nest, piece) : "";
    if (shared < 0)
        return *by_strips ? by_strips : "0";
    const char *by_threads =
        format("%s >= %d && %s >= %d && ashlar_direct_threads() > %d", trips(nest, piece, shared),
               2 * least_slab(piece, shared), work_between_meetings(nest, piece, shared),
               2 * share_work(piece), passes);
    return *by_strips ? format("((%s) || (%s))", by_strips, by_threads) : by_threads;
}

/* Caches need no tiles but slabs for threads and strips across columns. */
const char *direct_tile(const struct nest *nest, const struct piece *piece, int loop,
                        const char *threads)
{
    const bool innermost = loop == piece->scope->depth - 1;
    if (same(tiled_gains(nest, piece), "0"))
        return "ASHLAR_AUTO";
    const char *tile = "INT64_MAX";
    if (loop >= 0 && loop == shared_loop(piece)) {
        const char *most =
            innermost && loop ? threads : format("%d * %s", SLABS_FOR_A_THREAD, threads);
        tile = format("ashlar_max(%d, 1 + (int64_t)(%s / ashlar_min(%s, 1 + %s / %d)))",
                      least_slab(piece, loop), operand(cut_span(nest, piece, loop).count), most,
                      work_between_meetings(nest, piece, loop), share_work(piece) / 2);
    }
    if (innermost && walks_columns(piece))
        tile = format("(%s ? %d : %s)", has_long_columns(nest, piece), STRIP, tile);
    return format("%s ? %s : ASHLAR_AUTO", threads, tile);
}

/* Asking takes longer than a small piece. */
const char *direct_threads(const struct nest *nest, const struct piece *piece, const char *threads)
{
    return format("const int64_t %s = %s < %d ? 0 : ashlar_direct_threads();\n", threads,
                  iterations_of(nest, piece, ~0U), SLOW_SHARE);
}

static const char *repays_temporaries(const struct nest *nest, const struct piece *piece)
{
    const char *elements = "";
    for (const struct variable *v = nest->variables; v < nest->variables + nest->variable_count;
         v++)
        if (v->storage == EXPANDED)
            elements = joined(elements, " + ",
                              format("(double)%s * %s", operand(array_span(nest, v, ROW).end),
                                     operand(array_span(nest, v, COL).end)));
    if (!*elements)
        return "";
    return format("%s >= %d * (%s)", iterations_of(nest, piece, ~0U), TEMPORARY_USES, elements);
}

static const char *unless_in_vain(const char *gains)
{
    static const char elsewhere[] = "!ASHLAR_DEFAULT_IS_DIRECT";
    return same(gains, "0") ? elsewhere : format("(%s || (%s))", elsewhere, gains);
}

const char *gate_step(struct gate *gate, const struct piece *piece, const char *gains)
{
    if (gate->always)
        return "";
    if (pieces_at_least(gate->nest, piece->scope->depth + 1))
        return unless_in_vain(gains);
    const char *before = gate->gains ? gate->gains : repays_temporaries(gate->nest, piece);
    gate->gains = same(before, "0") || same(gains, "0") ? "0" : joined(gains, " && ", before);
    return "";
}

/* The scalars that the gate looks at, each after a prefix. */
static const char *gate_scalars(const struct gate *gate, const char *prefix)
{
    const struct nest *nest = gate->nest;
    const char *list = "";
    for (const struct variable *v = nest->variables; v < nest->variables + nest->variable_count;
         v++)
        if (v->in_bounds && mentions(gate->gains, v->name))
            list = joined(list, ", ", format("%s%s", prefix, v->name));
    return list;
}

const char *gate_definition(const struct gate *gate)
{
    if (gate->always)
        return "";
    const char *parameters = gate_scalars(gate, "int64_t ");
    return format("/* On `direct`, the original loops run unless the translation is faster. */\n"
                  "static inline __attribute__((unused)) int %s(%s)\n{\n    return "
                  "__builtin_expect(%s, 0);\n}\n\n",
                  gate->name, *parameters ? parameters : "void", unless_in_vain(gate->gains));
}

const char *gate_call(const struct gate *gate)
{
    return gate->always ? "" : format("%s(%s)", gate->name, gate_scalars(gate, ""));
}
