#include "passes.h"

#include <string.h>

/* A's rows or columns, whichever are dense. Sizes count real numbers, `parts` to an element. */
struct lines {
    char *data;
    int64_t count, length, parts, part_bytes, step_bytes;
    bool by_rows;
};

static struct lines lines_of(const struct job *job)
{
    bool by_rows = job->layout == ASHLAR_ROW_MAJOR;
    int64_t parts = job->element >= COMPLEX64 ? 2 : 1;
    int64_t bytes = job->element == FLOAT32 || job->element == COMPLEX64 ? 4 : 8;
    return (struct lines){.data = job->a.data,
                          .count = by_rows ? job->m : job->n,
                          .length = (by_rows ? job->n : job->m) * parts,
                          .parts = parts,
                          .part_bytes = bytes,
                          .step_bytes = job->a.ld * parts * bytes,
                          .by_rows = by_rows};
}

struct span {
    int64_t begin, end;
};

/* The part of line j that is in the triangle, or with no letter all of it. */
static struct span span_of(const struct lines *lines, char triangle, int64_t j)
{
    if (!triangle)
        return (struct span){0, lines->length};
    bool starts_at_diagonal = (triangle == 'U') == lines->by_rows;
    int64_t edge = (j + !starts_at_diagonal) * lines->parts;
    edge = edge < lines->length ? edge : lines->length;
    return starts_at_diagonal ? (struct span){edge, lines->length} : (struct span){0, edge};
}

static inline double part(const char *line, int64_t i, int64_t bytes)
{
    return bytes == 4 ? ((const float *)line)[i] : ((const double *)line)[i];
}

/* 1 added to the largest exponent carries into the sign's bit. Nothing here raises a flag. */
static inline bool is_finite(const char *line, int64_t length, int64_t bytes)
{
    uint64_t wide = 0;
    uint32_t narrow = 0;
    for (int64_t i = 0; i < length; i++) {
        uint64_t x;
        uint32_t y;
        if (bytes == 8)
            wide |= (*(uint64_t *)memcpy(&x, line + 8 * i, 8) & 0x7ffULL << 52) + (1ULL << 52);
        else
            narrow |= (*(uint32_t *)memcpy(&y, line + 4 * i, 4) & 0xffU << 23) + (1U << 23);
    }
    return !(wide >> 63 | narrow >> 31);
}

ashlar_status scan(const struct job *job)
{
    struct lines lines = lines_of(job);
    if (lines.step_bytes == lines.length * lines.part_bytes) {
        lines.length *= lines.count;
        lines.count = 1;
    }
    for (int64_t j = 0; j < lines.count && !*job->pivot; j++) {
        const char *line = lines.data + j * lines.step_bytes;
        *job->pivot = lines.part_bytes == 8 ? !is_finite(line, lines.length, 8)
                                            : !is_finite(line, lines.length, 4);
    }
    return ASHLAR_SUCCESS;
}

/* Adds each size to `across`, and returns their sum. */
static inline double add_sizes(const char *line, struct span span, int64_t bytes, double *across)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = span.begin; i < span.end; i++) {
        double size = fabs(part(line, i, bytes));
        across[i] += size;
        sum += size;
    }
    return sum;
}

/* A Hermitian matrix's column j is the triangle's row j and column j, which share one element. */
ashlar_status norm(const struct job *job)
{
    struct lines lines = lines_of(job);
    char triangle = job->letters[0];
    double *across = job->room, *along = across + lines.length, largest = 0;
    memset(across, 0, lines.length * sizeof *across);
    for (int64_t j = 0; j < lines.count; j++) {
        const char *line = lines.data + j * lines.step_bytes;
        struct span span = span_of(&lines, triangle, j);
        along[j] = lines.part_bytes == 8 ? add_sizes(line, span, 8, across)
                                         : add_sizes(line, span, 4, across);
        for (int64_t i = j * lines.parts; triangle && i < (j + 1) * lines.parts; i++)
            along[j] -= fabs(part(line, i, lines.part_bytes));
    }
    for (int64_t j = 0; j < lines.count; j++) {
        double sum = triangle || !lines.by_rows ? along[j] : 0;
        if (triangle || lines.by_rows)
            sum += lines.parts == 1 ? across[j] : across[2 * j] + across[2 * j + 1];
        largest = sum > largest || isnan(sum) ? sum : largest;
    }
    *job->figure = largest;
    return ASHLAR_SUCCESS;
}

ashlar_status trim(const struct job *job)
{
    struct lines lines = lines_of(job);
    for (int64_t j = 0; j < lines.count; j++) {
        char *line = lines.data + j * lines.step_bytes;
        struct span span = span_of(&lines, job->letters[0], j);
        memset(line, 0, span.begin * lines.part_bytes);
        memset(line + span.end * lines.part_bytes, 0, (lines.length - span.end) * lines.part_bytes);
    }
    return ASHLAR_SUCCESS;
}

/* So many lines are read together, so that their mirror images are read in whole cache lines. */
enum { STRIP = 16 };

static int64_t strip_end(const struct lines *lines, int64_t begin)
{
    return begin + STRIP < lines->count ? begin + STRIP : lines->count;
}

static char *element_at(const struct lines *lines, int64_t j, int64_t i)
{
    return lines->data + j * lines->step_bytes + i * lines->parts * lines->part_bytes;
}

/* Which of the three hold for line j's element i and its mirror image, where j <= i. */
static inline int structure_at(const struct lines *lines, int64_t j, int64_t i)
{
    const char *past = element_at(lines, j, i), *before = element_at(lines, i, j);
    int found = ~0;
    for (int64_t p = 0; p < lines->parts; p++) {
        double x = part(past, p, lines->part_bytes), y = part(before, p, lines->part_bytes);
        double above = lines->by_rows ? x : y, below = lines->by_rows ? y : x;
        found &= (i == j || above == 0 ? IS_LOWER : 0) | (i == j || below == 0 ? IS_UPPER : 0) |
                 (x == (p ? -y : y) ? IS_HERMITIAN : 0);
    }
    return found;
}

ashlar_status classify(const struct job *job)
{
    const struct lines lines = lines_of(job);
    int found = IS_LOWER | IS_UPPER | IS_HERMITIAN;
    for (int64_t begin = 0; begin < lines.count; begin += STRIP)
        for (int64_t i = begin; found && i < lines.count; i++)
            for (int64_t j = begin; j < strip_end(&lines, begin) && j <= i; j++)
                found &= structure_at(&lines, j, i);
    *job->pivot = found;
    return ASHLAR_SUCCESS;
}

static inline void set_part(char *element, int64_t p, int64_t bytes, double x)
{
    if (bytes == 4)
        ((float *)element)[p] = (float)x;
    else
        ((double *)element)[p] = x;
}

ashlar_status mirror(const struct job *job)
{
    const struct lines lines = lines_of(job);
    bool is_past = (job->letters[0] == 'U') == lines.by_rows, conjugates = job->letters[1] == 'C';
    int64_t bytes = lines.part_bytes;
    for (int64_t begin = 0; begin < lines.count; begin += STRIP)
        for (int64_t i = begin; i < lines.count; i++)
            for (int64_t j = begin; j < strip_end(&lines, begin) && j <= i; j++) {
                char *from = element_at(&lines, is_past ? j : i, is_past ? i : j);
                char *to = element_at(&lines, is_past ? i : j, is_past ? j : i);
                set_part(to, 0, bytes, part(from, 0, bytes));
                if (lines.parts == 2) {
                    double y = part(from, 1, bytes);
                    set_part(to, 1, bytes, !conjugates ? y : i == j ? 0 : -y);
                }
            }
    return ASHLAR_SUCCESS;
}
