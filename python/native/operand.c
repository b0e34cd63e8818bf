#include "operand.h"

#include <string.h>

enum { MOST_AXES = 64, LEGACY_DEFAULT_STREAM = 1 };

/* The start of what a capsule named "dltensor" points to, by DLPack's specification. */
struct dl_tensor {
    char *data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in elements; no strides means C order */
    uint64_t byte_offset;
};
enum { DL_FLOAT = 2, DL_COMPLEX = 5 };

struct axes {
    int count;
    int64_t size[MOST_AXES], bytes[MOST_AXES];
};

static PyObject *host_type;

void operand_set_host_type(PyObject *type)
{
    host_type = type;
}

/* NumPy puts a prefix on the format of an array that is misaligned or has its bytes swapped. */
static bool open_buffer(struct operand *o, PyObject *array, struct axes *axes)
{
    static const char *const formats[] = {"f", "d", "Zf", "Zd", "i"};
    if (PyObject_GetBuffer(array, &o->buffer, PyBUF_RECORDS_RO))
        return false;
    o->element = FLOAT32;
    while (o->element < OTHER_ELEMENT && strcmp(o->buffer.format, formats[o->element]) != 0)
        o->element++;
    o->data = o->buffer.buf;
    o->element_bytes = o->buffer.itemsize;
    o->traits = o->buffer.readonly ? 0 : WRITABLE;
    axes->count = o->buffer.ndim;
    for (int i = 0; i < axes->count; i++) {
        axes->size[i] = o->buffer.shape[i];
        axes->bytes[i] = o->buffer.strides[i];
    }
    return true;
}

static enum element element_of(const struct dl_tensor *t)
{
    if (t->code == DL_FLOAT && t->lanes == 1)
        return t->bits == 32 ? FLOAT32 : t->bits == 64 ? FLOAT64 : OTHER_ELEMENT;
    if (t->code == DL_COMPLEX && t->lanes == 1)
        return t->bits == 64 ? COMPLEX64 : t->bits == 128 ? COMPLEX128 : OTHER_ELEMENT;
    return OTHER_ELEMENT;
}

static PyObject *export_capsule(PyObject *array)
{
    PyObject *method = PyObject_GetAttrString(array, "__dlpack__");
    PyObject *none = method ? PyTuple_New(0) : NULL;
    PyObject *keywords = none ? Py_BuildValue("{si}", "stream", LEGACY_DEFAULT_STREAM) : NULL;
    PyObject *capsule = keywords ? PyObject_Call(method, none, keywords) : NULL;
    Py_XDECREF(method);
    Py_XDECREF(none);
    Py_XDECREF(keywords);
    return capsule;
}

/* The capsule is never consumed, so its own destructor gives the tensor back. */
static bool open_capsule(struct operand *o, PyObject *array, struct axes *axes)
{
    o->capsule = export_capsule(array);
    const struct dl_tensor *t = o->capsule ? PyCapsule_GetPointer(o->capsule, "dltensor") : NULL;
    if (!t)
        return false;
    if (t->ndim > MOST_AXES) {
        PyErr_Format(PyExc_ValueError, "an array may have at most %d axes", MOST_AXES);
        return false;
    }
    o->element = element_of(t);
    o->data = t->data + t->byte_offset;
    o->element_bytes = (t->bits + 7) / 8;
    o->traits = WRITABLE;
    axes->count = t->ndim;
    int64_t dense = 1;
    for (int i = t->ndim; i-- > 0; dense *= t->shape[i]) {
        axes->size[i] = t->shape[i];
        axes->bytes[i] = (t->strides ? t->strides[i] : dense) * o->element_bytes;
    }
    return true;
}

/* Sets the extent. False if a step goes backwards or is not a whole number of elements. */
static bool measure(struct operand *o, const struct axes *axes)
{
    bool is_plain = true;
    o->begin = (uintptr_t)o->data;
    o->end = o->begin + o->element_bytes;
    for (int i = 0; i < axes->count; i++) {
        if (axes->size[i] <= 1)
            continue;
        *(axes->bytes[i] < 0 ? &o->begin : &o->end) += axes->bytes[i] * (axes->size[i] - 1);
        is_plain &= axes->bytes[i] >= 0 && (axes->bytes[i] & (o->element_bytes - 1)) == 0;
    }
    return is_plain;
}

/* Joins the first `count` axes into one. False if the items are not evenly spaced. */
static bool join(struct operand *o, const struct axes *axes, int count)
{
    bool is_even = true;
    o->is_stack = count > 0;
    o->count = 1;
    o->stride = 0;
    for (int i = count; i-- > 0; o->count *= axes->size[i]) {
        if (axes->size[i] > 1 && o->count == 1)
            o->stride = axes->bytes[i] / o->element_bytes;
        else if (axes->size[i] > 1)
            is_even &= axes->bytes[i] == o->stride * o->count * o->element_bytes;
    }
    return is_even;
}

/* The leading dimension of `lines` lines, `across` apart, whose elements are `along` apart; or 0.
 */
static int64_t leading(int64_t lines, int64_t across, int64_t length, int64_t along)
{
    if (lines == 1)
        across = length;
    return (length == 1 || along == 1) && across >= length && across <= INT32_MAX ? across : 0;
}

static void describe(struct operand *o, const struct axes *axes, int own)
{
    int first = axes->count - own;
    bool is_usable = measure(o, axes) && o->element != OTHER_ELEMENT;
    is_usable &= join(o, axes, first);
    o->rows = own > 0 ? axes->size[first] : 1;
    o->cols = own > 1 ? axes->size[first + 1] : 1;
    int64_t down = own > 0 ? axes->bytes[first] / o->element_bytes : 1;
    int64_t right = own > 1 ? axes->bytes[first + 1] / o->element_bytes : 1;
    if (o->count == 0 || o->rows == 0 || o->cols == 0) {
        o->traits |= BY_ROWS | BY_COLUMNS;
        o->row_step = o->cols > 1 ? o->cols : 1;
        o->col_step = o->rows > 1 ? o->rows : 1;
        o->stride = 0;
        o->end = o->begin;
        return;
    }
    o->row_step = leading(o->rows, down, o->cols, right);
    o->col_step = leading(o->cols, right, o->rows, down);
    if (o->count > 1 && o->stride <= (o->rows - 1) * down + (o->cols - 1) * right)
        o->traits &= ~WRITABLE;
    int layouts = (o->row_step ? BY_ROWS : 0) | (o->col_step ? BY_COLUMNS : 0);
    o->traits = is_usable && layouts ? o->traits | layouts : 0;
}

bool operand_open(struct operand *o, PyObject *array, int own)
{
    struct axes axes;
    o->buffer.obj = o->capsule = NULL;
    o->on_device = !PyObject_TypeCheck(array, (PyTypeObject *)host_type);
    if (o->on_device ? open_capsule(o, array, &axes) : open_buffer(o, array, &axes)) {
        if (axes.count >= own && o->element_bytes > 0) {
            describe(o, &axes, own);
            return true;
        }
        PyErr_Format(PyExc_ValueError, "an array of numbers with %d or more axes is needed", own);
    }
    operand_close(o);
    return false;
}

void operand_close(struct operand *o)
{
    if (o->buffer.obj)
        PyBuffer_Release(&o->buffer);
    Py_CLEAR(o->capsule);
}
