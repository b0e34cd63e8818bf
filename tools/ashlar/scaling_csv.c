#include "scaling_csv.h"

#include "failure.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ROWS = 10000, MOST_FIELDS = 256, LINE_BYTES = 16384 };

/* A spreadsheet takes text that starts with one of these for a formula, unless an apostrophe comes
 * first. */
#define FORMULA_STARTS "=+-@'"

static void write_text(FILE *file, const char *text)
{
    fputs(*text && strchr(FORMULA_STARTS, text[strspn(text, " ")]) ? "\"'" : "\"", file);
    for (; *text; text++)
        fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
    fputc('"', file);
}

static void check(const struct csv_writer *writer, bool succeeded)
{
    if (!succeeded)
        fail(EXIT_BAD_INPUT, "%s: cannot write: %s", writer->path, strerror(errno));
}

static void start_file(struct csv_writer *writer)
{
    check(writer, (writer->file = fopen(writer->path, "we")) != NULL);
    fputs("machine,mode,routine,cores,gpus,n,tile,host_width,repeats,seconds,gflops,gflops_min,"
          "gflops_max,gflops_bound,bound_share,efficiency,imbalance,residual",
          writer->file);
    for (int g = 0; g < writer->gpus; g++)
        fprintf(writer->file, ",gpu%d_kernels,gpu%d_copies,gpu%d_idle", g, g, g);
    fputc('\n', writer->file);
}

void csv_write(struct csv_writer *writer, const struct result *r)
{
    if (!writer->file)
        start_file(writer);
    write_text(writer->file, writer->machine);
    fprintf(writer->file,
            ",%s,%s,%d,%d,%" PRId64 ",%" PRId64 ",%" PRId64
            ",%d,%.6g,%.6g,%.6g,%.6g,%.6g,%.4f,%.4f,%.4f,%.3g",
            writer->mode, routine_name(r->routine.kind, r->routine.precision), r->cores, r->gpus,
            r->n, r->tile, r->host_width, writer->repeats, r->seconds, r->gflops, r->slowest,
            r->fastest, r->bound, r->gflops / r->bound, r->efficiency, r->imbalance, r->residual);
    for (int g = 0; g < writer->gpus; g++) {
        if (g < r->gpus)
            fprintf(writer->file, ",%.4f,%.4f,%.4f", r->split[g].kernels, r->split[g].copies,
                    r->split[g].idle);
        else
            fputs(",,,", writer->file);
    }
    fputc('\n', writer->file);
    check(writer, fflush(writer->file) == 0);
}

void csv_close(struct csv_writer *writer)
{
    check(writer, fclose(writer->file) == 0);
}

struct line {
    const char *path;
    int number, count;
    char text[LINE_BYTES], *fields[MOST_FIELDS];
};

/* Cuts the text into its fields, in place and without their quotes. */
static void split(struct line *line, char separator)
{
    const char *from = line->text + (strncmp(line->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    char *to = line->text;
    bool quoted = false;
    line->fields[0] = to;
    for (line->count = 1; *from && line->count < MOST_FIELDS; from++) {
        if (*from == '"' && !(quoted && from[1] == '"')) {
            quoted = !quoted;
        } else if (*from == separator && !quoted) {
            *to++ = '\0';
            line->fields[line->count++] = to;
        } else {
            from += *from == '"';
            *to++ = *from;
        }
    }
    *to = '\0';
}

/* Passes over lines that hold no value. */
static bool next_line(FILE *file, struct line *line)
{
    do {
        if (!fgets(line->text, LINE_BYTES, file))
            return false;
        line->number++;
        if (strlen(line->text) == LINE_BYTES - 1)
            fail(EXIT_BAD_INPUT, "%s:%d: the line is too long", line->path, line->number);
        line->text[strcspn(line->text, "\r\n")] = '\0';
    } while (!line->text[strspn(line->text, " \t,;")]);
    return true;
}

static char *field(const struct line *header, const struct line *row, const char *name)
{
    for (int i = 0; i < header->count; i++)
        if (strcmp(header->fields[i], name) == 0)
            return row->fields[i];
    fail(EXIT_BAD_INPUT, "%s: there is no column '%s'; is it from 'ashlar scale'?", row->path,
         name);
}

/* Where fields are separated by semicolons, numbers have decimal commas. */
static double number(const struct line *header, const struct line *row, const char *name)
{
    char *text = field(header, row, name), *end, *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    const double value = strtod(text, &end);
    if (end == text || end[strspn(end, " ")] || !isfinite(value) || value < 0)
        fail(EXIT_BAD_INPUT, "%s:%d: %s is '%.40s', which is no number from 0 up", row->path,
             row->number, name, text);
    return value;
}

static void read_point(const struct line *header, const struct line *row, struct point *p)
{
    if (row->count < header->count)
        fail(EXIT_BAD_INPUT, "%s:%d: there are %d fields, and the header has %d", row->path,
             row->number, row->count, header->count);
    const char *machine = field(header, row, "machine");
    snprintf(p->machine, sizeof p->machine, "%s", machine + (*machine == '\''));
    snprintf(p->mode, sizeof p->mode, "%s", field(header, row, "mode"));
    snprintf(p->routine, sizeof p->routine, "%s", field(header, row, "routine"));
    p->cores = number(header, row, "cores");
    p->gpus = number(header, row, "gpus");
    p->n = number(header, row, "n");
    p->gflops = number(header, row, "gflops");
    p->slowest = number(header, row, "gflops_min");
    p->fastest = number(header, row, "gflops_max");
    p->bound = number(header, row, "gflops_bound");
    p->path = row->path;
}

void csv_read(const char *path, struct points *points)
{
    static struct line header, row;
    FILE *file = fopen(path, "re");
    header = (struct line){.path = path};
    if (!file || (!next_line(file, &header) && ferror(file)))
        fail(EXIT_BAD_INPUT, "%s: cannot read: %s", path, strerror(errno));
    const char separator = strchr(header.text, ';') ? ';' : ',';
    split(&header, separator);
    field(&header, &header, "gflops");
    if (!points->list)
        points->list = allocate(MOST_ROWS, sizeof *points->list);
    const int before = points->count;
    for (row = (struct line){.path = path, .number = header.number}; next_line(file, &row);) {
        if (points->count == MOST_ROWS)
            fail(EXIT_BAD_INPUT, "%s: a plot takes at most %d rows", path, MOST_ROWS);
        split(&row, separator);
        read_point(&header, &row, &points->list[points->count++]);
    }
    fclose(file);
    if (points->count == before)
        fail(EXIT_BAD_INPUT, "%s: there are no rows", path);
}
