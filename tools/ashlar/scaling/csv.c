#include "tools/ashlar/scaling/csv.h"

#include "tools/common/failure.h"
#include "tools/common/input_file.h"
#include "tools/common/output_file.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ROWS = 10000, MOST_FIELDS = 256 };

/* A spreadsheet takes text that starts with one of these for a formula, unless an apostrophe comes
 * first. */
static bool needs_apostrophe(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@'", *text);
}

static void write_text(FILE *file, const char *text)
{
    fputs(needs_apostrophe(text) ? "\"'" : "\"", file);
    for (; *text; text++)
        fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
    fputc('"', file);
}

static void start_file(struct csv_writer *writer)
{
    check_writing(writer->path, (writer->file = fopen(writer->path, "we")) != NULL);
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
    check_writing(writer->path, fflush(writer->file) == 0);
}

void csv_close(struct csv_writer *writer)
{
    check_writing(writer->path, fclose(writer->file) == 0);
}

struct line {
    const char *path;
    int number, count;
    char *fields[MOST_FIELDS];
};

/* The text that is yet to be read. */
struct rest {
    char *text, separator;
    int number;
};

/* A line ends with LF, CRLF or CR. */
static bool ends_line(const char *c)
{
    return *c == '\n' || (*c == '\r' && c[1] != '\n');
}

/* Passes over lines that hold no value. False at the end of the text. */
static bool find_line(struct rest *rest)
{
    char *c = rest->text;
    for (; *c && strchr(" \t,;\r\n", *c); c++) {
        rest->number += ends_line(c);
        rest->text = ends_line(c) ? c + 1 : rest->text;
    }
    return *c;
}

/* Cuts the next line into its fields, in place and without their quotes. */
static void split(struct rest *rest, struct line *line)
{
    char *from = rest->text, *to = line->fields[0] = rest->text;
    bool quoted = false;
    line->number = rest->number;
    for (line->count = 1; *from && (quoted || !ends_line(from)); from++) {
        rest->number += ends_line(from);
        if (*from == '"' && !(quoted && from[1] == '"')) {
            quoted = !quoted;
        } else if (*from == rest->separator && !quoted) {
            *to++ = '\0';
            if (line->count < MOST_FIELDS)
                line->fields[line->count++] = to;
        } else if (*from != '\r') {
            from += *from == '"';
            *to++ = *from;
        }
    }
    if (quoted)
        fail(EXIT_BAD_INPUT, "%s:%d: a quote is never closed", line->path, line->number);
    rest->text = from + (*from != '\0');
    rest->number++;
    *to = '\0';
}

static char *trimmed(char *text)
{
    text += strspn(text, " ");
    for (char *end = text + strlen(text); end > text && end[-1] == ' '; end--)
        end[-1] = '\0';
    return text;
}

static char *field(const struct line *header, const struct line *row, const char *name)
{
    for (int i = 0; i < header->count; i++)
        if (strcasecmp(trimmed(header->fields[i]), name) == 0)
            return trimmed(row->fields[i]);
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
    if (end == text || *end || !isfinite(value) || value < 0)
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
    snprintf(p->machine, sizeof p->machine, "%s",
             machine + (*machine == '\'' && needs_apostrophe(machine + 1)));
    snprintf(p->mode, sizeof p->mode, "%s", field(header, row, "mode"));
    snprintf(p->routine, sizeof p->routine, "%s", field(header, row, "routine"));
    p->cores = number(header, row, "cores");
    p->gpus = number(header, row, "gpus");
    p->n = number(header, row, "n");
    p->gflops = number(header, row, "gflops");
    p->slowest = number(header, row, "gflops_min");
    p->fastest = number(header, row, "gflops_max");
    p->bound = number(header, row, "gflops_bound");
}

void csv_read(const char *path, struct points *points)
{
    char *text = input_text(path);
    struct rest rest = {text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0), .number = 1};
    struct line header = {.path = path}, row = header;
    find_line(&rest);
    rest.separator = memchr(rest.text, ';', strcspn(rest.text, "\r\n")) ? ';' : ',';
    split(&rest, &header);
    field(&header, &header, "gflops");
    if (!points->list)
        points->list = allocate(MOST_ROWS, sizeof *points->list);
    const int before = points->count;
    while (find_line(&rest)) {
        if (points->count == MOST_ROWS)
            fail(EXIT_BAD_INPUT, "%s: a plot takes at most %d rows", path, MOST_ROWS);
        split(&rest, &row);
        points->list[points->count].file = before;
        read_point(&header, &row, &points->list[points->count++]);
    }
    free(text);
    if (points->count == before)
        fail(EXIT_BAD_INPUT, "%s: there are no rows", path);
}
