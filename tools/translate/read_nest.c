/* Loops, conditions and blocks. */
#include "reader.h"

static void read_statement(struct reader *reader, const struct syntax *node);

static void enter_scope(struct reader *reader, const char *counter, struct affine begin,
                        struct affine end)
{
    const struct scope *outer = reader->scope;
    struct scope *scope = lasting(1, sizeof *scope);
    *scope = (struct scope){outer, (outer ? outer->depth : 0) + !!counter, counter, begin, end};
    reader->scope = scope;
}

static struct affine successor(struct affine x)
{
    return affine_sum(x, 1, affine_term(CONSTANT, 1));
}

static bool is_named(const struct syntax *node, const char *name)
{
    return bare(node)->kind == CXCursor_DeclRefExpr && same(name_of(bare(node)), name);
}

static bool is_one(const struct syntax *node)
{
    return same(syntax_text(bare(node)), "1");
}

static bool adds_one(const struct syntax *step, const char *counter)
{
    const char *op = operator_of(step);
    if (!*op || !is_named(step->first, counter))
        return false;
    if (step->count == 1)
        return same(op, "++");
    const struct syntax *right = bare(step->first->next);
    if (same(op, "=") && same(operator_of(right), "+"))
        return is_named(right->first, counter) && is_one(right->first->next);
    return same(op, "+=") && is_one(right);
}

/* The declaration of the counter, or the reference that the loop's first clause assigns. */
static const struct syntax *read_counter(struct reader *reader, const struct syntax *loop)
{
    const struct syntax *start = loop->first, *counter = start->first;
    const bool declared = start->kind == CXCursor_DeclStmt && start->count == 1 &&
                          counter->kind == CXCursor_VarDecl && counter->count > 0 &&
                          strchr(syntax_text(counter), '=');
    if (loop->count != 4 ||
        !(declared || (same(operator_of(start), "=") && counter->kind == CXCursor_DeclRefExpr)))
        refuse(loop->line, "the loop does not have the form for (i = first; i < end; i++)");
    const char *name = name_of(counter);
    type_name(counter, counter->type);
    if (!is_integer(counter->type) || clang_Type_getSizeOf(counter->type) < 4)
        REFUSE(loop->line, "the counter '%s' is not an integer of 4 or 8 bytes", name);
    if (counter_number(reader, counter) >= 0)
        REFUSE(loop->line, "two nested loops have the counter '%s'", name);
    if (!adds_one(bare(syntax_child(loop, 2)), name))
        REFUSE(loop->line, "the counter '%s' does not go up by one", name);
    if (reader->scope && reader->scope->depth == MOST_LOOPS)
        REFUSE(loop->line, "the nest is more than %d loops deep", MOST_LOOPS);
    if (!declared)
        require_dead_counter(reader, counter);
    reader->nest->counters = joined(reader->nest->counters, " ", name);
    return counter;
}

static void read_loop(struct reader *reader, const struct syntax *loop)
{
    const struct syntax *counter = read_counter(reader, loop), *test = bare(syntax_child(loop, 1));
    const char *name = name_of(counter), *op = operator_of(test);
    if (!is_one_of(op, " < <= > >= ") || !is_named(syntax_child(test, *op == '>'), name))
        REFUSE(loop->line, "'%s' is not an upper bound on '%s'", syntax_text(test), name);
    const struct syntax *first = counter->kind == CXCursor_VarDecl
                                     ? syntax_child(counter, counter->count - 1)
                                     : counter->next;
    const struct affine begin = read_affine(reader, first);
    const struct affine bound = read_affine(reader, syntax_child(test, *op == '<'));
    if (is_unsigned(test->first->type))
        assume(reader, begin);
    enter_scope(reader, name, begin, op[1] ? successor(bound) : bound);
    read_statement(reader, syntax_child(loop, 3));
}

static bool is_affine_condition(const struct syntax *node)
{
    const struct syntax *test = bare(node);
    if (same(operator_of(test), "&&"))
        return is_affine_condition(test->first) && is_affine_condition(test->first->next);
    return is_one_of(operator_of(test), " < <= > >= == ") && is_integer(test->first->type) &&
           !reads_elements(test);
}

static void read_condition(struct reader *reader, const struct syntax *node)
{
    const struct syntax *test = bare(node);
    const char *op = operator_of(test);
    if (same(op, "&&")) {
        read_condition(reader, test->first);
        read_condition(reader, test->first->next);
        return;
    }
    const struct affine low = read_affine(reader, syntax_child(test, *op == '>'));
    const struct affine high = read_affine(reader, syntax_child(test, *op != '>'));
    enter_scope(reader, NULL, low, op[1] ? successor(high) : high);
    if (same(op, "=="))
        enter_scope(reader, NULL, high, successor(low));
}

static void add_assignment(struct reader *reader, const struct syntax *node)
{
    if (!reader->piece || reader->piece->scope != reader->scope) {
        struct piece *piece = lasting(1, sizeof *piece);
        *piece = (struct piece){.scope = reader->scope, .line = node->line};
        *(reader->piece ? &reader->piece->next : &reader->nest->pieces) = piece;
        reader->piece = piece;
    }
    struct statement *added = lasting(1, sizeof *added), **link = &reader->piece->statements;
    *added = read_assignment(reader, bare(node));
    while (*link)
        link = &(*link)->next;
    *link = added;
}

static void read_statement(struct reader *reader, const struct syntax *node)
{
    const struct scope *outer = reader->scope;
    if (node->kind == CXCursor_CompoundStmt) {
        for (const struct syntax *inner = node->first; inner; inner = inner->next)
            read_statement(reader, inner);
    } else if (node->kind == CXCursor_ForStmt) {
        read_loop(reader, node);
    } else if (node->kind == CXCursor_IfStmt && node->count == 2 &&
               is_affine_condition(node->first)) {
        read_condition(reader, node->first);
        read_statement(reader, node->first->next);
    } else if (node->kind != CXCursor_NullStmt) {
        add_assignment(reader, node);
    }
    reader->scope = outer;
}

struct nest *read_nest(const struct syntax *loop, const struct syntax *function)
{
    struct nest *nest = lasting(1, sizeof *nest);
    nest->line = loop->line;
    nest->counters = "";
    struct reader reader = {.nest = nest, .loop = loop, .function = function};
    read_statement(&reader, loop);
    if (!nest->pieces)
        refuse(loop->line, "the loop assigns nothing");
    const char *names = nest->counters;
    for (int v = 0; v < nest->variable_count; v++) {
        const char *name = nest->variables[v].name;
        if (mentions(nest->counters, name))
            REFUSE(loop->line, "'%s' is a counter, and is also used outside its loop", name);
        names = joined(names, " ", name);
    }
    if (strcasestr(format(" %s", names), " ashlar_"))
        refuse(loop->line, "names that start with ashlar_ are kept for the generated code");
    find_constant_strides(nest);
    assume_columns_fit(&reader);
    return nest;
}
