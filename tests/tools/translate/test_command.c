/* What ashlar-translate refuses, and how it treats files. */
#include "harness.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define HEAD "void f(int n, double A[n][n], double B[n][n], double *x, int *p, double **R)\n{\n"
#define LOOPS "for (int i = 1; i < n; i++)\nfor (int j = 1; j < n - 1; j++)\n"
#define VECTOR "for (int i = 0; i < n; i++) "
#define REGION(code) "#pragma scop\n" code "\n#pragma endscop\n"
#define LINKED " out.c -L" LIBRARY_FOLDER " -lashlar -Wl,-rpath," LIBRARY_FOLDER
#define COPY HEAD REGION(LOOPS "A[i][j] = B[j][i];") "}\n"

struct refused {
    const char *body;
    int line;
    const char *reason;
};

static void expect_reason(const struct refused *refused, const char *outcome, const char *then)
{
    char text[1024], line[256];
    snprintf(text, sizeof text, HEAD "%s}\n", refused->body);
    write_text("in.c", text);
    snprintf(text, sizeof text, "in.c:%d: %s: %s", refused->line, outcome, refused->reason);
    snprintf(line, sizeof line, "ashlar-translate in.c -o out.c 2>report; cat report; %s", then);
    expect(line, 0, text);
}

static void regions_that_do_not_fit_are_left_unchanged(void **state)
{
    (void)state;
    static const struct refused cases[] = {
        {REGION(LOOPS "A[i][j] = x[p[j]];"), 6, "'p[j]' is not affine"},
        {REGION(LOOPS "A[i][j] = R[i][j];"), 6, "the rows of 'R[i][j]' are pointers"},
        {REGION(LOOPS "A[i][j] = x[j]++;"), 6, "'x[j]++' is not arithmetic"},
        {REGION(LOOPS "n = 2;"), 4, "it assigns 'n'"},
        {REGION(LOOPS "{\ndouble s;\nif (i < j)\ns = 1;\nA[i][j] = s;\n}"), 7,
         "'s' may be used before it is set"},
        {REGION(LOOPS "{\nstatic double s;\nA[i][j] = s;\n}"), 7,
         "'static double s' does not declare"},
        {REGION(LOOPS "{\nint k = p[j];\nA[i][k] = 0;\n}"), 8,
         "it assigns 'k', which is in a bound or a"},
        {"double T[9][9][9];\n" REGION(LOOPS "T[i][j][0] = T[j][i][1];"), 7,
         "'T[j][i][1]' and 'T[i][j][0]' lie in one plane only"},
        {"double T[9][9][9][9];\n" REGION(LOOPS "T[i][j][0][0] = 0;"), 7,
         "'T[i][j][0][0]' has more than three"},
        {REGION(LOOPS "break;"), 6, "'break' is not an assignment"},
        {REGION(LOOPS "A[i][j] = j > 1 ? x[j - 2] : 0;"), 6, "'x[j - 2]' is accessed only under"},
        {"double sin(double);\n" REGION(LOOPS "A[i][j] = sin(1);"), 7,
         "the call 'sin(1)' may have"},
        {"volatile int v = 1;\n" REGION(LOOPS "A[i][j] = v;"), 7, "'v' has the type volatile int"},
        {REGION("for (int i = 0; i < n; i += n)\nx[i] = 0;"), 4,
         "the counter 'i' has no constant step"},
        {REGION("for (int i = 0; i < n; i--)\nx[i] = 0;"), 4, "'i < n' is not a lower bound"},
        {REGION("for (int i = 0; i > n; i++)\nx[i] = 0;"), 4, "'i > n' is not an upper bound"},
        {REGION("while (n--)\nx[n] = 0;"), 4, "'while (n--)' is not an affine for loop"},
        {"int i;\np = &i;\n" REGION("for (i = 0; i < n; i++)\nx[i] = *p;"), 6,
         "the counter 'i' is global, or other code may take its address"},
        {"double t;\n" REGION(VECTOR
                              "{ t = x[i]; x[i] = t * t; }") "#ifdef LOUD\nSHOW();\n#endif\n",
         7, "other options may make the directive on line 7 read 't'"},
        {"#pragma omp parallel for collapse(2)\n" VECTOR
         "{\n" REGION("for (int j = 0; j < n; j++)\nA[i][j] = 0;") "}\n",
         3, "another pragma applies"},
        {"#pragma omp target\n{\n" REGION(LOOPS "A[i][j] = 0;") "}\n", 3, "another pragma applies"},
        {"}\ninline void g(int n, double *x)\n{\n" REGION(VECTOR "x[i] = 0;"), 6,
         "its function is inline but not static"},
        {REGION(LOOPS "#if 1\nA[i][j] = 0;\n#endif"), 6, "it holds a #if directive"},
        {"#if 0\n" REGION(LOOPS "A[i][j] = 0;") "#endif\n", 4, "a conditional directive leaves it"},
        {"#pragma omp parallel for\n" REGION(LOOPS "A[i][j] = 0;"), 3, "another pragma applies"},
        {"#define PARALLEL(x)\n" REGION("PARALLEL(for)\n" LOOPS "A[i][j] = 0;"), 5,
         "'PARALLEL' may apply a pragma"},
        {REGION(VECTOR "{ _Pragma(\"STDC FP_CONTRACT OFF\") x[i] = 0; }"), 4, "it holds a _Pragma"},
        {REGION(""), 3, "it holds no loop"},
        {REGION(LOOPS "A[i][j] = 0;") "}\nstatic void uint8_t(void)\n{\n", 3,
         "the translation would not compile"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_reason(&cases[i], "region left unchanged", "cmp in.c out.c");
}

static void a_loop_that_does_not_fit_stays_around_its_inner_nests(void **state)
{
    (void)state;
    static const struct refused cases[] = {
        {REGION(LOOPS "A[i][j] = x[i * j];"), 4, "'i * j' is not affine"},
        {REGION(LOOPS "A[i][j] = A[i - 1][n - j];"), 4,
         "the dependence from 'A[i][j]' to 'A[i - 1][n - j]' forbids tiling the loop over 'j'"},
        {REGION(LOOPS "x[0] = x[0] / 2 + A[i][j];"), 4, "the dependence from 'x[0]'"},
        {REGION("for (int i = 1; i < n; i++) {\nx[i] = A[i - 1][0];\nfor (int j = 0; j < n; "
                "j++)\nA[i][j] = x[i];\n}"),
         4, "the dependence from 'A[i][j]' to 'A[i - 1][0]' forbids splitting"},
        {REGION(LOOPS "i = 2;"), 4, "it assigns the counter 'i'"},
        {"double s = 0;\n" REGION(LOOPS "s += A[i][j];") "*x = s;\n", 5, "the dependence from 's'"},
        {"double s;\n" REGION(LOOPS "{\ns = B[i][j];\nA[i][j] = s;\n}") "*x = s;\n", 5,
         "the dependence from 's'"},
        {REGION("while (n--)\n" LOOPS "A[i][j] = 0;"), 4,
         "'while (n--)' is not an affine for loop"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_reason(&cases[i], "loop kept around its inner nests",
                      "grep 'translated into' report");
}

static void each_nest_of_a_region_is_reported(void **state)
{
    (void)state;
    write_text("in.c",
               HEAD REGION(VECTOR "x[i] = 0; " VECTOR "p[i] = 1;\n" VECTOR "x[i * i] = 0;\n" VECTOR
                                  "x[i] = 1\n#ifdef MORE\n+ 1\n#endif\n;\n"
                                  "if (n > 2) " VECTOR "x[i] += 2;") "}\n");
    expect("ashlar-translate in.c -o out.c 2>&1 &&" COMPILE " -Wno-unused-parameter -c out.c", 0,
           "in.c:3: region translated in part\n"
           "in.c:4: translated into a tiled loop\n"
           "in.c:4: translated into a tiled loop\n"
           "in.c:5: nest left unchanged: 'i * i' is not affine\n"
           "in.c:7: nest left unchanged: it holds a #ifdef directive\n"
           "in.c:11: translated into a tiled loop\n");
}

/* A register has no address, and the generated code needs the type int64_t. */
static void a_nest_that_would_not_compile_leaves_the_others_alone(void **state)
{
    (void)state;
    write_text("in.c", HEAD
               "register double sum = 0, idle;\nint int64_t = n;\n" REGION(VECTOR "sum = x[i];")
                   REGION(VECTOR "x[i] = int64_t;") REGION(VECTOR "idle = x[i];")
                       REGION(LOOPS "{ double unread = B[i][j]; A[i][j] = sum; }") "}\n");
    expect("ashlar-translate in.c -o out.c 2>&1 | cut -d: -f2,3 &&" COMPILE " -w -c out.c", 0,
           "5: region left unchanged\n8: region left unchanged\n11: region translated\n"
           "12: translated into a tiled loop\n14: region translated\n");
}

/* The file owns names of <stdio.h> and <stdint.h>, and compiles without a warning. */
static void the_generated_code_takes_no_names_and_adds_no_warnings(void **state)
{
    (void)state;
    write_text("in.c",
               "static int FILE = 3, stderr, EOF, x[4], T[2][2][2];\n"
               "#ifndef SIZE_MAX\n#define SIZE_MAX 4\n#endif\n#define NULL 0\n"
               "#pragma GCC diagnostic ignored \"-Wsign-compare\"\n"
               "int main(void)\n{\nunsigned two = 2;\n"
               "#pragma scop\nfor (int i = 0; i < SIZE_MAX; i++) {\nint z = i * FILE;\n"
               "x[i] = (z ? 1 : 2) + (i < two);\n}\n#pragma endscop\n"
               "#pragma omp parallel default(none) shared(T)\n{\n"
               "#pragma scop\nfor (int i = 0; i < 2; i++)\nT[1][1][i] = 0;\n#pragma endscop\n"
               "}\nreturn x[0] + x[3] + T[1][1][1] + stderr + EOF + NULL != SIZE_MAX;\n}\n");
    expect("ashlar-translate in.c -o out.c 2>&1 | grep -c 'region translated$'", 0, "2");
    expect(COMPILE " -fopenmp -fsyntax-only out.c &&" COMPILE LINKED
                   " && ASHLAR_DMA=strict ./a.out",
           0, "");
}

static void a_temporary_that_other_options_read_keeps_its_value(void **state)
{
    (void)state;
    write_text("in.h", "#ifdef READ\n#define RESULT t\n#else\n#define RESULT 3\n#endif\n"
                       "#ifdef CALL\n#define extra() (t - 3)\n#else\n"
                       "static int extra(void) { return 0; }\n#endif\n");
    write_text("in.c", "#include \"in.h\"\nint main(void)\n{\nint x[4], t = 0, n = 4;\n" REGION(
                           VECTOR "{ t = i; x[i] = t; }") "return RESULT + extra() != x[3];\n}\n");
    expect("ashlar-translate in.c -o out.c && export ASHLAR_DMA=strict ASHLAR_VERBOSE=1 &&"
           "for option in -DREAD -DCALL -DNEITHER; do " COMPILE " $option" LINKED
           " && ./a.out || exit; done 2>&1",
           0, "stream");
}

static void lines_keep_their_numbers_and_their_file(void **state)
{
    (void)state;
    write_text("a\"b.c",
               "int printf(const char *, ...);\nint main(void)\n{\nint n = __LINE__, x[9];\n"
               "#pragma scop\n" VECTOR "x[i] = __LINE__; " VECTOR "x[i] += __LINE__;\n"
               "#pragma endscop\n"
               "printf(\"%s %d %d %d\", __FILE__, n, x[1], __LINE__);\n#line 70 \"b.y\"\n"
               "#pragma scop\n" VECTOR "x[i] = __LINE__;\n#pragma endscop\n"
               "printf(\" %s %d %d\", __FILE__, x[1], __LINE__);\n}\n");
    expect("ashlar-translate 'a\"b.c' -o out.c &&" COMPILE " -w" LINKED
           " && ASHLAR_DMA=strict ./a.out",
           0, "a\"b.c 4 12 8 b.y 71 73");
}

static long kilobytes_for(int regions)
{
    FILE *file = fopen("in.c", "w");
    for (int i = 0; i < regions; i++)
        fprintf(file, "void f%d(int n, double *x)\n{\n" REGION(VECTOR "x[i] = 0;") "}\n", i);
    fclose(file);
    int status = 0;
    struct rusage usage;
    wait4(start("exec ashlar-translate in.c -o out.c"), &status, 0, &usage);
    assert_int_equal(status, 0);
    return usage.ru_maxrss;
}

static void memory_grows_in_step_with_the_regions(void **state)
{
    (void)state;
    const long one = kilobytes_for(1), some = kilobytes_for(101), many = kilobytes_for(301);
    assert_true(many - one < 4 * (some - one));
}

static void bad_input_names_its_cause_and_touches_no_output(void **state)
{
    (void)state;
    write_text("in.c", COPY);
    write_text("broken.c", HEAD REGION(LOOPS "A[i][j] = y;") "}\n");
    write_text("open.c", HEAD "#pragma scop\n}\n");
    write_text("closed.c", HEAD "#pragma endscop\n}\n");
    write_text("out.c", "earlier");
    expect("ashlar-translate broken.c -o out.c", 2, "broken.c:6:11: error: use of undeclared");
    expect("ashlar-translate open.c -o out.c", 2, "open.c:3: #pragma scop has no #pragma endscop");
    expect("ashlar-translate closed.c -o out.c", 2, "closed.c:3: #pragma endscop has no");
    expect("ashlar-translate absent.c -o out.c", 2, "absent.c: cannot read");
    expect("ashlar-translate . -o out.c", 2, "cannot read");
    expect("printf 'i\\0n\\0' >wide.c; ashlar-translate wide.c -o out.c", 2, "has a zero byte");
    expect("head -c 40M /dev/zero | tr '\\0' ' ' | ashlar-translate /dev/stdin -o out.c", 2,
           "limit of 32 MiB");
    expect("ashlar-translate in.c -o absent/out.c", 2, "cannot write");
    expect("ashlar-translate in.c", 2, "an output are needed");
    expect("ashlar-translate in.c -o out.c --fast", 2, "--fast is not an option");
    expect("ashlar-translate in.c -o out.c --map 'A=\"local'", 2, "must be cached");
    expect("ashlar-translate in.c -o out.c --map tile=0", 2, "tile is '0'");
    expect("ashlar-translate in.c -o out.c --map Z=cached", 2, "has an array 'Z'");
    assert_string_equal(read_text("out.c"), "earlier");
    expect("ashlar-translate broken.c -o new.c; ls new.c", 2, "new.c");
    assert_int_equal(hidden_file_size(), -1);
}

static void text_outside_regions_is_kept(void **state)
{
    (void)state;
#define BEFORE "/* #pragma scop */\n\tconst char *s = \"#pragma scop\";  \n" HEAD "#pragma scop\n"
#define AFTER "\n#pragma endscop\n}\t// caf\xC3\xA9"
    write_text("in.c", BEFORE LOOPS "A[i][j] = B[j][i];" AFTER);
    expect("ashlar-translate in.c -o out.c 2>&1", 0, "in.c:6: translated into a tiled loop");
    assert_contains(read_text("out.c"), BEFORE);
    assert_string_equal(strstr(read_text("out.c"), AFTER), AFTER);
    expect("ashlar-translate in.c -o in.c && cmp in.c out.c", 0, "");
    expect("ashlar-translate in.c -o in.c 2>&1 && cmp in.c out.c", 0, "left unchanged");
}

static void line_ends_and_a_byte_order_mark_change_nothing_else(void **state)
{
    (void)state;
    write_text("in.c", "#define ZERO \\\n 0\n" HEAD REGION(LOOPS "\tA[i][j] = \\\nZERO;") "}\n");
    expect("dress() { printf '\\357\\273\\277'; sed 's/$/\\r/' $1; } && dress in.c >dressed.c &&"
           "ashlar-translate in.c -o out.c && mv dressed.c in.c && ashlar-translate in.c -o in.c &&"
           "dress out.c | cmp - in.c && cat out.c",
           0, "ASHLAR_MEANS(ZERO, 0)");
    write_text("in.c", COPY);
    expect("name=$(printf 'caf\\351.c') && tr '\\n' '\\r' <in.c >$name &&"
           "ashlar-translate $name -o out.c && " COMPILE
           " -Wno-unused-parameter -c out.c && cat out.c",
           0, "#line 1 \"caf\\351.c\"");
}

static void feature_macros_stay_ahead_of_all_headers(void **state)
{
    (void)state;
    write_text("in.c", "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n#include <stdio.h>\n"
                       "int (*g)(char **, const char *, ...) = asprintf;\n" COPY);
    expect("ashlar-translate in.c -o out.c 2>&1 &&" COMPILE " -Wno-unused-parameter -c out.c", 0,
           "translated");
}

static void an_else_after_a_nest_keeps_its_if(void **state)
{
    (void)state;
    write_text("in.c", "int main(int n, char **words)\n{\ndouble x[4] = {0};\nif (!words)\n" REGION(
                           "for (int i = 0; i < n; i++)\nx[i] = 1;") "else\nreturn 0;\nreturn "
                                                                     "(int)x[0] + 1;\n}\n");
    expect("ashlar-translate in.c -o out.c 2>&1 &&" COMPILE " -w" LINKED
           " && ASHLAR_DMA=strict ./a.out",
           0, "translated");
}

static void a_library_that_declines_leaves_the_work_to_the_loop(void **state)
{
    (void)state;
    write_text("in.c", "int main(void)\n{\ndouble x[4] = {0};\n" REGION(
                           "for (int i = 0; i < 4; i++)\nx[i] += i;") "return x[3] != 3;\n}\n");
    expect("ashlar-translate in.c -o out.c &&" COMPILE LINKED " && ASHLAR_DMA=absent ./a.out 2>&1",
           0, "running the plain loop");
}

/* The temporary would take 72 MB, for arrays of 48 kB. */
static void an_empty_array_or_a_huge_temporary_leaves_the_work_to_the_loop(void **state)
{
    (void)state;
    write_text(
        "in.c",
        "static double x[3000], f[3000];\nint main(int n, char **words)\n{\n"
        "double T[2][2][n - 1];\n" REGION(
            "for (int k = 0; k < n - 1; k++)\nT[1][1][k] = 0;\n"
            "for (int i = 0; i < 3000; i++)\nfor (int j = 0; j < 3000; j++) {\n"
            "double d = x[i] - x[j] + 1;\nif (j < i)\nf[i] += d;\n}") "return f[7] != 7;\n}\n");
    expect("ashlar-translate in.c -o out.c 2>&1", 0, "in.c:8: translated");
    expect(COMPILE " -w -fno-sanitize=vla-bound" LINKED
                   " && ASHLAR_DMA=strict ASHLAR_VERBOSE=1 ./a.out 2>log && ! grep stream log",
           0, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(regions_that_do_not_fit_are_left_unchanged),
        SCRATCH_TEST(a_loop_that_does_not_fit_stays_around_its_inner_nests),
        SCRATCH_TEST(each_nest_of_a_region_is_reported),
        SCRATCH_TEST(a_nest_that_would_not_compile_leaves_the_others_alone),
        SCRATCH_TEST(lines_keep_their_numbers_and_their_file),
        SCRATCH_TEST(memory_grows_in_step_with_the_regions),
        SCRATCH_TEST(the_generated_code_takes_no_names_and_adds_no_warnings),
        SCRATCH_TEST(a_temporary_that_other_options_read_keeps_its_value),
        SCRATCH_TEST(bad_input_names_its_cause_and_touches_no_output),
        SCRATCH_TEST(text_outside_regions_is_kept),
        SCRATCH_TEST(line_ends_and_a_byte_order_mark_change_nothing_else),
        SCRATCH_TEST(feature_macros_stay_ahead_of_all_headers),
        SCRATCH_TEST(an_empty_array_or_a_huge_temporary_leaves_the_work_to_the_loop),
        SCRATCH_TEST(an_else_after_a_nest_keeps_its_if),
        SCRATCH_TEST(a_library_that_declines_leaves_the_work_to_the_loop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
