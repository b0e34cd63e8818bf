#include "tools/ashlar/matrices/formats.h"

#include "tools/common/progress.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Whether to write entry k, counted from 0. */
static bool goes_on(gzFile file, const struct matrix *a, int64_t k)
{
    int code = Z_OK;
    gzerror(file, &code);
    if (k % 1024 == 1023)
        progress_update((double)k / (double)(a->rows * a->columns));
    return code == Z_OK && k < a->rows * a->columns;
}

static void write_matrix_market(gzFile file, const struct matrix *a)
{
    gzprintf(file, "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n",
             a->is_complex ? "complex" : "real", a->rows, a->columns);
    for (int64_t k = 0; goes_on(file, a, k); k++) {
        const double complex value = entry(a, k, 0);
        gzprintf(file, "%.*g", DBL_DECIMAL_DIG, creal(value));
        if (a->is_complex)
            gzprintf(file, " %.*g", DBL_DECIMAL_DIG, cimag(value));
        gzputc(file, '\n');
    }
}

/* Version 1.0, whose header is padded to a multiple of 64 bytes. */
static void write_npy(gzFile file, const struct matrix *a, bool as_vector)
{
    enum { PREAMBLE = 10, HEADER = 128 - PREAMBLE };
    const size_t size = a->is_complex ? sizeof(double complex) : sizeof(double);
    char columns[24] = "", header[HEADER];
    if (!as_vector)
        sprintf(columns, " %" PRId64, a->columns);
    snprintf(header, sizeof header,
             "{'descr': '%c%s', 'fortran_order': True, 'shape': (%" PRId64 ",%s), }",
             NPY_NATIVE_ORDER, a->is_complex ? "c16" : "f8", a->rows, columns);
    gzputs(file, NPY_MAGIC);
    gzwrite(file, (char[]){1, 0, HEADER, 0}, 4);
    gzprintf(file, "%-*s\n", HEADER - 1, header);
    for (int64_t k = 0; goes_on(file, a, k); k++)
        gzwrite(file, address_of(a, k), size);
}

/* A whole number gets a point, so that no row can be taken for a header or a decimal comma. */
static void write_table(gzFile file, const struct matrix *a, char separator)
{
    for (int64_t k = 0; goes_on(file, a, k); k++) {
        const int64_t j = k % a->columns;
        const double complex value = entry(a, k / a->columns, j);
        char real[32];
        snprintf(real, sizeof real, "%.*g", DBL_DECIMAL_DIG, creal(value));
        gzprintf(file, "%s%s", real, strpbrk(real, ".e") ? "" : ".0");
        if (a->is_complex)
            gzprintf(file, "%+.*gj", DBL_DECIMAL_DIG, cimag(value));
        gzputc(file, j + 1 < a->columns ? separator : '\n');
    }
}

bool matrix_file_write(int descriptor, struct file_type type, const struct matrix *a,
                       bool as_vector)
{
    gzFile file = gzdopen(dup(descriptor), type.is_gzip ? "w" : "wT"); /* T: not compressed */
    if (!file)
        return false;
    if (type.format == FORMAT_NPY)
        write_npy(file, a, as_vector);
    else if (type.format == FORMAT_TABLE)
        write_table(file, a, type.separator);
    else
        write_matrix_market(file, a);
    int code = Z_OK;
    gzerror(file, &code);
    return gzclose(file) == Z_OK && code == Z_OK;
}
