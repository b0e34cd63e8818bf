#include "tools/ashlar/scaling/plot.h"

#include "tools/common/failure.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PANEL_WIDTH = 760, PANEL_HEIGHT = 440, MOST_ROUTINES = FACTORIZATIONS * PRECISIONS };

/* Every byte is an octal escape, since gnuplot has a meaning for quotes, backquotes and more. None
 * may be left plain: after \0 it takes three more digits. */
static void write_quoted(FILE *script, const char *text)
{
    fputc('"', script);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(script, "\\%o", iscntrl(*c) ? ' ' : *c);
    fputc('"', script);
}

static bool is_strong(const struct point *p)
{
    return strcmp(p->mode, "strong") == 0;
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

/* 0 for points of one curve, given one routine. */
static int compare_curves(const struct point *a, const struct point *b)
{
    int order = compare_numbers(a->file, b->file);
    order = order ? order : strcmp(a->machine, b->machine);
    order = order ? order : strcmp(a->mode, b->mode);
    return order || !is_strong(a) ? order : compare_numbers(a->n, b->n);
}

static int compare_points(const void *first, const void *second)
{
    const struct point *a = *(const struct point *const *)first;
    const struct point *b = *(const struct point *const *)second;
    int order = compare_curves(a, b);
    order = order ? order : compare_numbers(a->cores, b->cores);
    order = order ? order : compare_numbers(a->gpus, b->gpus);
    return order ? order : (a > b) - (a < b);
}

/* The points of one routine that one panel shows, curve by curve. */
struct panel {
    bool over_gpus;
    int count;
    struct shown {
        const struct point *point;
        int curve; /* from 1; the same in both of a routine's panels */
    } * list;
};

/* A curve over GPUs starts from the host alone, on as many cores. */
static void choose_points(const struct point **sorted, int count, struct panel *panel)
{
    panel->count = 0;
    for (int i = 0, last = 0, curve = 0; i < count; i++) {
        const struct point *p = sorted[i];
        curve += i == 0 || compare_curves(sorted[i - 1], p) != 0;
        while (last + 1 < count && (last < i || (compare_curves(p, sorted[last + 1]) == 0 &&
                                                 sorted[last + 1]->cores == p->cores)))
            last++;
        if (panel->over_gpus ? sorted[last]->gpus > 0 : p->gpus == 0)
            panel->list[panel->count++] = (struct shown){p, curve};
    }
}

static double abscissa(const struct panel *panel, int i)
{
    return panel->over_gpus ? panel->list[i].point->gpus : panel->list[i].point->cores;
}

static int curve_end(const struct panel *panel, int first)
{
    int end = first;
    while (end < panel->count && panel->list[end].curve == panel->list[first].curve)
        end++;
    return end;
}

/* A long name is cut between two characters. */
static void write_title(FILE *script, const struct point *p)
{
    char title[160];
    int length = (int)strnlen(p->machine, 90);
    while (length > 0 && (p->machine[length] & 0xc0) == 0x80)
        length--;
    snprintf(title, sizeof title, is_strong(p) ? "%.*s: %s, n = %.0f" : "%.*s: %s", length,
             p->machine, p->mode, p->n);
    write_quoted(script, title);
}

/* A curve's data follow the command twice: for its rates, and for their bound. */
static void write_curves(FILE *script, const struct panel *panel)
{
    fputs("plot NaN with lines lc 'gray40' dt 2 title 'kernel bound'", script);
    for (int i = 0; i < panel->count; i = curve_end(panel, i)) {
        const int colour = panel->list[i].curve;
        fprintf(script, ", '-' using 1:2:3:4 with yerrorlines lc %d lw 2 pt 7 title ", colour);
        write_title(script, panel->list[i].point);
        fprintf(script, ", '-' using 1:5 with lines lc %d dt 2 notitle", colour);
    }
    fputc('\n', script);
    for (int first = 0, end = 0; first < panel->count; first = end) {
        end = curve_end(panel, first);
        for (int copy = 0; copy < 2; copy++) {
            for (int i = first; i < end; i++) {
                const struct point *p = panel->list[i].point;
                fprintf(script, "%g %g %g %g %g\n", abscissa(panel, i), p->gflops, p->slowest,
                        p->fastest, p->bound);
            }
            fputs("e\n", script);
        }
    }
}

static void write_panel(FILE *script, const struct panel *panel)
{
    if (panel->count == 0) {
        fputs("set multiplot next\n", script);
        return;
    }
    double most = 1;
    for (int i = 0; i < panel->count; i++)
        most = fmax(most, abscissa(panel, i));
    fprintf(script, "set xlabel '%s'; set xrange [%g:%g]; set xtics %g; set title ",
            panel->over_gpus ? "GPUs" : "cores", -0.05 * most * panel->over_gpus, 1.05 * most,
            exp2(ceil(log2(ceil(most / 12)))));
    write_quoted(script, panel->list[0].point->routine);
    fputc('\n', script);
    write_curves(script, panel);
}

/* A row of panels for each routine, in the order of the files. */
struct layout {
    int rows;
    const char *routines[MOST_ROUTINES];
    bool cores, gpus; /* whether it has that column */
};

static struct layout lay_out(const struct points *points)
{
    struct layout layout = {0};
    for (const struct point *p = points->list; p < points->list + points->count; p++) {
        int row = 0;
        while (row < layout.rows && strcmp(layout.routines[row], p->routine) != 0)
            row++;
        if (row == MOST_ROUTINES)
            fail(EXIT_BAD_INPUT, "the files name over %d routines", MOST_ROUTINES);
        layout.routines[row] = p->routine;
        layout.rows += row == layout.rows;
        layout.cores |= p->gpus == 0;
        layout.gpus |= p->gpus > 0;
    }
    return layout;
}

static void write_script(FILE *script, const struct points *points)
{
    const struct layout layout = lay_out(points);
    const int cols = layout.cores + layout.gpus;
    fprintf(script,
            "set encoding utf8; set terminal pngcairo size %d,%d noenhanced font ',11'\n"
            "set multiplot layout %d,%d; set grid; set ylabel 'GFLOP/s'; set yrange [0:*]\n"
            "set key below left Left reverse vertical font ',9'\n",
            cols * PANEL_WIDTH, layout.rows * PANEL_HEIGHT, layout.rows, cols);
    const struct point **sorted = allocate(points->count, sizeof(struct point *));
    struct panel panel = {.list = allocate(points->count, sizeof *panel.list)};
    for (int row = 0; row < layout.rows; row++) {
        int count = 0;
        for (const struct point *p = points->list; p < points->list + points->count; p++)
            if (strcmp(p->routine, layout.routines[row]) == 0)
                sorted[count++] = p;
        qsort(sorted, count, sizeof(struct point *), compare_points);
        for (int col = 0; col < cols; col++) {
            panel.over_gpus = col > 0 || !layout.cores;
            choose_points(sorted, count, &panel);
            write_panel(script, &panel);
        }
    }
    fputs("unset multiplot\n", script);
    free(sorted), free(panel.list);
}

void plot_scaling(const struct points *points, struct output_file *output)
{
    FILE *script = tmpfile();
    if (script)
        write_script(script, points);
    if (!script || fseek(script, 0, SEEK_SET) != 0)
        fail(EXIT_BAD_INPUT, "cannot write gnuplot's script: %s", strerror(errno));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output_begin(output)), STDOUT_FILENO);
    pid_t gnuplot;
    int status = 0;
    const int error = posix_spawnp(&gnuplot, "gnuplot", &actions, NULL,
                                   (char *[]){"gnuplot", "--default-settings", NULL}, environ);
    if (error)
        fail(EXIT_BAD_INPUT, "cannot run gnuplot: %s; install it, and then see 'ashlar scale plot'",
             strerror(error));
    if (waitpid(gnuplot, &status, 0) != gnuplot || status != 0)
        fail(EXIT_BAD_INPUT, "%s: gnuplot failed", output->name);
    posix_spawn_file_actions_destroy(&actions);
    fclose(script);
    output_commit(output);
}
