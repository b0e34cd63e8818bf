/* A Python array as Ashlar's routines take it: NumPy's by the buffer protocol, and any other by
 * DLPack. */
#ifndef ASHLAR_PYTHON_OPERAND_H
#define ASHLAR_PYTHON_OPERAND_H

#include <Python.h>
#include <stdbool.h>
#include <stdint.h>

enum element { FLOAT32, FLOAT64, COMPLEX64, COMPLEX128, INT32, OTHER_ELEMENT };

/* The bits of `traits`. */
enum { BY_ROWS = 1, BY_COLUMNS = 2, WRITABLE = 4 };

/* `count` matrices, each `stride` elements after the last. A vector is one column, and a number is
 * one row of that. The traits are 0 if the array cannot be used as it lies. */
struct operand {
    void *data;
    enum element element;
    int traits;
    bool is_stack, on_device;
    int64_t element_bytes, count, rows, cols, stride;
    int64_t row_step, col_step; /* the leading dimensions, by rows and by columns */
    uintptr_t begin, end;       /* of all its bytes */
    Py_buffer buffer;
    PyObject *capsule;
};

/* Gives numpy.ndarray, before any other call. */
void operand_set_host_type(PyObject *type);

/* The last `axes` axes, 0 to 2, are those of one item. The work that is queued on a device array
 * comes before later work on CUDA's default stream. False with an exception set. */
bool operand_open(struct operand *operand, PyObject *array, int axes);
void operand_close(struct operand *operand);

#endif
