/* Parts of the generated C that products and tiled loops share. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_CODE_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_CODE_H

#include "tools/translate/analysis/polyhedra.h"
#include "tools/translate/base/text.h"

/* What a piece becomes. */
struct step {
    const char *definitions; /* at file scope */
    const char *setup;       /* lines before the call */
    const char *call;        /* gives an ashlar_status */
    const char *condition;   /* needed for the call to be right, or "" */
    const char *summary;     /* for the user */
    const char *gains;       /* the condition on which it beats plain loops on `direct` */
};

/* How array elements and scalars are written. */
struct spelling {
    const char *(*element)(const void *self, const struct access *access);
    const void *self;
    const char *scalars; /* goes before the name of each */
};

/* With the same types, and so the same conversions, as the original. */
const char *expression_text(const struct expression *x, struct spelling spelling);
const char *statements_text(const struct piece *piece, struct spelling spelling);

/* In parentheses, unless it is a name or a number. */
const char *operand(const char *expression);

/* The type with which the generated function takes a scalar. */
const char *passed_type(const struct variable *scalar);

/* The elements from one row to the next, or "0" for a vector. */
const char *stride_text(const struct nest *nest, const struct variable *array);

/* The rows of an array are numbered through all its planes. */
const char *row_text(const struct variable *array, const char *plane, const char *row);
const char *element_row(const struct access *x, const char *const *names);

/* row * stride + col */
const char *offset_text(const struct nest *nest, const struct variable *array, const char *row,
                        const char *col);

/* From the first element of a box to one past its last. The count is not set. */
struct span offsets_of(const struct nest *nest, const struct variable *array,
                       const struct span box[DIMENSIONS]);

/* Scalars reach callbacks in a struct, which `address` points at. These are the nest's struct, an
 * instance called ashlar_scalars, and lines that declare again the scalars that some code uses. */
const char *scalars_struct(const struct nest *nest);
const char *scalars_instance(const struct nest *nest);
const char *scalars_unpacked(const struct nest *nest, const char *address, const char *code);

#endif
