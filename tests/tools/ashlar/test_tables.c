/* CSV and text, as programs and people save them. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

/* Row by row, this is 1234.5 -2 and 0.25 4. */
static const struct matrix sample = {2, 2, false, (double[]){1234.5, 0.25, -2, 4}};

static void assert_reads_as(const char *text, const struct matrix *expected)
{
    write_text("a.csv", text);
    assert_file_holds("a.csv", expected, 0);
}

static void every_spelling_of_a_table_reads_the_same(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        /* NumPy */
        "1.2345e+03 -2.0e+00\n2.5e-01 4.0e+00\n",
        "# x, y\n# more\n1234.5,-2\n0.25,4\n# the end\n",
        /* pandas */
        ",0,1\n0,1234.5,-2.0\n1,0.25,4.0\n",
        ",x,\"y, z\"\n7,1234.5,-2.0\n3,0.25,4.0\n",
        ",2019,2020\nFR,1234.5,-2\nDE,0.25,4\n",
        "day,x,y\n2020-01-01 00:00,1234.5,-2\n2020-01-02 00:00,0.25,4\n",
        "        0    1\n0  1234.5 -2.0\n1    0.25  4.0\n",
        /* R */
        "\"\",\"V1\",\"V2\"\n\"1\",1234.5,-2\n\"2\",0.25,4\n",
        "\"\";\"(Intercept)\";\"x\"\n\"1\";1234,5;-2\n\"2\";0,25;4\n",
        "\"V1\" \"V2\"\n\"Mazda RX4\" 1234.5 -2\n\"b\" 0.25 4\n",
        "V1\tV2\n1\t1234.5\t-2\n2\t0.25\t4\n",
        "\"10\",\"5\"\n1234.5,-2\n0.25,4\n",
        "\"1\" 1234.5 -2\n\"2\" 0.25 4\n",
        /* MATLAB and Fortran */
        "% x y\n   1.2345000e+03  -2.0000000e+00\n   2.5000000e-01   4.0000000e+00\n",
        "   1.2345e+03\t  -2.0e+00\t\n   2.5e-01\t   4.0e+00\t\n",
        " 1.2345D+03 -2.0+000\n 2.5D-01 4.\n",
        /* spreadsheets */
        "\xef\xbb\xbf+1234.5,-2\r\n,\r\n\r\n0.25,4\r\n,\r\n",
        "sep=;\r\nL\xe4nge, m;\"two\nlines\";\r1234,5;-2;\r0,25;4;",
        ",,\n,x,y\n,1234.5,-2\n,0.25,4\n",
        "\"1234,5\",-2\n\"0,25\",4\n",
        "\"1234.5\",\"-2\"\n\"0.25\",\"4\"\n",
        "name\tmass (kg)\ty\nSmith, J\t1234,5\t-2\n%fat\t0,25\t4\n",
        "A title,\n1234.5,-2\n0.25,4\n",
        /* by hand */
        "a,1234.5,-2\nb,0.25,4\n",
        " 1234.5, -2 \n  \n0.25 ,\t4",
        "1234.5\t-2\n\t0.25 4\n",
    };
    for (size_t k = 0; k < COUNT(spellings); k++)
        assert_reads_as(spellings[k], &sample);
    assert_reads_as("x,y\n1,5\n2,7\n", &(struct matrix){2, 2, false, (double[]){1, 2, 5, 7}});
    assert_reads_as("1,5\n2,-7\n", &(struct matrix){2, 2, false, (double[]){1, 2, 5, -7}});
    assert_reads_as("mass (kg)\n1.5\n", &(struct matrix){1, 1, false, (double[]){1.5}});
    assert_reads_as("TRUE,False\n", &(struct matrix){1, 2, false, (double[]){1, 0}});
}

static void every_spelling_of_complex_numbers_reads_the_same(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        " (1.0e+00+0.0e+00j)  (1.5e+00-2.0e+00j)\n (0.0e+00+3.0e+00j)  (-4.0e+00+-1.0e-01j)\n",
        ",0,1\n0,(1+0j),(1.5-2j)\n1,3j,(-4-0.1j)\n",
        "1,1.5-2i\n0+3i,-4-0.1i\n",
        "1+0i;1,5-2i\n0+3i;-4-0,1i\n",
        "1.0 + 0.0im\t1.5 - 2.0im\n0.0 + 3.0im\t-4.0 - 0.1im\n",
    };
    for (size_t k = 0; k < COUNT(spellings); k++)
        assert_reads_as(
            spellings[k],
            &(struct matrix){2, 2, true, (double complex[]){1, 3 * I, 1.5 - 2 * I, -4 - 0.1 * I}});
}

/* A chunk ends within a pair of surrogates. */
static void utf16_is_decoded(void **state)
{
    (void)state;
    expect("(printf '\\357\\273\\277# xy'; yes '\xf0\x9d\x91\xa5' | head -n 9000 | tr -d '\\n'; "
           "printf 'y\\r\\n1234.5\\t-2\\r\\n0.25\\t4\\r\\n') >a; "
           "iconv -f UTF-8 -t UTF-16LE a >le; iconv -f UTF-8 -t UTF-16BE a >be",
           0, "");
    assert_file_holds("le", &sample, 0);
    assert_file_holds("be", &sample, 0);
    expect("head -c -1 le | ashlar solve -", 2, "the UTF-16 text is truncated");
}

static const struct {
    const char *text, *message;
} faults[] = {
    {"# x\n\n", "the file is empty"},
    {"x,y\n", "a header, but no numbers"},
    {"1,5\n2,7\n", "a.csv:1: the commas may be within numbers"},
    {"1,5\n2\n3,25\n", "--a-has decimal-comma or --a-has decimal-point"},
    {"2\n3\n1,5\n", "a.csv:3: the commas may be"},
    {"\"x\"\n1,5\n2,7\n", "the commas may be"},
    {"1,234.5\n2,345.5\n", "the commas may be"},
    {"1,5 2,5\n3,5 4,5\n", "say that it has decimal-comma"},
    {"0,1,2\n1.5,2.5,3.5\n", "a.csv:1: these numbers may be a header"},
    {"2019,2020\n7.5,8\n", "--a-has header or --a-has no-header"},
    {"dose,0.1,0.5\nmouse,7,8\n", "may be a header"},
    {"x,2020\n7,8\n", "'x' in column 1 is not a number"},
    {"1.234;5\n6;7\n", "a.csv:1: '1.234' may have a decimal mark or a thousands separator"},
    {"1.234\t567\n", "a.csv:1: '1.234' may have a decimal mark or"},
    {"5\t6\n1,234\t7\n", "a.csv:2: '1,234' may have a decimal mark or"},
    {"\"1,234\",2.5\n3,4\n", "'2.5' has a point, but line 1 has '1,234'"},
    {"x;y\n1.234,5;2\n", "'1.234,5' in column 1 is not a plain number"},
    {"1 234\t5\n6 789\t7\n", "'1 234' in column 1 is not a plain number"},
    {"x,y\n$5,1\n$6,2\n", "'$5' in column 1 is not a plain number"},
    {"x,y\n1,(2)\n", "'(2)' in column 2 is not a plain number"},
    {"x,y\n\xe2\x88\x92.5,1\n", "is not ASCII"},
    {"1.5,2\n3,\n", "a.csv:2: '' in column 2 is a missing value"},
    {",1\n1,3\n", "a.csv:1: '' in column 1 is a missing value"},
    {",1\n,3\n4,5\n", "a.csv:3: '4' is in column 1, whose value is missing in line 1"},
    {"1\t\t3\n4\t5\t\n", "a.csv:1: '' in column 2 is a missing value"},
    {"x\n1.5\n\"\"\n2.5\n", "a.csv:3: '' in column 1 is a missing value"},
    {"NA,NA\n1,2\n", "a.csv:1: 'NA' in column 1 is a missing value"},
    {"x,y\nNA,1\nNaN,2\n", "a.csv:2: 'NA' in column 1 is a missing value"},
    {"a,,\nb,1,2\n", "a.csv:1: 'a' in column 1 is not a number"},
    {"1.5,2\n#DIV/0!,3\n", "a.csv:2: '#DIV/0!' in column 1 is a missing value"},
    {"1 2\n#N/A 3\n", "a.csv:2: '#N/A' in column 1 is a missing value"},
    {"1 2\n3 1e999\n", "'1e999' in column 2 is a missing value, or not finite"},
    {"x,y,z\n1,2,\n3,4,\n", "a.csv:2: the line has 2 values, but the header has 3 names"},
    {"1.5,2\n3\n", "a.csv:2: the line has 1 field, but line 1 has 2"},
    {"1 2\n3 4 5\n", "a.csv:2: the line has 3 fields, but line 1 has 2; if that is a header"},
    {"x,y\nkg,m\n1,2\n", "a.csv:2: line 1 and this one are both text"},
    {"A title\n\nx,y\n1,2\n", "start a title, or a row of units, with #"},
    {"x,y\n1,ok\n", "'ok' in column 2 is not a number"},
    {"group,x\na,1\nb,2\na,3\n", "a.csv:4: 'a' is in a column of text, but repeats"},
    {"x,y\nca. 5,1\n6,2\n", "a.csv:3: '6' is in a column of text"},
    {"My matrix\n1 2 3\n4 5 6\n", "a.csv:3: '4' may name its row or be a value"},
    {",Title,\n5,2,3\n", "'5' may name its row or be a value"},
    {"1.0 +2.0j\n3.0 -4.0j\n", "'+2.0j' may be part of the number before it"},
    {"x,y\n1,2\n\"3,4\n5,6\n", "a.csv:3: a quote is never closed"},
    {"# Created by Octave 7\n# type: diagonal matrix\n1\n2\n", "use save -ascii"},
    {"PK\x03\x04", "save a spreadsheet as CSV"},
};

static void a_table_in_doubt_is_refused_with_the_cause(void **state)
{
    (void)state;
    for (size_t k = 0; k < COUNT(faults); k++) {
        write_text("a.csv", faults[k].text);
        expect("ashlar solve a.csv", 2, faults[k].message);
    }
}

static void assert_x_is(const char *a, const char *b, const char *options, const char *x)
{
    char line[128];
    write_text("a.csv", a);
    write_text("b.csv", b);
    snprintf(line, sizeof line, "ashlar solve a.csv b.csv -o x.csv %s", options);
    expect(line, 0, "");
    assert_string_equal(read_text("x.csv"), x);
}

static void options_settle_a_doubt(void **state)
{
    (void)state;
    assert_x_is("1,5\n", "3\n", "--a-has decimal-comma", "2.0\n");
    assert_contains(read_text("out.txt"), "A has      no-header, no-row-names, decimal-comma\n");
    assert_x_is("2\n", "1,5\n", "--b-has decimal-point", "0.5,2.5\n");
    assert_x_is("0\n2\n", "0\n3\n", "--a-has header", "1.5\n");
    assert_x_is("id,7\n5,2\n", "3\n", "--a-has row-names,header", "1.5\n");
    assert_x_is("0,1\n1,0\n", "0\n3\n", "--a-has no-header,decimal-point", "3.0\n0.0\n");
    assert_x_is("Title\n4 0\n0 2\n", "4\n1\n", "--a-has no-row-names", "1.0\n0.5\n");
    expect("ashlar solve a.csv --a-has header,no-header", 2, "takes only one of");
    expect("ashlar solve a.csv --a-has footer", 2, "--a-has is 'footer', but must be");
    write_matrix("a.npy", &sample);
    expect("ashlar solve a.npy --a-has header", 2, "a.npy: --a-has is only for a table");
}

static void the_other_file_settles_a_doubt(void **state)
{
    (void)state;
    assert_x_is("0,1\n2.0,0.0\n0.0,4.0\n", "1.0\n1.0\n", "", "0.5\n0.25\n");
    assert_contains(read_text("out.txt"), "A has      header, no-row-names, decimal-point\n");
    assert_x_is("0 1\n1 0\n", "1.5\n2\n", "", "2.0\n1.5\n");
    assert_x_is("2 0\n0 2\n", "0\n3\n", "", "0.0\n1.5\n");
    assert_x_is("2 0\n0 2\n", "0\n3\n1\n", "", "1.5\n0.5\n");
    assert_x_is("0,5;0\n0;2\n", "b\n1,5\n3\n", "", "3.0\n1.5\n");
    assert_x_is("0,5;0\n0;2\n", "b\n3\n1.5\n", "", "6.0\n0.75\n");
    write_text("b.csv", "567\n1.234\n");
    expect("ashlar solve a.csv b.csv", 2, "b.csv:2: '1.234' may have a decimal mark or");
    write_text("a.csv", "1000;0\n0;4\n");
    expect("ashlar solve a.csv b.csv", 2, "b.csv:2: '1.234' may have a decimal mark or");
    assert_x_is("0.5;0\n0;1\n", "3\n1.125\n", "", "6.0\n1.125\n");
    assert_x_is("2;0\n0;1\n", "0.5\n1.125\n", "", "0.25\n1.125\n");
    write_text("a.csv", "0,1\n2.0,0.0\n0.0,4.0\n");
    write_text("b.csv", "2\n1.0\n1.0\n"); /* the next column of the same frame */
    expect("ashlar solve a.csv b.csv", 2, "a.csv:1: these numbers may be a header");
}

static void write_number(FILE *file, double x, bool has_comma)
{
    char text[32];
    snprintf(text, sizeof text, "%.16e", x);
    if (has_comma)
        *strchr(text, '.') = ',';
    fputs(text, file);
}

static void write_in_a_random_style(const char *path, const struct matrix *a, unsigned short *seed)
{
    static const char *const separators[] = {";", "\t", ",", ", ", " ", "   "};
    static const char *const endings[] = {"\n", "\r\n", "\r", "\n\n", " \n# remark\n"};
    const int style = (int)(nrand48(seed) % COUNT(separators));
    const char *separator = separators[style], *ending = endings[nrand48(seed) % COUNT(endings)];
    const bool has_comma = style < 2 && a->columns > 1 && nrand48(seed) % 2;
    const bool has_header = nrand48(seed) % 2, has_names = has_header && nrand48(seed) % 2;
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(nrand48(seed) % 2 ? "\xef\xbb\xbf" : "", file);
    if (has_names && nrand48(seed) % 2)
        fprintf(file, "\"\"%s", separator);
    for (int j = 0; has_header && j < a->columns; j++)
        fprintf(file, "\"x; \"\"%d\"\",\"%s", j, j + 1 < a->columns ? separator : ending);
    for (int i = 0; i < a->rows; i++) {
        if (has_names)
            fprintf(file, "\"%d\"%s", 7 * i, separator);
        for (int j = 0; j < a->columns; j++) {
            write_number(file, creal(entry(a, i, j)), has_comma);
            fputs(j + 1 < a->columns ? separator : ending, file);
        }
    }
    assert_int_equal(fclose(file), 0);
}

/* The tall ones cross the ends of many chunks. */
static void a_table_in_any_style_reads_back(void **state)
{
    (void)state;
    unsigned short seed[3] = {4, 5, 6};
    for (int round = 0; round < 500; round++) {
        const int64_t rows = 1 + nrand48(seed) % (round % 20 ? 4 : 900);
        struct matrix a = matrix_random(rows, 1 + nrand48(seed) % 5, false);
        write_in_a_random_style("a.txt", &a, seed);
        assert_file_holds("a.txt", &a, 0);
        matrix_free(&a);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_spelling_of_a_table_reads_the_same),
        SCRATCH_TEST(every_spelling_of_complex_numbers_reads_the_same),
        SCRATCH_TEST(utf16_is_decoded),
        SCRATCH_TEST(a_table_in_doubt_is_refused_with_the_cause),
        SCRATCH_TEST(options_settle_a_doubt),
        SCRATCH_TEST(the_other_file_settles_a_doubt),
        SCRATCH_TEST(a_table_in_any_style_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
