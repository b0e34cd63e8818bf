#include "harness.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static void assert_reads_as(const char *text, struct matrix expected)
{
    write_text("a.mtx", text);
    assert_file_holds("a.mtx", &expected, 0);
}

static void every_spelling_of_a_matrix_reads_the_same(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        ARRAY "real general\n2 2\n4\n-1500\n-1500\n3\n",
        ARRAY "real symmetric\n2 2\n4\n-1500\n3\n",
        ARRAY "integer symmetric\r\n% remark\r\n2 2\r\n4\r\n-1500\r\n3\r\n",
        ARRAY "real symmetric\r2 2\r4\r-1500\r3\r",
        ARRAY "real hermitian\n2 2\n+4.\n-1.5D+03\n.3d1",
        ARRAY "real symmetric\n2 2\n0.4+001\n-1.5E3\n30.0-001\n",
        "\xef\xbb\xbf" ARRAY "real symmetric\n2 2\n4\n-1500\n3\n",
        "\n%%MATRIXMARKET Matrix ARRAY Real SYMMETRIC\n2 2\n4\n-1500\n3\n",
        COORDINATE "real general\n2 2 4\n2 2 3\n1 2 -1500\n2 1 -1500\n1 1 4\n",
        COORDINATE "real symmetric\n2 2 3\n1 1 4\n2 1 -1500\n2 2 3\n",
        COORDINATE "real symmetric\n2 2 3\n1 1 4\n1 2 -1500\n2 2 3\n",
        COORDINATE "real\tsymmetric \n\n 2\t2\t3\n\n1\t1\t4 % why\n \n%\n2 1 -1500\n2 2 3\n\n\n",
        COORDINATE "real symmetric\n2 2 5\n1 1 1\n2 1 -1000\n2 2 3\n2 1 -500\n1 1 3\n",
    };
    for (size_t k = 0; k < COUNT(spellings); k++)
        assert_reads_as(spellings[k], (struct matrix){2, 2, false, (double[]){4, -1500, -1500, 3}});
}

static void each_symmetry_and_field_fills_the_right_entries(void **state)
{
    (void)state;
    const struct matrix skew = {3, 3, false, (double[]){0, 1, 2, -1, 0, 3, -2, -3, 0}};
    assert_reads_as(ARRAY "real skew-symmetric\n3 3\n1\n2\n3\n", skew);
    assert_reads_as(COORDINATE "real skew-symmetric\n3 3 4\n2 1 1\n1 3 -2\n3 2 3\n1 1 0\n", skew);
    const struct matrix hermitian = {2, 2, true, (double complex[]){1, 2 + 3 * I, 2 - 3 * I, 4}};
    assert_reads_as(ARRAY "complex hermitian\n2 2\n1 0\n2 3\n4 0\n", hermitian);
    assert_reads_as(COORDINATE "complex hermitian\n2 2 3\n1 1 1 0\n1 2 2 -3\n2 2 4 0\n", hermitian);
    assert_reads_as(COORDINATE "complex symmetric\n2 2 2\n1 1 0 1\n2 1 2 3\n",
                    (struct matrix){2, 2, true, (double complex[]){I, 2 + 3 * I, 2 + 3 * I, 0}});
    assert_reads_as(COORDINATE "pattern general\n2 3 2\n2 1\n1 3\n",
                    (struct matrix){2, 3, false, (double[]){0, 1, 0, 0, 1, 0}});
    assert_reads_as(COORDINATE "pattern symmetric\n2 2 1\n2 1\n",
                    (struct matrix){2, 2, false, (double[]){0, 1, 1, 0}});
}

static void lines_may_be_long_but_not_endless(void **state)
{
    (void)state;
    char text[100000];
    snprintf(text, sizeof text, "%s%%%0*d\n1 1\n%0*d\n", ARRAY "real general\n", 40000, 0, 40000,
             7);
    assert_reads_as(text, (struct matrix){1, 1, false, (double[]){7}});
    write_text("a.mtx", ARRAY "real general\n1 1\n7 %");
    expect("(cat a.mtx; yes | tr -d '\\n') | ashlar solve -", 2, "the limit of 32 MiB");
    expect("(cat a.mtx; yes '% more') | ashlar solve -", 2, "the limit of 32 MiB");
    expect("yes '       ' | ashlar solve -", 2, "the limit of 32 MiB");
}

static void any_finite_bits_survive_writing_and_reading(void **state)
{
    (void)state;
    const double edges[] = {-0.0, DBL_MAX, -DBL_MIN, DBL_TRUE_MIN, 1 + DBL_EPSILON, 0, 1};
    unsigned short seed[3] = {1, 2, 3};
    static const char *const paths[] = {"a.csv",    "a.tsv.gz", "a.txt",   "a.mtx",
                                        "a.mtx.gz", "a.npy",    "a.npy.gz"};
    for (size_t round = 0; round < 100 * COUNT(paths); round++) {
        const char *path = paths[round / 100];
        const int least = round < 300; /* an empty table has no size */
        struct matrix a =
            matrix_zeros(least + nrand48(seed) % 12, least + nrand48(seed) % 12, round % 2);
        const size_t count = (size_t)(a.rows * a.columns) * (a.is_complex ? 2 : 1);
        double *parts = a.data;
        for (size_t k = 0; k < count; k++) {
            const uint64_t bits = (uint64_t)jrand48(seed) << 32 | (uint32_t)jrand48(seed);
            memcpy(&parts[k], &bits, sizeof bits);
            if (!isfinite(parts[k]) || k % 7 == 0)
                parts[k] = edges[bits % COUNT(edges)];
        }
        write_matrix(path, &a);
        struct matrix b = read_matrix(path);
        assert_true(b.rows == a.rows && b.columns == a.columns && b.is_complex == a.is_complex);
        assert_memory_equal(a.data, b.data, count * sizeof(double));
        matrix_free(&a);
        matrix_free(&b);
    }
}

static const struct {
    const char *text, *message;
} faults[] = {
    {"", "a.mtx: the file is empty"},
    {"2 2\n1\n", "a.mtx:1: '2' stands where the banner %%MatrixMarket should"},
    {"\x1f\x8b\x08", "a.mtx: the gzip file is truncated"},
    {"BZh91AY", "a.mtx: the file is compressed with bzip2"},
    {"\xff\xfe%", "a.mtx: the UTF-16 text is truncated"},
    {ARRAY "real\n", "a.mtx:1: the banner needs five words"},
    {ARRAY "quaternion general\n", "a.mtx:1: 'quaternion' is not a field"},
    {ARRAY "pattern general\n1 1\n", "a.mtx:1: a pattern needs the coordinate format"},
    {ARRAY "real general\n% remark\n", "a.mtx:2: the file is truncated"},
    {ARRAY "real general\n2 2 4\n", "a.mtx:2: expected 2 numbers (rows, columns)"},
    {ARRAY "real general\n-2 2\n", "a.mtx:2: '-2' is out of range"},
    {ARRAY "real general\n99999999999999999999 2\n", "a.mtx:2: '99999999999999999999' is out of"},
    {ARRAY "real general\n4294967296 4294967296\n", "a.mtx:2: '4294967296' is out of range"},
    {ARRAY "complex general\n2147483647 2147483647\n", "a.mtx:2: solving with this 2147483647 x"},
    {COORDINATE "real general\n9000000 9000000 1\n1 1 1\n", "takes 1.3e+06 GB of memory"},
    {ARRAY "real symmetric\n2 3\n", "a.mtx:2: a 2 x 3 matrix is not square"},
    {ARRAY "real general\n2 2\n1\n2\n3\n", "a.mtx:5: the file is truncated: it ends after 3 of 4"},
    {COORDINATE "real general\n2 2 2\n1 1 1\n2 2", "a.mtx:4: the file is truncated"},
    {ARRAY "real symmetric\n2 2\n1\n2\n2\n3\n", "a.mtx:6: more entries than the 3"},
    {ARRAY "real general\n2 2\n1 2\n3 4\n", "a.mtx:3: expected 1 number"},
    {ARRAY "complex general\n1 1\n1\n", "a.mtx:3: expected 2 numbers (real part, imaginary part)"},
    {ARRAY "real general\r\n1 1\r\n\r\n1,5\r\n", "a.mtx:4: '1,5' has a comma"},
    {ARRAY "real general\n1 1\nNaN\n", "a.mtx:3: 'NaN' is not finite"},
    {ARRAY "real general\n1 1\n-inf\n", "a.mtx:3: '-inf' is not finite"},
    {ARRAY "real general\n1 1\n1D999\n", "a.mtx:3: '1D999' is not finite"},
    {ARRAY "real general\n1 1\n1.5D\n", "a.mtx:3: '1.5D' is not a number"},
    {ARRAY "real general\n1 1\n1.5+2\n", "a.mtx:3: '1.5+2' is not a number"},
    {ARRAY "real general\n1 1\n\x1b[2J\x9b\n", "a.mtx:3: '\\x1b[2J\\x9b' is not a number"},
    {COORDINATE "real general\n2 3 1\n3 1 1\n", "a.mtx:3: '3' is out of range: a row index"},
    {COORDINATE "real general\n2 3 1\n1 0 1\n", "a.mtx:3: '0' is out of range: a column index"},
    {COORDINATE "real general\n2 3 1\n1.5 1 1\n", "a.mtx:3: '1.5' is not a whole number"},
    {COORDINATE "real general\n1 1 2\n1 1 1e308\n1 1 1e308\n", "a.mtx:4: the sum"},
    {COORDINATE "real symmetric\n2 2 2\n2 1 0\n1 2 5\n", "a.mtx:4: both (2, 1) and (1, 2)"},
    {COORDINATE "real skew-symmetric\n2 2 1\n2 2 1\n", "a.mtx:3: the diagonal of a skew"},
    {COORDINATE "complex hermitian\n2 2 1\n2 2 1 1\n", "a.mtx:3: the diagonal of a Hermitian"},
};

static void a_bad_file_is_refused_with_its_line_and_the_cause(void **state)
{
    (void)state;
    write_text("x.mtx", "old");
    for (size_t k = 0; k < COUNT(faults); k++) {
        write_text("a.mtx", faults[k].text);
        expect("ashlar solve a.mtx -o x.mtx", 2, faults[k].message);
        assert_string_equal(read_text("x.mtx"), "old");
    }
    expect("ashlar solve /dev/zero", 2, "/dev/zero:1: a zero byte");
    expect("ashlar solve missing.mtx", 2, "missing.mtx: cannot open");
    expect("ashlar solve .", 2, ".: cannot read: Is a directory");
}

static void a_bad_right_hand_side_is_refused_before_a_is_read(void **state)
{
    (void)state;
    write_text("a.mtx", ARRAY "real general\n2000 2\nunread\n");
    write_text("b.mtx", ARRAY "real general\n%\n3 1\n1\n2\n3\n");
    expect("ashlar solve a.mtx b.mtx", 2, "b.mtx:3: the right-hand side has 3 rows, but a.mtx has");
    write_text("b.mtx", COORDINATE "real general\n2000 2000000000 0\n");
    expect("ashlar solve a.mtx b.mtx", 2, "b.mtx:2: solving with this 2000 x 2000000000 matrix");
}

static void files_may_be_pipes(void **state)
{
    (void)state;
    write_text("a.mtx", ARRAY "real general\n1 1\n4\n");
    write_text("b.mtx", ARRAY "real general\n1 1\n2\n");
    expect("cat a.mtx | ashlar solve - b.mtx -o -", 0, "1 1\n0.5\n");
    expect("cat b.mtx | ashlar solve a.mtx /dev/stdin -o -", 0, "1 1\n0.5\n");
    expect("ashlar solve - -", 2, "cannot both come from standard input");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_spelling_of_a_matrix_reads_the_same),
        SCRATCH_TEST(each_symmetry_and_field_fills_the_right_entries),
        SCRATCH_TEST(lines_may_be_long_but_not_endless),
        SCRATCH_TEST(any_finite_bits_survive_writing_and_reading),
        SCRATCH_TEST(a_bad_file_is_refused_with_its_line_and_the_cause),
        SCRATCH_TEST(a_bad_right_hand_side_is_refused_before_a_is_read),
        SCRATCH_TEST(files_may_be_pipes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
