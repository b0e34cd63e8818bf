/* A loop nest in the polyhedral model. Types are named as C spells them without typedefs. */
#ifndef ASHLAR_TOOLS_TRANSLATE_MODEL_NEST_H
#define ASHLAR_TOOLS_TRANSLATE_MODEL_NEST_H

#include "tools/translate/model/affine.h"

enum { ROW, COL, PLANE, DIMENSIONS };

/* A scalar that the nest assigns counts as an array. */
enum storage {
    CALLERS,        /* an array, or a scalar that is only read */
    CALLERS_SCALAR, /* one element, passed by its address */
    EXPANDED,       /* a temporary that lives across pieces, in an array on the heap */
    LOCAL           /* a temporary of one piece, which leaves it out of its accesses */
};

struct variable {
    const char *name, *type; /* an array's type is its elements' */
    int subscripts;          /* 0 to DIMENSIONS */
    enum storage storage;
    bool written;
    bool in_bounds; /* a scalar in a bound, condition or subscript: it is passed as an int64_t */
    bool exposed;   /* a scalar to which a pointer may lead */
    bool outer_counter; /* of a loop around the nest */
    bool strided;       /* one subscript stands for row * stride + col */
    struct affine stride;
};

struct access {
    struct variable *array;
    struct affine index[DIMENSIONS]; /* 0 in those that the array lacks */
    const char *text;
    unsigned line;
    bool written;
    bool apart; /* a read of a written array, beside the rectangle that its piece writes */
    enum { ALWAYS, IF_ELEMENTS_SAY, IF_SCALARS_SAY } when;
    struct access *next;
};

struct expression {
    enum { LITERAL, SCALAR, COUNTER, ELEMENT, UNARY, BINARY, CHOICE, CAST, CONVERSION, CALL } kind;
    const char *type;
    const char *text; /* the literal, name or operator */
    bool parenthesized;
    bool kept; /* the target's old value, in a branch of an `if` that stores nothing */
    const struct variable *scalar;
    struct access *access;
    int count;
    struct expression *operands[3];
};

/* A loop, or one comparison of an affine `if`. */
struct scope {
    const struct scope *outer;
    int depth;                   /* the number of loops, itself included */
    const char *counter;         /* NULL for a comparison */
    struct affine begin, end;    /* begin <= counter < end, or begin < end */
    int64_t step;                /* from begin or, if it is negative, from end - 1 */
    bool outlives;               /* its counter is declared outside the nest */
    const struct scope *earlier; /* in the text */
};

struct statement {
    struct access *target;
    struct expression *value;
    struct statement *next;
};

/* Consecutive statements of one scope. Fission makes a perfect nest of each piece. */
struct piece {
    const struct scope *scope;
    unsigned line;
    struct statement *statements;
    struct access *accesses;
    struct piece *next;

    /* A tile is a range of each loop's cut: its counter, in its direction, plus any skew. */
    struct affine cuts[MOST_LOOPS];
    unsigned thin; /* as bits, the loops whose range is one value */
};

/* C's arithmetic agrees with the model's only where value >= 0 throughout the scope. */
struct assumption {
    const struct scope *scope; /* NULL outside the outermost loop */
    struct affine value;
    struct assumption *next;
};

struct nest {
    unsigned line;
    const char *label; /* in the names of its generated code */
    int variable_count;
    struct variable variables[MOST_VARIABLES];
    const char *counters; /* all their names, separated by spaces */
    const struct scope *last_scope;
    const char *forgotten; /* a temporary that is declared outside, and is not set there; or NULL */
    struct piece *pieces;
    struct assumption *assumptions;
};

bool same_element(const struct access *x, const struct access *y);

/* The loop of a given number, from 0, around or at a scope. */
const struct scope *loop_at(const struct scope *scope, int loop);

/* The counter, negated if it goes down. */
struct affine progress(const struct scope *scope, int loop);

/* Whether the scope has no conditions, no step but 1, and no bound that depends on a counter. */
bool is_rectangular(const struct scope *scope);

bool is_skewed(const struct piece *piece, int loop);

/* Whether the piece has a skew or a stride, which would make a tile's exact bounds unreadable. */
bool is_ragged(const struct piece *piece);

/* Whether a statement with this value may store nothing. */
bool may_keep(const struct expression *value);

/* Whether the piece has an access to x's element with a `when` of at most this. */
bool is_accessed(const struct piece *piece, const struct access *x, unsigned when);

/* An access to an array that scalars may rule out altogether, or NULL. */
const struct access *optional_access(const struct piece *piece);

/* The C names of the terms of affine functions in a scope, which may be NULL. */
const char **term_names(const struct nest *nest, const struct scope *scope);

#endif
