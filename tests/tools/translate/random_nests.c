#include "random_nests.h"

#include "harness.h"

#include <stdbool.h>
#include <stdio.h>

static FILE *out;
static uint64_t state;
static const char counters[] = "ijk";

static int below(int limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (uint64_t)limit);
}

static void open_cases(const char *path, unsigned seed)
{
    state = seed;
    out = fopen(path, "w");
    assert_non_null(out);
    fputs("#include \"cases.h\"\n"
          "#ifdef OTHER\n"
          "typedef unsigned char word;\nenum { FIVE = 7 };\n"
          "#define SIX 6.5\n#define MIX(x, y) ((x) ^ (y))\n"
          "#else\n"
          "typedef unsigned word;\nenum { FIVE = 5 };\n"
          "#define SIX 6\n#define MIX(x, y) ((x) + (y))\n"
          "#endif\n",
          out);
}

static void close_cases(int count, const char *(*data)(int number))
{
    fputs("const struct test_case CASES[] = {\n", out);
    for (int i = 0; i < count; i++)
        fprintf(out, "{\"nest%d\", nest%d, %s},\n", i, i, data(i));
    fputs("{0}};\n", out);
    assert_int_equal(fclose(out), 0);
}

/* What goes around and between two subscripts. The first form is for MATRICES. BOXES, the
 * next after these, have three. */
enum { BOXES = 3 };
static const char *const forms[][3] = {
    {"[", "][", "]"}, {"[(", ") * ld + ", "]"}, {"[(", ") * SIDE + ", "]"}};

static void open_nest(int number, int form, const char *type, const char *declarations)
{
    fprintf(out, "static void nest%d(PARAMETERS)\n{\n%s(%s);\n", number,
            form == BOXES ? "BOXES"
            : form        ? "VECTORS"
                          : "MATRICES",
            type);
    fprintf(out, "const %s s = (%s)m / 2;\n(void)s;\n%s#pragma scop\n", type, type, declarations);
}

/* Counters stay within -2 and 17, and so subscripts within the arrays. */
static void write_subscript(int depth, int usual)
{
    const char counter = counters[below(3) ? usual % depth : below(depth)];
    const int kind = below(12), offset = below(3) ? 40 : 38 + below(5);
    if (kind == 0)
        fprintf(out, "%d - %c", offset, counter);
    else if (kind == 1)
        fprintf(out, "%d + 2 * %c", offset, counter);
    else if (kind == 2)
        fprintf(out, "%d + %c + %c", offset, counter, counters[below(depth)]);
    else if (kind == 3)
        fprintf(out, "%d", offset);
    else
        fprintf(out, "%d + %c", offset, counter);
}

static void write_element(char array, int form, int depth)
{
    if (form == BOXES) {
        fputc(array, out);
        for (int d = 0; d < 3; d++) {
            const int offset = 3 + below(3);
            fprintf(out, "[%d + %c]", offset, counters[below(6) ? d % depth : below(depth)]);
        }
        return;
    }
    fprintf(out, "%c%s", array, forms[form][0]);
    write_subscript(depth, 0);
    fputs(forms[form][1], out);
    write_subscript(depth, 1);
    fputs(forms[form][2], out);
}

/* Unsigned arithmetic that does not commute shows any change of order. A condition on data holds
 * often, seldom or never. -DOTHER changes the last four factors. */
static void write_store(int form, int depth)
{
    static const char *const assignments[] = {" = ", " += ", " ^= "};
    static const char *const factors[] = {"s", "(word)(99 * n)", "FIVE", "(n / SIX > 1.9)",
                                          "MIX(n, m)"};
    static const char *const conditions[] = {" % 2", " % 64 == 0", " == 7"};
    if (below(4) == 0) {
        fputs("if (", out);
        write_element("AC"[below(2)], form, depth);
        fprintf(out, "%s)\n", conditions[below(3)]);
    }
    write_element(below(4) ? 'C' : 'B', form, depth);
    fprintf(out, "%s3 * ", assignments[below(3)]);
    write_element("AABC"[below(4)], form, depth);
    fputs(" + (", out);
    write_element("AABC"[below(4)], form, depth);
    const char *factor = factors[below(3) ? 0 : below(5)];
    fprintf(out, " >> 1) + s * %s * %c;\n", factor, counters[below(depth)]);
}

static void write_assignment(int form, int depth)
{
    static const char *const comparisons[] = {"<", "<", ">=", "==", "!="};
    if (below(8) == 0) {
        fprintf(out, "if (%c + 1 %s i + n - m) {\n", counters[depth - 1], comparisons[below(5)]);
        write_assignment(form, depth);
        if (below(3) == 0) {
            fputs("} else {\n", out);
            write_assignment(form, depth);
        }
        fputs("}\n", out);
        return;
    }
    write_store(form, depth);
}

static void write_loop_head(int depth)
{
    static const char *const begins[] = {"0", "0", "1", "-2", "i", "i + 1"};
    static const char *const lasts[] = {"n - 1", "m - 1", "n", "6", "i", "n - i + 2"};
    const char c = counters[depth];
    const char *begin = begins[below(depth ? 6 : 4)];
    const char *last = lasts[below(depth && *begin != 'i' ? 6 : 4)];
    const int step = below(6) ? 1 : 2 + below(2);
    const char *type = state >> 62 ? "" : "int ";
    if (below(5) == 0)
        fprintf(out, "for (%s%c = %s; %c >= %s; %c -= %d) {\n", type, c, last, c, begin, c, step);
    else if (below(2))
        fprintf(out, "for (%s%c = %s; %c <= %s; %c += %d) {\n", type, c, begin, c, last, c, step);
    else
        fprintf(out, "for (%s%c = %s; %c < %s + 1; %c++) {\n", type, c, begin, c, last, c);
}

/* A temporary `s` hides the scalar that every assignment reads. */
static void write_loop(int form, int depth, int deepest)
{
    write_loop_head(depth);
    const bool temporary = below(6) == 0;
    if (temporary) {
        fputs("unsigned s = ", out);
        write_element("AAC"[below(3)], form, depth + 1);
        fputs(";\n", out);
    }
    if (below(6) == 0)
        write_assignment(form, depth + 1);
    if (depth + 1 < deepest)
        write_loop(form, depth + 1, deepest);
    else
        write_assignment(form, depth + 1);
    if (temporary)
        fputs("s = 5 * s + 1;\n", out);
    if (temporary || below(8) == 0)
        write_assignment(form, depth + 1);
    fputs("}\n", out);
}

static const char *unsigned_data(int number)
{
    (void)number;
    return "UNSIGNED";
}

void write_affine_nests(const char *path, unsigned seed, int count)
{
    open_cases(path, seed);
    for (int i = 0; i < count; i++) {
        const int form = below(BOXES + 1);
        open_nest(i, form, "unsigned", "int i = 77, j = 78, k = 79;\n");
        write_loop(form, 0, below(6) ? 2 + (below(3) == 0) : 1);
        fputs("#pragma endscop\n((int *)a)[SIDE * SIDE - 1] = i + 100 * j + 10000 * k;\n}\n", out);
    }
    close_cases(count, unsigned_data);
}

/* a, b and c stand for the three elements. */
static const struct {
    const char *type, *data, *statement;
} updates[RANDOM_PRODUCTS] = {{"double", "WHOLE_DOUBLES", "c += a * b"},
                              {"double", "WHOLE_DOUBLES", "c = b * s * a + c"},
                              {"double", "DOUBLES", "c = 0.7 * c + a * b - a / (s + 3)"},
                              {"double", "ODD_DOUBLES", "if (a + b < c) c = a + b"},
                              {"double", "DOUBLES", "c = a >= c ? b - c : -a"},
                              {"double", "DOUBLES", "c = a - b"},
                              {"float", "FLOATS", "c = 0.3 * c + a * b"},
                              {"unsigned", "UNSIGNED", "c = 3 * c + (a ^ ~b)"},
                              {"unsigned", "UNSIGNED", "c = b % 4 ? c + a / (b % 4) : c * n"},
                              {"unsigned", "UNSIGNED", "c = c % 2 || (a % 8 == 0 && b % 4 == 0)"},
                              {"double", "DOUBLES", "if (a + b + 2 < c) c = a + b"},
                              {"unsigned", "UNSIGNED", "c += a / b + b % a"},
                              {"unsigned", "UNSIGNED", "if (a == 7) c += b"}};

static void write_update(const char *statement, int form)
{
    const int flips[] = {below(2), below(2), below(2)}, offsets[] = {below(3), below(3), below(3)};
    static const char loops[][3] = {"ik", "kj", "ij"};
    for (const char *c = statement; *c; c++) {
        const int x = *c - 'a';
        if (x < 0 || x > 2)
            fputc(*c, out);
        else
            fprintf(out, "%c%s%c + %d%s%c%s", 'A' + x, forms[form][0], loops[x][flips[x]],
                    offsets[x], forms[form][1], loops[x][!flips[x]], forms[form][2]);
    }
    fputs(";\n", out);
}

static const char *product_data(int number)
{
    return updates[number].data;
}

void write_products(const char *path, unsigned seed)
{
    static const char orders[][4] = {"ijk", "ikj", "jik", "jki", "kij", "kji"};
    static const char *const ends[] = {"4 * n", "5 * m", "n + m", "53"};
    open_cases(path, seed);
    for (int i = 0; i < RANDOM_PRODUCTS; i++) {
        const int form = below(3);
        open_nest(i, form, updates[i].type, "");
        for (const char *c = orders[(seed + (unsigned)i) % 6]; *c; c++) {
            const int begin = below(3);
            fprintf(out, "for (int %c = %d; %c < %s; %c++)\n", *c, begin, *c, ends[below(4)], *c);
        }
        write_update(updates[i].statement, form);
        fputs("#pragma endscop\n}\n", out);
    }
    close_cases(RANDOM_PRODUCTS, product_data);
}

static const char *scaled_data(int number)
{
    return number % 2 ? "FLOATS" : "DOUBLES";
}

/* A power of 2 that is often near the ends of the range. */
static void write_scale(int range)
{
    const int kind = below(24), exponent = below(2 * range) - range;
    if (kind < 2)
        fputs(kind ? "0, " : "__builtin_inf(), ", out);
    else
        fprintf(out, "0x1p%d, ", kind < 12 ? exponent / 16 : exponent);
}

/* Each row of scales, for s, A, B and C, makes one row of C. Its sums are exact in any order,
 * unless something overflows or underflows. In the first, only the order of the sum matters. */
void write_scaled_products(const char *path, unsigned seed)
{
    static const char *const terms[SCALED_PRODUCTS / 2] = {
        "A[i][k] * B[k][j]", "s * A[i][k] * B[k][j]", "A[i][k] * (B[k][j] * s)",
        "A[i][k] * B[k][j] * s"};
    open_cases(path, seed);
    for (int i = 0; i < SCALED_PRODUCTS; i++) {
        const char *type = i % 2 ? "float" : "double";
        const int range = i % 2 ? 128 : 1024;
        fprintf(out, "static void nest%d(PARAMETERS)\n{\nMATRICES(%s);\n", i, type);
        fprintf(out, "static const %s scales[SIDE][4] = {{1, 0x1p%d, 0x1p%d, -0x1.cp%d},\n", type,
                range / 2 - 2, range / 2 - 2, range - 1);
        for (int row = 1; row < 100; row++) {
            fputs("{", out);
            for (int factor = 0; factor < 3; factor++)
                write_scale(range);
            fputs("0},\n", out);
        }
        fprintf(out,
                "};\nfor (int row = 0; row < 100 && n == 13; row++) {\n"
                "const %s s = scales[row][0];\n(void)s;\n"
                "for (int k = 0; k < 5; k++) {\n"
                "A[row][k] = (k + 1) * scales[row][1];\nC[row][k] = scales[row][3];\n"
                "for (int j = 0; j < 5; j++)\nB[k][j] = (j + k) %% 3 * scales[row][2];\n}\n"
                "#pragma scop\nfor (int i = row; i <= row; i++)\nfor (int j = 0; j < 5; j++)\n"
                "for (int k = 0; k < 5; k++)\nC[i][j] += %s;\n#pragma endscop\n}\n}\n",
                type, terms[i / 2]);
    }
    close_cases(SCALED_PRODUCTS, scaled_data);
}
