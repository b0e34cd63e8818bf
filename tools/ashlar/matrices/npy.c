/* NumPy's .npy format: a magic string, a version, a Python dictionary, and the array's bytes. */
#include "tools/ashlar/matrices/formats.h"

#include "tools/common/progress.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HEADER = UINT16_MAX }; /* only named fields make one longer */

static _Noreturn void refuse_header(const struct source *source)
{
    source_fail(source, "the .npy header is damaged");
}

static void read_header_bytes(struct source *source, void *bytes, size_t count)
{
    if (source_bytes(source, bytes, count) < count)
        source_fail(source, "the file is truncated: it ends within the .npy header");
}

static void read_dictionary(struct source *source, char text[MOST_HEADER + 1])
{
    unsigned char start[8], bytes[4] = {0};
    read_header_bytes(source, start, sizeof start);
    if (memcmp(start, NPY_MAGIC, strlen(NPY_MAGIC)) != 0)
        source_fail(source,
                    "the file does not start as a .npy file does; if it is text, rename it");
    if (start[6] < 1 || start[6] > 3 || start[7] != 0)
        source_fail(source, "the .npy format's version is %d.%d, and only 1.0 to 3.0 are known",
                    start[6], start[7]);
    read_header_bytes(source, bytes, start[6] == 1 ? 2 : 4);
    const size_t length = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (size_t)bytes[3] << 24;
    if (length == 0 || length > MOST_HEADER)
        refuse_header(source);
    read_header_bytes(source, text, length);
    text[length] = '\0';
    if (text[length - 1] != '\n' || strlen(text) != length)
        refuse_header(source);
}

static char *value_of(const struct source *source, char *dictionary, const char *key)
{
    char *text = strstr(dictionary, key);
    if (!text || !strchr(text, ':'))
        refuse_header(source);
    text = strchr(text, ':') + 1;
    return text + strspn(text, " ");
}

/* As in '<c16'. The size of a long double, and its bits, are this machine's, as in NumPy. */
static void parse_type(struct matrix_file *file, char *text)
{
    struct npy_header *npy = &file->npy;
    if (*text == '[')
        source_fail(&file->source, "the array has named fields; save a plain one, as from "
                                   "numpy.lib.recfunctions.structured_to_unstructured");
    if (strspn(text, "'\"") != 1 || strspn(text + 1, "<>|=") != 1 || !isalpha(text[2] & 0xff))
        refuse_header(&file->source);
    char *end = NULL;
    file->is_complex = text[2] == 'c';
    const long size = strtol(text + 3, &end, 10), part = file->is_complex ? size / 2 : size;
    npy->kind = (char)(file->is_complex && size % 2 == 0 ? 'f' : text[2]);
    npy->size = (int)part;
    npy->is_swapped = strchr("<>", text[1]) && text[1] != NPY_NATIVE_ORDER;
    const bool is_common = part == 2 || part == 4 || part == 8;
    const bool is_known = npy->kind == 'f'          ? is_common || part == sizeof(long double)
                          : strchr("iu", npy->kind) ? is_common || part == 1
                                                    : npy->kind == 'b' && part == 1;
    if (!is_known || *end != *text) {
        *strchrnul(text + 1, *text) = '\0';
        source_refuse(&file->source, text + 1,
                      "is not a real or complex type; save the array after .astype(float)");
    }
}

/* As in (), (3,) and (3, 4). Python 2 wrote 3L. */
static void parse_shape(struct matrix_file *file, char *text)
{
    int64_t sizes[2] = {1, 1};
    int count = 0;
    if (*text++ != '(')
        refuse_header(&file->source);
    for (; isdigit((unsigned char)*text); text += strspn(text, "L, ")) {
        if (count == 2)
            source_fail(&file->source, "the array has more than two dimensions; save one matrix");
        if ((sizes[count++] = strtoll(text, &text, 10)) > INT32_MAX)
            source_fail(&file->source, "a side of the array is over the limit of %d", INT32_MAX);
    }
    if (*text != ')')
        refuse_header(&file->source);
    file->rows = sizes[0];
    file->columns = sizes[1];
    file->is_vector = count == 1;
}

void npy_open(struct matrix_file *file)
{
    struct source *source = &file->source;
    char dictionary[MOST_HEADER + 1];
    read_dictionary(source, dictionary);
    parse_type(file, value_of(source, dictionary, "descr"));
    parse_shape(file, value_of(source, dictionary, "shape"));
    const char *order = value_of(source, dictionary, "fortran_order");
    file->npy.is_fortran = strncmp(order, "True", 4) == 0;
    if (!file->npy.is_fortran && strncmp(order, "False", 5) != 0)
        refuse_header(source);
}

/* IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction. */
static double from_half(unsigned bits)
{
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double size = exponent == 31  ? INFINITY
                        : exponent == 0 ? ldexp(fraction, -24)
                                        : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static double to_double(const struct npy_header *npy, const unsigned char *bytes)
{
    union {
        unsigned char bytes[sizeof(long double)];
        int8_t i1;
        int16_t i2;
        int32_t i4;
        int64_t i8;
        uint8_t u1;
        uint16_t u2;
        uint32_t u4;
        uint64_t u8;
        float f4;
        double f8;
        long double longest;
    } x = {{0}};
    const int n = npy->size;
    for (int k = 0; k < n; k++)
        x.bytes[k] = bytes[npy->is_swapped ? n - 1 - k : k];
    switch (npy->kind) {
    case 'f':
        return n == 8 ? x.f8 : n == 4 ? x.f4 : n == 2 ? from_half(x.u2) : (double)x.longest;
    case 'i':
        return (double)(n == 8 ? x.i8 : n == 4 ? x.i4 : n == 2 ? x.i2 : x.i1);
    case 'u':
        return (double)(n == 8 ? x.u8 : n == 4 ? x.u4 : n == 2 ? x.u2 : x.u1);
    default:
        return x.u1 != 0;
    }
}

void npy_read(struct matrix_file *file, struct matrix *a)
{
    const struct npy_header *npy = &file->npy;
    const size_t size = (size_t)npy->size * (a->is_complex ? 2 : 1);
    const int64_t count = a->rows * a->columns;
    unsigned char bytes[2 * sizeof(long double)];
    for (int64_t k = 0; k < count; k++) {
        const int64_t i = npy->is_fortran ? k % a->rows : k / a->columns;
        const int64_t j = npy->is_fortran ? k / a->rows : k % a->columns;
        if (k % 1024 == 0)
            progress_update((double)k / (double)count);
        if (source_bytes(&file->source, bytes, size) < size)
            source_fail(&file->source,
                        "the file is truncated: it ends after %" PRId64 " of %" PRId64 " entries",
                        k, count);
        const double complex value = make_complex(
            to_double(npy, bytes), a->is_complex ? to_double(npy, bytes + npy->size) : 0);
        if (!is_finite(value))
            source_fail(&file->source,
                        "entry [%" PRId64 ", %" PRId64 "] is not finite in double precision", i, j);
        set_entry(a, i, j, value);
    }
    if (source_bytes(&file->source, bytes, 1) > 0)
        source_fail(&file->source, "bytes follow the array: the file has several, or is damaged");
}
