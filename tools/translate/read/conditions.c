/* Affine conditions. */
#include "tools/translate/read/reader.h"

/* What a comparison allows of its left side, against its right. */
enum relation { LESS = 1, EQUAL = 2, GREATER = 4 };

struct comparison {
    struct reader *reader;
    const struct syntax *test;
    struct affine left, right;
    unsigned relation;
};

static void read_comparison(void *comparison)
{
    struct comparison *c = comparison;
    const char *op = c->test->op;
    if (!is_one_of(op, " < <= > >= == != "))
        refuse(c->test->line, "it is no comparison");
    c->left = read_affine(c->reader, c->test->first);
    c->right = read_affine(c->reader, c->test->first->next);
    c->relation = *op == '!'
                      ? LESS | GREATER
                      : (*op == '<') * LESS + (op[1] == '=') * EQUAL + (*op == '>') * GREATER;
}

/* False if the test is not affine, and then it has left no trace. */
static bool compare(struct reader *reader, const struct syntax *test, struct comparison *c)
{
    const struct nest before = *reader->nest;
    *c = (struct comparison){.reader = reader, .test = bare(test)};
    if (!attempt(read_comparison, c).reason)
        return true;
    *reader->nest = before;
    return false;
}

/* For any relation but LESS | GREATER. */
static void enter_relation(struct reader *reader, const struct comparison *c, unsigned relation)
{
    if (!(relation & GREATER))
        enter_scope(reader, NULL, c->left, relation & EQUAL ? affine_successor(c->right) : c->right,
                    0);
    if (!(relation & LESS))
        enter_scope(reader, NULL, c->right, relation & EQUAL ? affine_successor(c->left) : c->left,
                    0);
}

static bool enter_conjunction(struct reader *reader, const struct syntax *test)
{
    struct comparison c;
    if (same(bare(test)->op, "&&"))
        return enter_conjunction(reader, bare(test)->first) &&
               enter_conjunction(reader, bare(test)->first->next);
    if (!compare(reader, test, &c) || c.relation == (LESS | GREATER))
        return false;
    enter_relation(reader, &c, c.relation);
    return true;
}

/* Whether left - right grows in the innermost loop that changes it. */
static bool grows(const struct scope *scope, const struct comparison *c)
{
    for (int loop = scope->depth - 1; loop >= 0; loop--)
        if (c->left.of[loop] != c->right.of[loop])
            return (c->left.of[loop] > c->right.of[loop]) == (loop_at(scope, loop)->step > 0);
    return true;
}

/* A scope is convex, so a branch for unequal values is read once for each side. They are read in
 * the order in which the loop meets them, which fission keeps. */
static void read_branches(struct reader *reader, const struct comparison *c,
                          const struct syntax *then)
{
    const struct scope *outer = reader->scope;
    const unsigned order[] = {grows(outer, c) ? LESS : GREATER, EQUAL,
                              grows(outer, c) ? GREATER : LESS};
    for (int i = 0; i < 3;) {
        const bool holds = c->relation & order[i];
        unsigned relation = 0;
        while (i < 3 && (bool)(c->relation & order[i]) == holds)
            relation |= order[i++];
        enter_relation(reader, c, relation);
        if (holds || then->next)
            read_statement(reader, holds ? then : then->next);
        reader->scope = outer;
    }
}

bool read_affine_if(struct reader *reader, const struct syntax *node)
{
    const struct scope *outer = reader->scope;
    struct comparison c;
    if (compare(reader, node->first, &c)) {
        read_branches(reader, &c, node->first->next);
        return true;
    }
    const bool affine = node->count == 2 && enter_conjunction(reader, node->first);
    if (affine)
        read_statement(reader, node->first->next);
    reader->scope = outer;
    return affine;
}
