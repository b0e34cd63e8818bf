#include "tools/translate/analysis/polyhedra.h"

#include "tools/translate/analysis/sets.h"
#include "tools/translate/base/refusal.h"

#include <isl/aff.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/map.h>
#include <isl/union_map.h>
#include <isl/val.h>
#include <stdlib.h>

static const char *printed(isl_ast_expr *expression)
{
    isl_printer *p = isl_printer_to_str(isl_ast_expr_get_ctx(expression));
    p = isl_printer_set_output_format(p, ISL_FORMAT_C);
    p = isl_ast_expr_op_type_set_print_name(p, isl_ast_expr_op_min, "ashlar_min");
    p = isl_ast_expr_op_type_set_print_name(p, isl_ast_expr_op_max, "ashlar_max");
    p = isl_ast_expr_op_type_set_print_name(p, isl_ast_expr_op_fdiv_q, "ashlar_floor");
    p = isl_printer_print_ast_expr(p, expression);
    char *owned = isl_printer_get_str(p);
    const char *text = format("%s", owned);
    free(owned);
    isl_printer_free(p);
    isl_ast_expr_free(expression);
    return text;
}

static isl_set *iterations(const struct nest *nest, const struct scope *scope, const char *also)
{
    return set_of(nest, format("S[%s] : %s and %s", counters_text(scope, 'c'),
                               scope_text(nest, scope, 'c'), also));
}

static isl_set *applicable(const struct nest *nest)
{
    isl_set *set = set_of(nest, ": true");
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next)
        set = isl_set_intersect(set, isl_set_params(iterations(nest, piece->scope, "true")));
    for (const struct assumption *a = nest->assumptions; a; a = a->next) {
        const char *broken = format("%s < 0", term_text(nest, a->value, 'c'));
        set = isl_set_subtract(set, isl_set_params(iterations(nest, a->scope, broken)));
    }
    return isl_set_coalesce(set);
}

/* The variables, and the bounds of a tile, which is not empty and lies within its loops.
 * The last is not worth stating of a ragged piece. */
static isl_set *possible_tiles(const struct nest *nest, const struct piece *piece)
{
    const char *filled = "true";
    for (int l = 0; l < piece->scope->depth; l++)
        filled = format("%s and begin%d < end%d", filled, l, l);
    isl_set *set = isl_set_intersect(applicable(nest), set_of(nest, format(": %s", filled)));
    for (int l = 0; l < piece->scope->depth && !is_ragged(piece); l++)
        for (int side = 0; side < 2; side++) {
            const char *also = format(side ? "%s and %s >= end%d - 1" : "%s and %s <= begin%d",
                                      filled, term_text(nest, piece->cuts[l], 'c'), l);
            set = isl_set_intersect(set, isl_set_params(iterations(nest, piece->scope, also)));
        }
    return set;
}

/* Frees both. */
static const char *condition_text(isl_set *condition, isl_set *known)
{
    known = isl_set_align_params(known, isl_set_get_space(condition));
    isl_ast_build *build = isl_ast_build_from_context(known);
    const char *text = printed(isl_ast_build_expr_from_set(build, condition));
    isl_ast_build_free(build);
    return text;
}

const char *applicability(const struct nest *nest)
{
    if (is_empty(applicable(nest)))
        refuse(nest->line, "at every size a statement has no work, an integer wraps around or a "
                           "column lies outside its row");
    return condition_text(applicable(nest), set_of(nest, ": true"));
}

static const char *value_text(isl_ast_build *build, isl_pw_aff *value)
{
    return printed(isl_ast_build_expr_from_pw_aff(build, isl_pw_aff_coalesce(value)));
}

/* Frees both. The values have one dimension, and the span holds where they are not empty. */
static struct span span_of(isl_set *values, isl_set *known)
{
    values = isl_set_coalesce(isl_set_intersect_params(values, known));
    isl_ast_build *build = isl_ast_build_from_context(isl_set_params(isl_set_copy(values)));
    isl_val *one = isl_val_one(isl_set_get_ctx(values));
    isl_pw_aff *begin = isl_set_dim_min(isl_set_copy(values), 0);
    isl_pw_aff *end = isl_pw_aff_add_constant_val(isl_set_dim_max(values, 0), one);
    struct span span;
    span.count = value_text(build, isl_pw_aff_sub(isl_pw_aff_copy(end), isl_pw_aff_copy(begin)));
    span.begin = value_text(build, begin);
    span.end = value_text(build, end);
    isl_ast_build_free(build);
    return span;
}

/* Adds the values that x takes in a scope to a set, which may be NULL. */
static isl_set *with_values(isl_set *set, const struct nest *nest, const struct scope *scope,
                            struct affine x, const char *also)
{
    isl_set *values =
        set_of(nest, format("[x] : exists (%s : x = %s and %s and %s)", counters_text(scope, 'c'),
                            term_text(nest, x, 'c'), scope_text(nest, scope, 'c'), also));
    return set ? isl_set_union(set, values) : values;
}

struct span cut_span(const struct nest *nest, const struct piece *piece, int loop)
{
    return span_of(with_values(NULL, nest, piece->scope, piece->cuts[loop], "true"),
                   applicable(nest));
}

static isl_set *array_values(const struct nest *nest, const struct variable *array, int dimension)
{
    isl_set *values = NULL;
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next)
        for (const struct access *x = piece->accesses; x; x = x->next)
            if (x->array == array)
                values = with_values(values, nest, piece->scope, x->index[dimension], "true");
    return values;
}

struct span array_span(const struct nest *nest, const struct variable *array, int dimension)
{
    return span_of(array_values(nest, array, dimension), applicable(nest));
}

static isl_set *access_values(const struct nest *nest, const struct piece *piece,
                              const struct access *const *accesses, int dimension, const char *also)
{
    isl_set *values = NULL;
    for (; *accesses; accesses++)
        values = with_values(values, nest, piece->scope, (*accesses)->index[dimension], also);
    return values;
}

/* The subscripts' values if the loops had no bounds but the tile's, within the array's span. */
static struct span loose_span(const struct nest *nest, const struct piece *piece,
                              const struct access *const *accesses, int dimension)
{
    const struct span limit = array_span(nest, accesses[0]->array, dimension);
    const char *values = "";
    for (; *accesses; accesses++)
        values = joined(values, " or ",
                        format("x = %s", term_text(nest, (*accesses)->index[dimension], 'c')));
    values = format("[x] : exists (%s : (%s) and %s)", counters_text(piece->scope, 'c'), values,
                    tile_text(nest, piece));
    struct span span = span_of(set_of(nest, values), possible_tiles(nest, piece));
    if (same(span.begin, limit.begin) && same(span.end, limit.end))
        return span;
    span.begin = format("ashlar_max(%s, %s)", span.begin, limit.begin);
    span.end = format("ashlar_min(%s, %s)", span.end, limit.end);
    span.count = format("%s - %s", span.end, span.begin);
    return span;
}

struct span tile_span(const struct nest *nest, const struct piece *piece,
                      const struct access *const *accesses, int dimension)
{
    if (is_ragged(piece))
        return loose_span(nest, piece, accesses, dimension);
    return span_of(access_values(nest, piece, accesses, dimension, tile_text(nest, piece)),
                   possible_tiles(nest, piece));
}

/* From the least of the values to the greatest. */
static isl_set *box_side(const struct nest *nest, const struct piece *piece,
                         const struct access *const *accesses, int dimension)
{
    isl_set *values = is_ragged(piece) ? array_values(nest, accesses[0]->array, dimension)
                                       : access_values(nest, piece, accesses, dimension, "true");
    isl_map *rising = isl_map_lex_le(isl_set_get_space(values));
    isl_set *above = isl_set_apply(isl_set_copy(values), isl_map_copy(rising));
    isl_set *below = isl_set_apply(values, isl_map_reverse(rising));
    return isl_set_coalesce(isl_set_intersect(isl_set_coalesce(above), isl_set_coalesce(below)));
}

static isl_set *near_sure_accesses(const struct nest *nest, const struct piece *piece,
                                   const struct access *const *accesses, bool stores, int margin)
{
    const char *near = "false";
    for (const struct access *x; (x = *accesses); accesses++)
        if (x->when == ALWAYS && (x->written || !stores))
            near = format("%s or (x = %s and y - %d <= %s <= y + %d and z = %s)", near,
                          term_text(nest, x->index[ROW], 'c'), margin,
                          term_text(nest, x->index[COL], 'c'), margin,
                          term_text(nest, x->index[PLANE], 'c'));
    return isl_set_coalesce(set_of(nest, format("[x, y, z] : exists (%s : (%s) and %s)",
                                                counters_text(piece->scope, 'c'), near,
                                                scope_text(nest, piece->scope, 'c'))));
}

struct box box_around(const struct nest *nest, const struct piece *piece,
                      const struct access *const *accesses, bool stores, int most)
{
    isl_set *all = isl_set_from_params(applicable(nest));
    for (int d = 0; d < DIMENSIONS; d++)
        all = isl_set_flat_product(all, box_side(nest, piece, accesses, d));
    struct box box = {.margin = -1};
    for (int margin = 0; margin <= most && box.margin < 0; margin++) {
        isl_set *near = near_sure_accesses(nest, piece, accesses, stores, margin);
        if (isl_set_is_subset(all, near) == isl_bool_true)
            box.margin = margin;
        isl_set_free(near);
    }
    isl_set_free(all);
    for (int d = 0; d < DIMENSIONS && box.margin > 0; d++)
        box.spans[d] = span_of(box_side(nest, piece, accesses, d), applicable(nest));
    return box;
}

const char *tile_has_work(const struct nest *nest, const struct piece *piece)
{
    isl_set *tile = iterations(nest, piece->scope, tile_text(nest, piece));
    return condition_text(isl_set_params(tile), possible_tiles(nest, piece));
}

/* isl leaves out a loop of one iteration, and gives its counter's value to the statement. */
static const char *statement_text(isl_ast_node *node, const struct scope *scope, const char *body)
{
    isl_ast_expr *call = isl_ast_node_user_get_expr(node);
    const char *text = "";
    for (int l = 0; l < scope->depth; l++) {
        const char *counter = loop_at(scope, l)->counter;
        const char *value = printed(isl_ast_expr_get_op_arg(call, l + 1));
        if (same(value, counter) || !mentions(body, counter))
            continue;
        if (mentions(value, counter))
            REFUSE(0, "isl has rescaled the loop over '%s'", counter);
        text = format("%sconst int64_t %s = %s;\n", text, counter, value);
    }
    isl_ast_expr_free(call);
    return joined(text, "", body);
}

static const char *controlled(const char *head, const char *body)
{
    return format("%s {\n%s}\n", head, indented(body));
}

static const char *node_text(isl_ast_node *node, const struct scope *scope, const char *body);

static const char *loop_text(isl_ast_node *node, const struct scope *scope, const char *body)
{
    const char *counter = printed(isl_ast_node_for_get_iterator(node));
    const char *step = printed(isl_ast_node_for_get_inc(node));
    const char *head =
        format("for (int64_t %s = %s; %s; %s%s)", counter, printed(isl_ast_node_for_get_init(node)),
               printed(isl_ast_node_for_get_cond(node)), counter,
               same(step, "1") ? "++" : format(" += %s", step));
    return controlled(head, node_text(isl_ast_node_for_get_body(node), scope, body));
}

static const char *branch_text(isl_ast_node *node, const struct scope *scope, const char *body)
{
    const char *head = format("if (%s)", printed(isl_ast_node_if_get_cond(node)));
    const char *then = node_text(isl_ast_node_if_get_then_node(node), scope, body);
    if (!isl_ast_node_if_has_else_node(node))
        return controlled(head, then);
    return format("%s {\n%s} else {\n%s}\n", head, indented(then),
                  indented(node_text(isl_ast_node_if_get_else_node(node), scope, body)));
}

static const char *block_text(isl_ast_node *node, const struct scope *scope, const char *body)
{
    const char *text = "";
    isl_ast_node_list *parts = isl_ast_node_block_get_children(node);
    for (int i = 0; i < isl_ast_node_list_size(parts); i++)
        text = format("%s{\n%s}\n", text,
                      indented(node_text(isl_ast_node_list_get_at(parts, i), scope, body)));
    isl_ast_node_list_free(parts);
    return text;
}

/* Frees the node. */
static const char *node_text(isl_ast_node *node, const struct scope *scope, const char *body)
{
    const enum isl_ast_node_type type = isl_ast_node_get_type(node);
    const char *text = type == isl_ast_node_for     ? loop_text(node, scope, body)
                       : type == isl_ast_node_if    ? branch_text(node, scope, body)
                       : type == isl_ast_node_block ? block_text(node, scope, body)
                                                    : statement_text(node, scope, body);
    isl_ast_node_free(node);
    return text;
}

/* The iterations keep their order. isl's loops go up, so one that goes down is negated. */
const char *loops_around(const struct nest *nest, const struct piece *piece, bool tiled,
                         const char *body)
{
    const struct scope *scope = piece->scope;
    isl_set *known = tiled ? possible_tiles(nest, piece) : applicable(nest);
    isl_ctx *context = isl_set_get_ctx(known);
    isl_id_list *counters = isl_id_list_alloc(context, scope->depth);
    const char *times = "";
    for (int l = 0; l < scope->depth; l++) {
        const struct scope *loop = loop_at(scope, l);
        const char *name = format("%s%s", loop->step < 0 ? "ashlar_minus_" : "", loop->counter);
        counters = isl_id_list_add(counters, isl_id_alloc(context, name, NULL));
        times = joined(times, ", ", term_text(nest, progress(scope, l), 'c'));
    }
    isl_map *order = isl_set_unwrap(set_of(
        nest, format("[S[%s] -> [%s]] : %s and %s", counters_text(scope, 'c'), times,
                     scope_text(nest, scope, 'c'), tiled ? tile_text(nest, piece) : "true")));
    isl_ast_build *build =
        isl_ast_build_from_context(isl_set_align_params(known, isl_map_get_space(order)));
    build = isl_ast_build_set_iterators(build, counters);
    isl_ast_node *loops =
        isl_ast_build_node_from_schedule_map(build, isl_union_map_from_map(order));
    isl_ast_build_free(build);
    return node_text(loops, scope, body);
}
