#include "polyhedra.h"

#include "refusal.h"
#include "sets.h"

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

/* The variables, and the bounds of a tile, which is not empty and lies within its loops. */
static isl_set *possible_tiles(const struct nest *nest, const struct scope *scope)
{
    const char *tile = tile_text(scope, 't'), *point = counters_text(scope, 't');
    isl_set *set = applicable(nest);
    for (int l = 0; l < scope->depth; l++)
        for (int side = 0; side < 2; side++) {
            const char *reaches = format(side ? "c%d >= end%d - 1" : "c%d <= begin%d", l, l);
            const char *also = format("%s and (exists %s : %s)", reaches, point, tile);
            set = isl_set_intersect(set, isl_set_params(iterations(nest, scope, also)));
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

struct span counter_span(const struct nest *nest, const struct piece *piece, int loop)
{
    return span_of(with_values(NULL, nest, piece->scope, affine_term(loop, 1), "true"),
                   applicable(nest));
}

struct span array_span(const struct nest *nest, const struct variable *array, int dimension)
{
    isl_set *values = NULL;
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next)
        for (const struct access *x = piece->accesses; x; x = x->next)
            if (x->array == array)
                values = with_values(values, nest, piece->scope, x->index[dimension], "true");
    return span_of(values, applicable(nest));
}

struct span tile_span(const struct nest *nest, const struct piece *piece,
                      const struct access *const *accesses, int dimension)
{
    isl_set *values = NULL;
    for (; *accesses; accesses++)
        values = with_values(values, nest, piece->scope, (*accesses)->index[dimension],
                             tile_text(piece->scope, 'c'));
    return span_of(values, possible_tiles(nest, piece->scope));
}

const char *tile_has_work(const struct nest *nest, const struct piece *piece)
{
    isl_set *tile = iterations(nest, piece->scope, tile_text(piece->scope, 'c'));
    return condition_text(isl_set_params(tile), possible_tiles(nest, piece->scope));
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
    const bool alone = strchr(body, '\n')[1] == '\0';
    return format(alone ? "%s\n%s" : "%s {\n%s}\n", head, indented(body));
}

/* Frees the node. */
static const char *node_text(isl_ast_node *node, const struct scope *scope, const char *body)
{
    const char *text = "";
    if (isl_ast_node_get_type(node) == isl_ast_node_for) {
        const char *counter = printed(isl_ast_node_for_get_iterator(node));
        const char *step = printed(isl_ast_node_for_get_inc(node));
        const char *head = format("for (int64_t %s = %s; %s; %s%s)", counter,
                                  printed(isl_ast_node_for_get_init(node)),
                                  printed(isl_ast_node_for_get_cond(node)), counter,
                                  same(step, "1") ? "++" : format(" += %s", step));
        text = controlled(head, node_text(isl_ast_node_for_get_body(node), scope, body));
    } else if (isl_ast_node_get_type(node) == isl_ast_node_if &&
               !isl_ast_node_if_has_else_node(node)) {
        text = controlled(format("if (%s)", printed(isl_ast_node_if_get_cond(node))),
                          node_text(isl_ast_node_if_get_then_node(node), scope, body));
    } else if (isl_ast_node_get_type(node) == isl_ast_node_user) {
        text = statement_text(node, scope, body);
    } else {
        refuse(0, "isl has cut the iterations into several parts");
    }
    isl_ast_node_free(node);
    return text;
}

const char *loops_around(const struct nest *nest, const struct piece *piece, bool tiled,
                         const char *body)
{
    const struct scope *scope = piece->scope;
    isl_set *domain = iterations(nest, scope, tiled ? tile_text(scope, 'c') : "true");
    isl_ctx *context = isl_set_get_ctx(domain);
    isl_id_list *counters = isl_id_list_alloc(context, scope->depth);
    for (int l = 0; l < scope->depth; l++)
        counters =
            isl_id_list_add(counters, isl_id_alloc(context, loop_at(scope, l)->counter, NULL));
    isl_set *known = tiled ? possible_tiles(nest, scope) : applicable(nest);
    isl_ast_build *build =
        isl_ast_build_from_context(isl_set_align_params(known, isl_set_get_space(domain)));
    build = isl_ast_build_set_iterators(build, counters);
    isl_map *order = isl_map_reset_tuple_id(isl_set_identity(domain), isl_dim_out);
    isl_ast_node *loops =
        isl_ast_build_node_from_schedule_map(build, isl_union_map_from_map(order));
    isl_ast_build_free(build);
    return node_text(loops, scope, body);
}
