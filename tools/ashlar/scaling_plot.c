#include "scaling_plot.h"

#include "failure.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PANEL_WIDTH = 760, PANEL_HEIGHT = 440 };

/* Inside single quotes, gnuplot gives meaning to nothing but a quote and a line's end. */
static void write_quoted(FILE *script, const char *text)
{
    fputc('\'', script);
    for (; *text; text++)
        fprintf(script, *text == '\'' ? "'%c" : "%c", iscntrl((unsigned char)*text) ? ' ' : *text);
    fputc('\'', script);
}

static bool is_strong(const struct point *p)
{
    return strcmp(p->mode, "strong") == 0;
}

static bool same_routine(const struct point *a, const struct point *b)
{
    return strcmp(a->routine, b->routine) == 0;
}

static bool same_curve(const struct point *a, const struct point *b)
{
    return same_routine(a, b) && a->path == b->path && strcmp(a->machine, b->machine) == 0 &&
           strcmp(a->mode, b->mode) == 0 && (!is_strong(a) || a->n == b->n);
}

static bool is_first(const struct points *points, const struct point *p,
                     bool (*same)(const struct point *, const struct point *))
{
    const struct point *first = points->list;
    while (!same(first, p))
        first++;
    return first == p;
}

/* A curve over GPUs starts from the host alone, on as many cores. */
static bool belongs(const struct points *points, const struct point *p, bool over_gpus)
{
    for (const struct point *q = points->list; over_gpus && q < points->list + points->count; q++)
        if (same_curve(p, q) && q->gpus > 0 && q->cores == p->cores)
            return true;
    return !over_gpus && p->gpus == 0;
}

/* Returns how many points the curve has. */
static int write_data(FILE *script, const struct points *points, const struct point *first,
                      bool over_gpus)
{
    int count = 0;
    fprintf(script, "$curve%d << END\n", (int)(first - points->list));
    for (const struct point *p = first; p < points->list + points->count; p++) {
        if (same_curve(first, p) && belongs(points, p, over_gpus)) {
            fprintf(script, "%g %g %g %g %g\n", over_gpus ? p->gpus : p->cores, p->gflops,
                    p->slowest, p->fastest, p->bound);
            count++;
        }
    }
    fputs("END\n", script);
    return count;
}

static void write_panel(FILE *script, const struct points *points, const struct point *routine,
                        bool over_gpus)
{
    const struct point *const end = points->list + points->count;
    double most = 1;
    for (const struct point *p = routine; p < end; p++)
        if (same_routine(routine, p))
            most = fmax(most, over_gpus ? p->gpus : p->cores);
    fprintf(script, "set xlabel '%s'; set xrange [%g:%g]; set xtics %g; set title ",
            over_gpus ? "GPUs" : "cores", -0.05 * most * over_gpus, 1.05 * most,
            exp2(ceil(log2(ceil(most / 12)))));
    write_quoted(script, routine->routine);
    fputs("\ncommand = 'plot NaN with lines lc \"gray40\" dt 2 title \"kernel bound\"'\n", script);
    int colour = 0, drawn = 0;
    for (const struct point *p = routine; p < end; p++) {
        const int curve = (int)(p - points->list);
        if (!same_routine(routine, p) || !is_first(points, p, same_curve))
            continue;
        colour++;
        if (write_data(script, points, p, over_gpus) == 0)
            continue;
        char title[160];
        snprintf(title, sizeof title, is_strong(p) ? "%.90s: %s, n = %.0f" : "%.90s: %s",
                 p->machine, p->mode, p->n);
        fprintf(script, "title%d = ", curve);
        write_quoted(script, title);
        fprintf(script,
                "\ncommand = command . ', $curve%d using 1:2:3:4 with yerrorlines lc %d lw 2 pt 7 "
                "title title%d, $curve%d using 1:5 with lines lc %d dt 2 notitle'\n",
                curve, colour, curve, curve, colour);
        drawn++;
    }
    fputs(drawn ? "eval command\n" : "set multiplot next\n", script);
}

static void write_script(FILE *script, const struct points *points)
{
    const struct point *const end = points->list + points->count;
    int rows = 0;
    bool cores = false, gpus = false;
    for (const struct point *p = points->list; p < end; p++) {
        rows += is_first(points, p, same_routine);
        cores |= p->gpus == 0;
        gpus |= p->gpus > 0;
    }
    if (rows > FACTORIZATIONS * PRECISIONS)
        fail(EXIT_BAD_INPUT, "the files name %d routines, and there are only 8", rows);
    fprintf(script,
            "set encoding utf8; set terminal pngcairo size %d,%d noenhanced font ',11'\n"
            "set multiplot layout %d,%d; set grid; set ylabel 'GFLOP/s'; set yrange [0:*]\n"
            "set key below left Left reverse vertical font ',9'\n",
            (cores + gpus) * PANEL_WIDTH, rows * PANEL_HEIGHT, rows, cores + gpus);
    for (const struct point *p = points->list; p < end; p++)
        for (int over_gpus = !cores; over_gpus <= gpus; over_gpus++)
            if (is_first(points, p, same_routine))
                write_panel(script, points, p, over_gpus);
    fputs("unset multiplot\n", script);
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
