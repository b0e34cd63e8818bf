/* Loops, declarations and blocks. */
#include "tools/translate/read/reader.h"

struct scope *enter_scope(struct reader *reader, const char *counter, struct affine begin,
                          struct affine end, int64_t step)
{
    const struct scope *outer = reader->scope;
    struct scope *scope = lasting(1, sizeof *scope);
    *scope = (struct scope){outer, (outer ? outer->depth : 0) + !!counter, counter, begin, end,
                            step,  .earlier = reader->nest->last_scope};
    reader->nest->last_scope = reader->scope = scope;
    return scope;
}

static bool is_named(const struct syntax *node, const char *name)
{
    return bare(node)->kind == CXCursor_DeclRefExpr && same(name_of(bare(node)), name);
}

/* What the loop's third clause adds to the counter, or 0 if that is no constant. */
static int64_t read_step(struct reader *reader, const struct syntax *clause, const char *counter)
{
    const char *op = clause->op;
    if (!*op || !is_named(clause->first, counter))
        return 0;
    if (clause->count == 1)
        return same(op, "++") - same(op, "--");
    const struct syntax *amount = clause->first->next, *sum = bare(amount);
    if (same(op, "=") && is_one_of(sum->op, " + - ") && sum->count == 2 &&
        is_named(sum->first, counter)) {
        op = sum->op;
        amount = sum->first->next;
    } else if (!is_one_of(op, " += -= ")) {
        return 0;
    }
    const struct affine step = read_affine(reader, amount);
    return affine_is_constant(step) ? step.of[CONSTANT] * (*op == '-' ? -1 : 1) : 0;
}

/* The declaration of the counter, or the reference that the loop's first clause assigns. */
static const struct syntax *read_counter(struct reader *reader, const struct syntax *loop)
{
    const struct syntax *start = loop->first, *counter = start->first;
    const bool declared = start->kind == CXCursor_DeclStmt && start->count == 1 &&
                          counter->kind == CXCursor_VarDecl && initializer(counter);
    if (loop->count != 4 ||
        !(declared || (same(start->op, "=") && counter->kind == CXCursor_DeclRefExpr)))
        refuse(loop->line, "the loop does not have the form for (i = first; i < end; i++)");
    const char *name = name_of(counter);
    type_name(counter, counter->type);
    if (!is_integer(counter->type) || clang_Type_getSizeOf(counter->type) < 4)
        REFUSE(loop->line, "the counter '%s' is not an integer of 4 or 8 bytes", name);
    for (const struct scope *outer = reader->scope; outer; outer = outer->outer)
        if (outer->counter && same(outer->counter, name))
            REFUSE(loop->line, "two nested loops have the counter '%s'", name);
    if (reader->scope && reader->scope->depth == MOST_LOOPS)
        REFUSE(loop->line, "the nest is more than %d loops deep", MOST_LOOPS);
    if (!declared && may_be_pointed_to(reader, clang_getCursorReferenced(counter->cursor)))
        REFUSE(loop->line, "the counter '%s' is global, or other code may take its address", name);
    reader->nest->counters = joined(reader->nest->counters, " ", name);
    return counter;
}

static void read_loop(struct reader *reader, const struct syntax *loop)
{
    const struct syntax *counter = read_counter(reader, loop), *test = bare(syntax_child(loop, 1));
    const char *name = name_of(counter), *op = test->op;
    const int64_t step = read_step(reader, bare(syntax_child(loop, 2)), name);
    if (step == 0)
        REFUSE(loop->line, "the counter '%s' has no constant step", name);
    const int side = (*op == '>') == (step > 0); /* of the test, on which the counter is */
    if (!is_one_of(op, " < <= > >= ") || !is_named(syntax_child(test, side), name))
        REFUSE(loop->line, "'%s' is not %s bound on '%s'", syntax_text(test),
               step > 0 ? "an upper" : "a lower", name);
    const struct affine first = read_affine(
        reader, counter->kind == CXCursor_VarDecl ? initializer(counter) : counter->next);
    const struct affine bound = read_affine(reader, syntax_child(test, !side));
    const bool wraps = is_unsigned(test->first->type);
    if (wraps)
        assume(reader, first);
    const struct affine limit = (op[1] == '=') == (step > 0) ? affine_successor(bound) : bound;
    struct scope *scope = step > 0
                              ? enter_scope(reader, name, first, limit, step)
                              : enter_scope(reader, name, limit, affine_successor(first), step);
    const int number = scope->depth - 1;
    reader->counters[number] = clang_getCursorReferenced(counter->cursor);
    scope->outlives = !declares(reader->loop, reader->counters[number]);
    const struct affine next = affine_sum(affine_term(number, 1), 1, affine_term(CONSTANT, step));
    if (step != 1 && wraps)
        assume(reader, next);
    if (step != 1 && is_unsigned(counter->type))
        assume_in_range(reader, counter->type, next);
    read_statement(reader, syntax_child(loop, 3));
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

static void read_declaration(struct reader *reader, const struct syntax *node)
{
    if (node->kind != CXCursor_VarDecl || clang_Cursor_hasVarDeclGlobalStorage(node->cursor) == 1 ||
        clang_Cursor_hasAttrs(node->cursor))
        REFUSE(node->line, "'%s' does not declare a plain local variable", syntax_text(node));
    type_name(node, node->type);
    if (initializer(node) && !abbreviated(reader, node))
        add_assignment(reader, node);
}

void read_statement(struct reader *reader, const struct syntax *node)
{
    const struct scope *outer = reader->scope;
    if (node->kind == CXCursor_CompoundStmt || node->kind == CXCursor_DeclStmt) {
        for (const struct syntax *inner = node->first; inner; inner = inner->next)
            (node->kind == CXCursor_DeclStmt ? read_declaration : read_statement)(reader, inner);
    } else if (node->kind == CXCursor_ForStmt) {
        read_loop(reader, node);
    } else if (node->kind != CXCursor_NullStmt &&
               (node->kind != CXCursor_IfStmt || !read_affine_if(reader, node))) {
        add_assignment(reader, node);
    }
    reader->scope = outer;
}

struct nest *read_nest(const struct syntax *loop, const struct expansion *function)
{
    struct nest *nest = lasting(1, sizeof *nest);
    nest->line = loop->line;
    nest->counters = "";
    struct reader reader = {.nest = nest, .loop = loop, .function = function};
    read_statement(&reader, loop);
    const char *names = nest->counters;
    for (int v = 0; v < nest->variable_count; v++) {
        const char *name = nest->variables[v].name;
        if (mentions(nest->counters, name))
            REFUSE(loop->line, "'%s' is a counter, and is also used outside its loop", name);
        names = joined(names, " ", name);
    }
    if (strcasestr(format(" %s", names), " ashlar_"))
        refuse(loop->line, "names that start with ashlar_ are kept for the generated code");
    place_scalars(&reader);
    if (!nest->pieces)
        refuse(loop->line, "the loop assigns nothing");
    for (const struct piece *piece = nest->pieces; piece; piece = piece->next)
        if (!piece->accesses)
            refuse(piece->line, "the statement has no effect");
    find_constant_strides(nest);
    assume_columns_fit(&reader);
    return nest;
}
