/* .npy files and gzip. */
#include "harness.h"

#include <float.h>
#include <string.h>

static void write_npy(int version, const char *dictionary, const void *data, size_t size)
{
    FILE *file = fopen("a.npy", "w");
    assert_non_null(file);
    const size_t length = strlen(dictionary) + 1;
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    fwrite((char[]){(char)length, 0, 0, 0}, 1, version == 1 ? 2 : 4, file);
    fprintf(file, "%s\n", dictionary);
    fwrite(data, 1, size, file);
    assert_int_equal(fclose(file), 0);
}

/* Two numbers of each type, with the most significant byte first. */
static const struct {
    char kind;
    int size;
    const char *bytes;
    double values[2];
} types[] = {
    {'b', 1, "\x01\x00", {1, 0}},
    {'i', 1, "\xfe\x7f", {-2, 127}},
    {'u', 1, "\xfe\x7f", {254, 127}},
    {'i', 2, "\xff\xfe\x01\x02", {-2, 258}},
    {'u', 2, "\xff\xfe\x01\x02", {65534, 258}},
    {'i', 4, "\xff\xff\xff\xfe\x00\x01\x00\x02", {-2, 65538}},
    {'u', 4, "\xff\xff\xff\xfe\x00\x01\x00\x02", {4294967294, 65538}},
    {'i', 8, "\x80\0\0\0\0\0\0\0\0\0\0\x01\0\0\0\x02", {-0x1p63, 0x1p32 + 2}},
    {'u', 8, "\x80\0\0\0\0\0\0\0\0\0\0\x01\0\0\0\x02", {0x1p63, 0x1p32 + 2}},
    {'f', 2, "\xfb\xff\x00\x03", {-65504, 0x3p-24}},
    {'f', 4, "\xbf\xc0\0\0\0\0\0\x01", {-1.5, 0x1p-149}},
    {'f', 8, "\xbf\xf8\0\0\0\0\0\0\0\0\0\0\0\0\0\x01", {-1.5, DBL_TRUE_MIN}},
};

static void every_type_reads_in_both_byte_orders(void **state)
{
    (void)state;
    for (size_t k = 0; k < 2 * COUNT(types); k++) {
        const bool is_little = k % 2;
        const int size = types[k / 2].size, version = 1 + (int)(k % 3);
        const char *form = "{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }";
        char bytes[16], header[128];
        double values[2];
        memcpy(values, types[k / 2].values, sizeof values);
        for (int b = 0; b < 2 * size; b++)
            bytes[b] = types[k / 2].bytes[is_little ? b ^ (size - 1) : b];
        sprintf(header, form, "><"[is_little], types[k / 2].kind, size, "(2,)");
        write_npy(version, header, bytes, 2 * (size_t)size);
        assert_file_holds("a.npy", &(struct matrix){2, 1, false, values}, 0);
        if (types[k / 2].kind != 'f' || size == 2)
            continue;
        sprintf(header, form, "><"[is_little], 'c', 2 * size, "()");
        write_npy(version, header, bytes, 2 * (size_t)size);
        assert_file_holds("a.npy", &(struct matrix){1, 1, true, values}, 0);
    }
}

static void both_orders_and_long_doubles_read(void **state)
{
    (void)state;
    double data[] = {1, 2, 3, 4, 5, 6};
    write_npy(1, "{'shape': (2L, 3L), 'fortran_order': True, 'descr': '=f8'}", data, sizeof data);
    assert_file_holds("a.npy", &(struct matrix){2, 3, false, data}, 0);
    write_npy(1, "{'descr': '=f8', 'fortran_order': False, 'shape': (2, 3)}", data, sizeof data);
    assert_file_holds("a.npy", &(struct matrix){2, 3, false, (double[]){1, 4, 2, 5, 3, 6}}, 0);
    static const long double parts[] = {1.5L, -2.0L};
    write_npy(1, "{'descr': '=c32', 'fortran_order': False, 'shape': (1,)}", parts, sizeof parts);
    assert_file_holds("a.npy", &(struct matrix){1, 1, true, (double[]){1.5, -2}}, 0);
}

static void x_is_a_vector_if_b_is(void **state)
{
    (void)state;
    write_npy(1, "{'descr': '|u1', 'fortran_order': False, 'shape': (1,), }", "\x04", 1);
    write_text("a.txt", "2\n");
    expect("ashlar solve a.txt a.npy -o x.npy && tail -c +11 x.npy", 0, "'shape': (1,), }   ");
    expect("ashlar solve a.npy a.txt -o x.npy && tail -c +11 x.npy", 0, "'shape': (1, 1), }   ");
    expect("wc -c <x.npy", 0, "136");
}

#define HEADER(type, shape) "{'descr': " type ", 'fortran_order': False, 'shape': " shape "}"

static void a_bad_array_is_refused_with_the_cause(void **state)
{
    (void)state;
    static const struct {
        int version;
        const char *header, *message;
    } faults[] = {
        {4, HEADER("'=f8'", "(2,)"), "a.npy: the .npy format's version is 4.0"},
        {1, HEADER("'=f8'", "(1, 1, 2)"), "more than two dimensions"},
        {1, HEADER("'=f8'", "(-2,)"), "header is damaged"},
        {1, HEADER("'=f8'", "(99999999999999999999,)"), "over the limit"},
        {1, HEADER("'=f8'", "(9000000, 9000000)"), "takes 1.3e+06 GB of memory"},
        {1, HEADER("'=f8'", "(1, 2)"), "entry [0, 1] is not finite"},
        {1, HEADER("'=f8'", "(1,)"), "bytes follow the array"},
        {1, HEADER("'=i8'", "(3,)"), "truncated: it ends after 2 of 3 entries"},
        {1, HEADER("'|O'", "(2,)"), "'|O' is not a real or complex type"},
        {1, HEADER("'<M8[s]'", "(2,)"), "'<M8[s]' is not a real or complex type"},
        {1, HEADER("[('x', '<f8')]", "(2,)"), "named fields"},
        {1, "{'descr': '=f8', 'shape': (2,)}", "header is damaged"},
    };
    for (size_t k = 0; k < COUNT(faults); k++) {
        write_npy(faults[k].version, faults[k].header, (double[]){1, NAN}, 2 * sizeof(double));
        expect("ashlar solve a.npy", 2, faults[k].message);
    }
    expect("head -c 20 a.npy | ashlar solve -", 2, "truncated: it ends within the .npy header");
    expect("seq 20 >a.npy; ashlar solve a.npy", 2, "does not start as a .npy file does");
}

static void gzip_is_unpacked_from_a_file_or_a_pipe(void **state)
{
    (void)state;
    expect("echo 2 0 | gzip >a.gz; echo 0 4 | gzip >>a.gz; "
           "printf '1\\n1\\n' | gzip | ashlar solve a.gz - -o x.txt.gz && zcat x.txt.gz",
           0, "\n0.5\n0.25\n");
}

/* Whatever the damaged bytes unpack to, the cause is the damage. */
static void damaged_gzip_is_refused(void **state)
{
    (void)state;
    static const char *const paths[] = {"a.csv.gz", "a.npy.gz", "a.mtx.gz"};
    struct matrix a = matrix_random(2000, 3, false);
    for (size_t k = 0; k < COUNT(paths); k++) {
        write_matrix(paths[k], &a);
        expect("mv a.*.gz a; head -c 30000 a | ashlar solve -", 2, "the gzip file is truncated");
        expect("head -c -1 a | ashlar solve -", 2, "the gzip file is truncated");
        expect("(head -c 999 a; printf xy; tail -c +1002 a) | ashlar solve -", 2, "the gzip file");
        expect("(head -c -8 a; printf 12345678) | ashlar solve -", 2, "the gzip file is damaged");
    }
    matrix_free(&a);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_type_reads_in_both_byte_orders),
        SCRATCH_TEST(both_orders_and_long_doubles_read),
        SCRATCH_TEST(x_is_a_vector_if_b_is),
        SCRATCH_TEST(a_bad_array_is_refused_with_the_cause),
        SCRATCH_TEST(gzip_is_unpacked_from_a_file_or_a_pipe),
        SCRATCH_TEST(damaged_gzip_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
