#include "tools/ashlar/scaling/script.h"

#include <ctype.h>
#include <jansson.h>

/* Lengths are in points. From its top, a chart has a heading, its panels, and its key. */
enum {
    WIDTH = 504,
    MARGIN = 6,
    FONT = 8,
    LINE = 12,
    HEADING = 22,
    PANEL_PITCH = (WIDTH - MARGIN) / QUANTITIES,
    Y_TITLE = 30, /* from the axis, as is X_TITLE */
    Y_LABELS = 42,
    PANEL_WIDTH = PANEL_PITCH - Y_LABELS,
    PANEL_HEIGHT = 116,
    X_TITLE = 22,
    X_LABELS = 32,
    KEY_SAMPLE = 30,
};

/* Further curves are drawn in grey, and share one entry of the key. */
enum { MOST_NAMED = 24 };

#define IDEAL_STYLE "lc '#b0b0b0' lw 2"
#define BOUND_STYLE "lc '#989898' lw 1 dt (2,4)"
#define OTHERS_STYLE "lc '#909090' lw 0.5 pt 7 ps 0.3"

/* Where a chart is being drawn. */
struct pen {
    FILE *script;
    double height, top; /* the figure's, and the chart's above the foot of that */
    const struct chart *chart;
};

/* Every byte is an octal escape, since gnuplot has a meaning for quotes, backquotes and more. None
 * may be left plain: after \0 it takes three more digits. Bytes that are not UTF-8 would break an
 * SVG; they are from a spreadsheet's Latin-1. */
static void write_quoted(FILE *script, const char *text)
{
    json_t *unicode = json_string(text);
    fputc('"', script);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (unicode || *c < 0x80)
            fprintf(script, "\\%o", iscntrl(*c) ? ' ' : *c);
        else
            fprintf(script, "\\%o\\%o", 0xc0 | *c >> 6, *c & 0xbf);
    }
    fputc('"', script);
    json_decref(unicode);
}

/* An estimate that suits a wide font. */
static double text_width(size_t characters)
{
    return 0.6 * FONT * (double)characters;
}

static double font_to_fit(double width, double room)
{
    return FONT * fmin(1, room / width);
}

/* gnuplot's numbers for open and filled circles, squares, triangles and diamonds. */
static int marker_of(const struct plot_curve *curve)
{
    static const int markers[] = {7, 4, 9, 12, 11, 6, 5, 8, 13, 10};
    return markers[curve->style % 10];
}

/* The colours are told apart by the colour-blind. Markers and dashes together have 30 styles. */
static void write_style(FILE *script, const struct plot_curve *curve)
{
    static const char *const colours[] = {"000000", "0072b2", "d55e00",
                                          "009e73", "aa4499", "997700"};
    static const char *const dashes[] = {"solid", "(8,5)", "(12,4,2,4)"};
    fprintf(script, "lc '#%s' lw 1 dt %s pt %d", colours[curve->style % 6],
            dashes[curve->style % 3], marker_of(curve));
}

static int named_curves(const struct chart *chart)
{
    return (int)min64(chart->count, MOST_NAMED);
}

/* ---- The key: a line for the ideal and the bound, and then the curves in columns ---- */

struct key {
    double font, pitch;
    int columns, lines;
};

static struct key key_of(const struct chart *chart)
{
    char text[LABEL_BYTES];
    double widest = text_width(strlen("kernel bound"));
    for (int c = 0; c < named_curves(chart); c++)
        widest =
            fmax(widest, text_width(strlen(curve_label(&chart->curves[c], chart->distinct, text))));
    const double room = WIDTH - 2 * MARGIN, pitch = KEY_SAMPLE + widest;
    const int columns = (int)fmax(1, room / pitch);
    const int entries = 2 + (int)min64(chart->count, MOST_NAMED + 1);
    return (struct key){font_to_fit(widest, room - KEY_SAMPLE), pitch, columns,
                        (int)ceil_div(entries, columns)};
}

static double chart_height(const struct chart *chart)
{
    return HEADING + PANEL_HEIGHT + X_LABELS + LINE * key_of(chart).lines + MARGIN;
}

static void write_entry(const struct pen *pen, struct key key, int entry, const char *text)
{
    const int line = entry / key.columns;
    const double x = MARGIN + KEY_SAMPLE + key.pitch * (entry % key.columns);
    const double y = pen->top - HEADING - PANEL_HEIGHT - X_LABELS - LINE * (line + 0.5);
    fputs(" title ", pen->script);
    write_quoted(pen->script, text);
    fprintf(pen->script, " at %g,%g", x / WIDTH, y / pen->height);
}

static void write_key(const struct pen *pen)
{
    const struct chart *chart = pen->chart;
    const struct key key = key_of(chart);
    char text[LABEL_BYTES];
    int entry = 0;
    for (; entry < named_curves(chart); entry++) {
        fputs(", NaN with linespoints ", pen->script);
        write_style(pen->script, &chart->curves[entry]);
        write_entry(pen, key, entry, curve_label(&chart->curves[entry], chart->distinct, text));
    }
    if (entry < chart->count) {
        snprintf(text, sizeof text, "%d more", chart->count - entry);
        fputs(", NaN with linespoints " OTHERS_STYLE, pen->script);
        write_entry(pen, key, entry++, text);
    }
    fputs(", NaN with lines " IDEAL_STYLE, pen->script);
    write_entry(pen, key, entry++, "ideal");
    fputs(", NaN with lines " BOUND_STYLE, pen->script);
    write_entry(pen, key, entry, "kernel bound");
}

/* ---- Axes ---- */

struct axis {
    double least, most; /* of the counts */
    bool logarithmic;
    int count;
    double ticks[PANEL_WIDTH];
};

static double count_at(const struct chart *chart, int curve, int step)
{
    return sample_of(chart, &chart->curves[curve], step, RATE).x;
}

/* Of an axis' span, at each end. */
static const double axis_margin = 0.06;

/* The share is 0 at the least count, and 1 at the greatest. */
static double count_along(const struct axis *axis, double share)
{
    if (axis->least == axis->most)
        return axis->least + share - 0.5;
    return axis->logarithmic ? axis->least * pow(axis->most / axis->least, share)
                             : axis->least + (axis->most - axis->least) * share;
}

/* Only if its label has room. */
static void add_tick(struct axis *axis, double count)
{
    const double span =
        axis->logarithmic ? log(axis->most / axis->least) : axis->most - axis->least;
    for (const double *tick = axis->ticks; tick < axis->ticks + axis->count; tick++) {
        const double apart = fabs(axis->logarithmic ? log(count / *tick) : count - *tick);
        const double labels = text_width(snprintf(NULL, 0, "%g%g", count, *tick)) / 2 + 4;
        if (apart == 0 || apart / span * PANEL_WIDTH / (1 + 2 * axis_margin) < labels)
            return;
    }
    axis->ticks[axis->count++] = count;
}

static void add_ticks(struct axis *axis, const struct chart *chart, bool powers_of_two)
{
    for (int c = 0, exponent; c < chart->count; c++)
        for (int step = 0; step < chart->curves[c].count; step++)
            if (!powers_of_two || frexp(count_at(chart, c, step), &exponent) == 0.5)
                add_tick(axis, count_at(chart, c, step));
}

/* Ticks are at counts that were measured: first the ends, and then the powers of two. */
static struct axis axis_of(const struct chart *chart)
{
    struct axis axis = {.least = INFINITY};
    for (int c = 0; c < chart->count; c++) {
        axis.least = fmin(axis.least, count_at(chart, c, 0));
        axis.most = fmax(axis.most, count_at(chart, c, chart->curves[c].count - 1));
    }
    axis.logarithmic = !chart->over_gpus && axis.most >= 8 * axis.least;
    add_tick(&axis, axis.most);
    add_tick(&axis, axis.least);
    add_ticks(&axis, chart, true);
    if (!axis.logarithmic || axis.count < 5)
        add_ticks(&axis, chart, false);
    return axis;
}

static void write_x_axis(const struct pen *pen, const struct axis *axis)
{
    fprintf(pen->script, "%sset logscale x; set xrange [%g:%g]; set xtics (",
            axis->logarithmic ? "" : "un", count_along(axis, -axis_margin),
            count_along(axis, 1 + axis_margin));
    for (int i = 0; i < axis->count; i++)
        fprintf(pen->script, "%s%g", i ? ", " : "", axis->ticks[i]);
    fputs(")\n", pen->script);
}

/* It is logarithmic if the cores' is, so that the ideal is a straight line. */
static void write_y_axis(const struct pen *pen, const struct axis *x, enum quantity quantity)
{
    const struct extent y = extent_of(pen->chart, quantity);
    if (!x->logarithmic || quantity == EFFICIENCY)
        fprintf(pen->script, "unset logscale y; set yrange [0:%g]\n", (1 + axis_margin) * y.most);
    else if (quantity == RATE)
        fputs("set yrange [*:*]; set logscale y 10\n", pen->script);
    else
        fprintf(pen->script, "set yrange [%g:%g]; set logscale y 2\n",
                y.least / pow(y.most / y.least, axis_margin),
                y.most * pow(y.most / y.least, axis_margin));
}

/* ---- Panels ---- */

/* For one clause of the plot command: a curve, or from MOST_NAMED on all the rest. */
static void write_data(const struct pen *pen, int first, enum quantity quantity)
{
    for (int c = first; c < (first < MOST_NAMED ? first + 1 : pen->chart->count); c++) {
        for (int step = 0; step < pen->chart->curves[c].count; step++) {
            const struct sample s = sample_of(pen->chart, &pen->chart->curves[c], step, quantity);
            fprintf(pen->script, "%g %g %g %g %g\n", s.x, s.median, s.slowest, s.fastest, s.ideal);
        }
        fputc('\n', pen->script);
    }
    fputs("e\n", pen->script);
}

/* Ideals go behind all the curves. Where each curve has its own, that has the curve's marker. */
static void write_curves(const struct pen *pen, enum quantity quantity)
{
    const struct chart *chart = pen->chart;
    const int named = named_curves(chart);
    const bool own = quantity == RATE || (quantity == SPEED_UP && chart->over_gpus);
    fputs("plot ", pen->script);
    for (int c = 0; c < named; c++)
        fprintf(pen->script, "%s'-' using 1:5 with linespoints %s pt %d ps 0.4", c ? ", " : "",
                quantity == RATE ? BOUND_STYLE : IDEAL_STYLE,
                own ? marker_of(&chart->curves[c]) : -1);
    if (named < chart->count)
        fputs(", '-' with linespoints " OTHERS_STYLE, pen->script);
    for (int c = 0; c < named; c++) {
        fputs(", '-' using 1:2:3:4 with yerrorlines ", pen->script);
        write_style(pen->script, &chart->curves[c]);
    }
    if (quantity == SPEED_UP)
        write_key(pen);
    fputc('\n', pen->script);
    for (int c = 0; c < named + (named < chart->count); c++)
        write_data(pen, c, quantity);
    for (int c = 0; c < named; c++)
        write_data(pen, c, quantity);
}

static void write_heading(const struct pen *pen)
{
    char text[LABEL_BYTES];
    const char *label = curve_label(pen->chart->curves, pen->chart->common, text);
    text[label - text] = (char)toupper((unsigned char)*label);
    fputs("set label 1 ", pen->script);
    write_quoted(pen->script, label);
    fprintf(pen->script, " at screen %g,%g font ',%g'\n", (double)MARGIN / WIDTH,
            (pen->top - HEADING / 2.0) / pen->height,
            font_to_fit(text_width(strlen(label)), WIDTH - 2 * MARGIN));
}

static void write_chart(const struct pen *pen)
{
    const struct axis axis = axis_of(pen->chart);
    const double top = pen->top - HEADING;
    write_heading(pen);
    write_x_axis(pen, &axis);
    fprintf(pen->script, "set key font ',%g'\n", key_of(pen->chart).font);
    for (enum quantity q = 0; q < QUANTITIES; q++) {
        const double left = q * PANEL_PITCH + Y_LABELS;
        fprintf(pen->script,
                "set lmargin at screen %g; set rmargin at screen %g\n"
                "set tmargin at screen %g; set bmargin at screen %g\n"
                "set label 2 '%s' at screen %g, graph 0.5 center rotate by 90\n"
                "set label 3 '%s' at graph 0.5, screen %g center\n",
                left / WIDTH, (left + PANEL_WIDTH) / WIDTH, top / pen->height,
                (top - PANEL_HEIGHT) / pen->height, quantity_label(pen->chart, q),
                (left - Y_TITLE) / WIDTH, pen->chart->over_gpus ? "GPUs" : "Cores",
                (top - PANEL_HEIGHT - X_TITLE) / pen->height);
        write_y_axis(pen, &axis, q);
        write_curves(pen, q);
        fputs("unset label\n", pen->script);
    }
}

/* The scales make each terminal's fonts, lines and markers as large as a PDF's. A PNG has 300 dots
 * to the inch, unless it would be too tall for cairo. */
static void write_terminal(FILE *script, enum picture_format format, double height)
{
    const double dots = fmin(300 / 72.0, 32000 / height);
    if (format == PICTURE_PDF)
        fprintf(script, "set terminal pdfcairo size %g,%g fontscale 0.75 linewidth 2 dashlength 1",
                WIDTH / 72.0, height / 72);
    else if (format == PICTURE_SVG)
        fprintf(script, "set terminal svg size %d,%g dynamic", WIDTH, height);
    else
        fprintf(script,
                "set terminal pngcairo size %.0f,%.0f fontscale %g linewidth %g pointscale %g "
                "dashlength 1.2",
                WIDTH * dots, height * dots, 0.75 * dots, dots, dots);
    fprintf(script, " noenhanced background '#ffffff' font 'sans-serif,%d'\n", FONT);
}

void write_script(FILE *script, const struct figure *figure, enum picture_format format)
{
    struct pen pen = {.script = script};
    for (int i = 0; i < figure->count; i++)
        pen.top = pen.height += chart_height(&figure->charts[i]);
    fputs("set encoding utf8\n", script);
    write_terminal(script, format, pen.height);
    fputs("set multiplot; set border 3 lw 0.6; set tics nomirror out scale 0.6,0.3\n"
          "set xtics offset 0,0.35; set ytics offset 0.6,0\n"
          "set grid lt 1 lc '#e4e4e4' lw 0.5; set format '%g'; set pointsize 0.6\n"
          "set errorbars 0 dt solid; set key noautotitle Left reverse samplen 3\n",
          script);
    for (pen.chart = figure->charts; pen.chart < figure->charts + figure->count; pen.chart++) {
        write_chart(&pen);
        pen.top -= chart_height(pen.chart);
    }
    fputs("unset multiplot\n", script);
}
