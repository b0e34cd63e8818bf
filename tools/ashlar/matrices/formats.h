/* Each format's part of matrix_file_open and matrix_file_read. */
#ifndef ASHLAR_TOOLS_ASHLAR_MATRICES_FORMATS_H
#define ASHLAR_TOOLS_ASHLAR_MATRICES_FORMATS_H

#include "tools/ashlar/matrices/matrix_file.h"

#define NPY_MAGIC "\x93NUMPY"
#define NPY_NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

void mm_open(struct matrix_file *file);
void npy_open(struct matrix_file *file);
void table_open(struct matrix_file *file, const struct table_hints *hints);

/* `a` has the file's size and kind, and holds zeros. */
void mm_read(struct matrix_file *file, struct matrix *a);
void npy_read(struct matrix_file *file, struct matrix *a);
void table_read(struct matrix_file *file, struct matrix *a);

#endif
