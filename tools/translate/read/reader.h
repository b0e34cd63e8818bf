/* From the syntax of a loop, with its macros expanded, to a nest. Whatever is not known to fit the
 * model is refused. */
#ifndef ASHLAR_TOOLS_TRANSLATE_READ_READER_H
#define ASHLAR_TOOLS_TRANSLATE_READ_READER_H

#include "tools/translate/base/refusal.h"
#include "tools/translate/model/nest.h"
#include "tools/translate/source/expansion.h"

struct nest *read_nest(const struct syntax *loop, const struct expansion *function);

/* The rest is shared by the reader's files. */

struct reader {
    struct nest *nest;
    const struct syntax *loop;
    const struct expansion *function;
    CXCursor declarations[MOST_VARIABLES], counters[MOST_LOOPS];
    const struct scope *scope;
    struct piece *piece; /* the latest */
    unsigned when;       /* of the accesses being read */
};

/* statements.c */

struct scope *enter_scope(struct reader *reader, const char *counter, struct affine begin,
                          struct affine end, int64_t step);
void read_statement(struct reader *reader, const struct syntax *node);

/* conditions.c */

/* False, with no branch read, unless it has one affine comparison, or several and no `else`. */
bool read_affine_if(struct reader *reader, const struct syntax *node);

/* names.c */

/* Without parentheses and implicit conversions. */
const struct syntax *bare(const struct syntax *node);
bool is_conversion(const struct syntax *node);
const char *name_of(const struct syntax *node);
bool refers_to(const struct syntax *node, CXCursor declaration);
bool is_integer(CXType type);
bool is_unsigned(CXType type);

/* Refuses a type that is not an integer or a real number, or is volatile. */
const char *type_name(const struct syntax *node, CXType type);

/* The loop that a reference counts, or -1. */
int counter_number(const struct reader *reader, const struct syntax *reference);
struct variable *variable_for(struct reader *reader, const struct syntax *reference);

bool may_be_pointed_to(const struct reader *reader, CXCursor declaration);

/* Whether the value that the nest leaves in a variable may be read. */
bool is_read_later(const struct reader *reader, CXCursor variable);

/* scalars.c. A `name` is a reference or a declaration. */

/* Whether the nest assigns or declares it, other than as a counter. */
bool varies(const struct reader *reader, const struct syntax *name);
const struct syntax *initializer(const struct syntax *declaration); /* or NULL */

/* The value of a name such as `int at = i * n + j`, which can stand in its place; or NULL. */
const struct syntax *abbreviated(const struct reader *reader, const struct syntax *name);
struct access *read_scalar(struct reader *reader, const struct syntax *name);

/* Once the nest has been read, gives each iteration its own copy of the temporaries. */
void place_scalars(const struct reader *reader);

/* subscripts.c */

void assume(struct reader *reader, struct affine not_negative);
struct affine read_affine(struct reader *reader, const struct syntax *node);
void assume_in_range(struct reader *reader, CXType type, struct affine value);
struct access *add_access(struct reader *reader, const struct syntax *node, struct variable *array);
struct access *read_access(struct reader *reader, const struct syntax *node);

/* Finds the rows of flat arrays whose stride is a constant. */
void find_constant_strides(struct nest *nest);

/* Elements with different subscripts differ only if columns lie within their rows, and rows within
 * their planes. A declared end is left to the generated code. */
void assume_columns_fit(struct reader *reader);

/* values.c */

struct expression *read_value(struct reader *reader, const struct syntax *node);

/* An assignment, a declaration with a value, or an `if` on data around one or two. */
struct statement read_assignment(struct reader *reader, const struct syntax *node);

#endif
