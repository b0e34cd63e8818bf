#include "tools/ashlar/scaling/csv.h"

#include "tools/ashlar/input/record.h"
#include "tools/common/failure.h"
#include "tools/common/output_file.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ROWS = 10000 };

/* A spreadsheet takes text that starts with one of these for a formula, unless an apostrophe comes
 * first. */
static bool needs_apostrophe(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@'", *text);
}

static void write_text(FILE *file, const char *text)
{
    char cell[MACHINE_TEXT_BYTES + 1];
    snprintf(cell, sizeof cell, "%s%s", needs_apostrophe(text) ? "'" : "", text);
    csv_fwrite(file, cell, strlen(cell));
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

void csv_add_row(struct csv_writer *writer, const struct result *r)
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

struct reader {
    struct source source;
    struct record header, row;
};

static int column(const struct reader *r, const char *name)
{
    for (int i = 0; i < r->header.count; i++)
        if (strcasecmp(r->header.fields[i], name) == 0)
            return i;
    fail(EXIT_BAD_INPUT, "%s: there is no column '%s'; is it from 'ashlar scale'?", r->source.name,
         name);
}

static char *field(const struct reader *r, const char *name)
{
    return r->row.fields[column(r, name)];
}

/* Where fields are separated by semicolons, numbers have decimal commas. */
static double number(const struct reader *r, const char *name)
{
    char *text = field(r, name), *end, *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    const double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value) || value < 0)
        source_fail(&r->source, "%s is '%.40s', which is no number from 0 up", name, text);
    return value;
}

static void read_point(const struct reader *r, struct point *p)
{
    if (r->row.count < r->header.count)
        source_fail(&r->source, "there are %d fields, and the header has %d", r->row.count,
                    r->header.count);
    const char *machine = field(r, "machine");
    snprintf(p->machine, sizeof p->machine, "%s",
             machine + (*machine == '\'' && needs_apostrophe(machine + 1)));
    snprintf(p->mode, sizeof p->mode, "%s", field(r, "mode"));
    snprintf(p->routine, sizeof p->routine, "%s", field(r, "routine"));
    p->cores = number(r, "cores");
    p->gpus = number(r, "gpus");
    p->n = number(r, "n");
    p->gflops = number(r, "gflops");
    p->slowest = number(r, "gflops_min");
    p->fastest = number(r, "gflops_max");
    p->bound = number(r, "gflops_bound");
}

void csv_read(const char *path, struct points *points)
{
    struct reader r = {0};
    source_open(&r.source, path);
    if (!record_read(&r.header, &r.source, NULL))
        source_fail(&r.source, "the file is empty");
    const char *separator = ";,\t";
    while (separator[1] && !record_has(&r.header, *separator))
        separator++;
    record_split(&r.header, *separator);
    column(&r, "gflops");
    if (!points->list)
        points->list = allocate(MOST_ROWS, sizeof *points->list);
    const int before = points->count;
    while (record_read(&r.row, &r.source, NULL)) {
        if (points->count == MOST_ROWS)
            fail(EXIT_BAD_INPUT, "%s: a plot takes at most %d rows", path, MOST_ROWS);
        record_split(&r.row, *separator);
        points->list[points->count].file = before;
        read_point(&r, &points->list[points->count++]);
    }
    if (points->count == before)
        fail(EXIT_BAD_INPUT, "%s: there are no rows", path);
    record_free(&r.header);
    record_free(&r.row);
    source_close(&r.source);
}
