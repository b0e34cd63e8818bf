#include "tools/ashlar/scaling/charts.h"

#include "tools/common/failure.h"
#include "tools/common/report.h"

#include <stdlib.h>

/* Routines share a chart up to this many series. */
enum { FEW_SERIES = 6 };

enum part { MODE = 1, ROUTINE = 2, SIZE = 4, CORES = 8, MACHINE = 16, PATH = 32 };

static bool is_strong(const struct point *p)
{
    return strcmp(p->mode, "strong") == 0;
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_modes(const struct point *a, const struct point *b)
{
    return is_strong(b) - is_strong(a);
}

static int compare_routines(const struct point *a, const struct point *b)
{
    const int order = compare_modes(a, b);
    return order ? order : strcmp(a->routine, b->routine);
}

static int compare_series(const struct point *a, const struct point *b)
{
    int order = compare_routines(a, b);
    order = order ? order : strverscmp(a->machine, b->machine);
    order = order ? order : strcmp(a->mode, b->mode);
    order = order || !is_strong(a) ? order : compare_numbers(a->n, b->n);
    return order ? order : a->file - b->file;
}

static int compare_cores(const struct point *a, const struct point *b)
{
    const int order = compare_series(a, b);
    return order ? order : compare_numbers(a->cores, b->cores);
}

static int compare_steps(const void *first, const void *second)
{
    const struct point *a = first, *b = second;
    int order = compare_cores(a, b);
    order = order ? order : compare_numbers(a->gpus, b->gpus);
    return order ? order : compare_numbers(a->gflops, b->gflops);
}

/* Sorted points. */
struct sorted {
    const struct point *begin, *end;
};

static struct sorted run_from(const struct point *first, struct sorted whole,
                              int (*compare)(const struct point *, const struct point *))
{
    struct sorted run = {first, first};
    while (run.end < whole.end && compare(first, run.end) == 0)
        run.end++;
    return run;
}

#define FOR_RUNS(r, whole, compare)                                                      \
    for (struct sorted r = run_from((whole).begin, whole, compare); (r).begin < (r).end; \
         (r) = run_from((r).end, whole, compare))

/* A long name is cut between two characters. */
static void print_name(FILE *label, const char *name)
{
    int length = (int)strnlen(name, 90);
    while (length > 0 && (name[length] & 0xc0) == 0x80)
        length--;
    fprintf(label, "; %.*s%s", length, name, name[length] ? "..." : "");
}

const char *curve_label(const struct plot_curve *curve, unsigned parts,
                        char text[static LABEL_BYTES])
{
    const struct point *first = curve->steps[0], *last = curve->steps[curve->count - 1];
    FILE *label = fmemopen(memset(text, 0, LABEL_BYTES), LABEL_BYTES - 1, "w");
    if (!label)
        fail(EXIT_BAD_INPUT, "out of memory");
    if (parts & MODE)
        fprintf(label, ", %s scaling", first->mode);
    if (parts & ROUTINE)
        fprintf(label, ", %s", first->routine);
    if (parts & SIZE)
        fprintf(label, first->n == last->n ? ", n = %.9g" : ", n = %.9g to %.9g", first->n,
                last->n);
    if (parts & CORES)
        fprintf(label, ", with %g core%s", first->cores, plural(first->cores > 1 ? 2 : 1));
    if (parts & MACHINE && *first->machine)
        print_name(label, first->machine);
    if (parts & PATH)
        print_name(label, curve->path);
    fclose(label);
    return text + 2;
}

static bool read_alike(const struct plot_curve *a, const struct plot_curve *b, unsigned parts)
{
    char one[LABEL_BYTES], other[LABEL_BYTES];
    return strcmp(curve_label(a, parts, one), curve_label(b, parts, other)) == 0;
}

/* Files are named only where nothing else tells two curves apart. */
static void divide_labels(struct chart *chart)
{
    const unsigned all = MODE | ROUTINE | SIZE | MACHINE | (chart->over_gpus ? CORES : 0);
    chart->distinct = chart->count == 1 ? ROUTINE : 0;
    for (const struct plot_curve *c = chart->curves + 1; c < chart->curves + chart->count; c++) {
        for (unsigned part = MODE; part < PATH; part *= 2)
            chart->distinct |= read_alike(c - 1, c, part & all) ? 0 : part;
        chart->distinct |= read_alike(c - 1, c, all) ? PATH : 0;
    }
    chart->common = all & ~chart->distinct;
}

/* Adds a curve of the run's steps, or of those with no GPU if the chart is over cores. */
static void add_curve(struct chart *chart, struct plot_curve curve, struct sorted run)
{
    curve.steps = allocate(run.end - run.begin, sizeof(struct point *));
    for (const struct point *p = run.begin; p < run.end; p++)
        if (chart->over_gpus || p->gpus == 0)
            curve.steps[curve.count++] = p;
    if (curve.count > 0)
        chart->curves[chart->count++] = curve;
    else
        free(curve.steps);
}

static int count_runs(struct sorted whole,
                      int (*compare)(const struct point *, const struct point *))
{
    int count = 0;
    FOR_RUNS (run, whole, compare)
        count++;
    return count;
}

/* A curve over GPUs starts from the host alone, on as many cores. A series' second such curve takes
 * a new style. */
static void add_chart(struct figure *figure, char *const *paths, struct sorted group,
                      bool over_gpus)
{
    struct chart chart = {over_gpus,
                          .curves = allocate(group.end - group.begin, sizeof(struct plot_curve))};
    int number = 0, unused_style = count_runs(group, compare_series);
    FOR_RUNS (series, group, compare_series) {
        struct plot_curve curve = {
            .origin = series.begin, .path = paths[series.begin->file], .style = number++};
        const int before = chart.count;
        if (!over_gpus)
            add_curve(&chart, curve, series);
        FOR_RUNS (run, series, compare_cores) {
            if (over_gpus && run.end[-1].gpus > 0) {
                curve.style = chart.count > before ? unused_style++ : curve.style;
                add_curve(&chart, curve, run);
            }
        }
    }
    divide_labels(&chart);
    chart.in_teraflops = extent_of(&chart, RATE).most > 1000;
    if (chart.count > 0)
        figure->charts[figure->count++] = chart;
    else
        free(chart.curves);
}

static void read_points(char *const *paths, struct points *points)
{
    for (int file = 0, i = 0; paths[file]; file++) {
        csv_read(paths[file], points);
        for (; i < points->count; i++) {
            struct point *p = &points->list[i];
            p->file = file;
            if (p->cores == 0 || p->gflops == 0 || (p->gpus > 0 && p->bound == 0))
                fail(EXIT_BAD_INPUT, "%s: a row of %s has 0 for its cores or for a rate",
                     paths[file], p->routine);
        }
    }
    qsort(points->list, points->count, sizeof *points->list, compare_steps);
}

void figure_read(char *const *paths, struct figure *figure)
{
    *figure = (struct figure){0};
    read_points(paths, &figure->points);
    const struct sorted all = {figure->points.list, figure->points.list + figure->points.count};
    FOR_RUNS (mode, all, compare_modes) {
        if (count_runs(mode, compare_routines) > MOST_ROUTINES)
            fail(EXIT_BAD_INPUT, "the files name over %d routines", MOST_ROUTINES);
        const bool few = count_runs(mode, compare_series) <= FEW_SERIES;
        FOR_RUNS (group, mode, few ? compare_modes : compare_routines) {
            add_chart(figure, paths, group, false);
            add_chart(figure, paths, group, true);
        }
    }
}

void figure_free(struct figure *figure)
{
    for (struct chart *chart = figure->charts; chart < figure->charts + figure->count; chart++) {
        for (int c = 0; c < chart->count; c++)
            free(chart->curves[c].steps);
        free(chart->curves);
    }
    free(figure->points.list);
}

const char *quantity_label(const struct chart *chart, enum quantity quantity)
{
    if (quantity != SPEED_UP)
        return quantity == EFFICIENCY ? "Efficiency (%)"
               : chart->in_teraflops  ? "TFLOP/s"
                                      : "GFLOP/s";
    bool usual = true;
    for (int c = 0; c < chart->count; c++) {
        const struct point *first = chart->curves[c].steps[0];
        usual &= chart->over_gpus ? first->gpus == 0 : first->cores == 1;
    }
    if (chart->over_gpus)
        return usual ? "Speed-up over no GPU" : "Speed-up over the first point";
    if (!usual)
        return "Speed-up, first point ideal";
    return is_strong(chart->curves->origin) ? "Speed-up" : "Scaled speed-up";
}

/* How many times as fast the step's processors are. */
static double gain(const struct point *p, const struct point *base)
{
    return p->gpus == 0 && base->gpus == 0 ? p->cores / base->cores : p->bound / base->bound;
}

/* A curve over cores starts at its number of cores, so that all have one ideal line. */
struct sample sample_of(const struct chart *chart, const struct plot_curve *curve, int step,
                        enum quantity quantity)
{
    const struct point *p = curve->steps[step], *first = curve->steps[0];
    double scale = chart->in_teraflops ? 1e-3 : 1, ideal = scale * p->bound;
    if (quantity == SPEED_UP) {
        const double start = chart->over_gpus ? 1 : first->cores;
        scale = start / first->gflops;
        ideal = start * gain(p, first);
    } else if (quantity == EFFICIENCY) {
        ideal = 100;
        scale = ideal / (curve->origin->gflops * gain(p, curve->origin));
    }
    return (struct sample){chart->over_gpus ? p->gpus : p->cores, scale * p->gflops,
                           scale * p->slowest, scale * p->fastest, ideal};
}

struct extent extent_of(const struct chart *chart, enum quantity quantity)
{
    struct extent extent = {INFINITY, 0};
    for (int c = 0; c < chart->count; c++) {
        for (int step = 0; step < chart->curves[c].count; step++) {
            const struct sample s = sample_of(chart, &chart->curves[c], step, quantity);
            extent.least = fmin(extent.least, fmin(s.median, s.ideal));
            extent.most = fmax(extent.most, fmax(fmax(s.median, s.fastest), s.ideal));
        }
    }
    return extent;
}
