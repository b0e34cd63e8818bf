#include "tools/translate/write/tiled.h"

#include "tools/translate/analysis/dependences.h"
#include "tools/translate/analysis/polyhedra.h"
#include "tools/translate/base/refusal.h"
#include "tools/translate/write/copies.h"
#include "tools/translate/write/gain.h"

enum { LONGEST_NAME = 63 };

/* Accesses in one plane that share a rectangle: all of a written array's but those that lie
 * apart, or reads at a constant distance. */
struct stream {
    const char *name;
    const struct access **accesses; /* ending in NULL */
    int count;
    bool written;
};

struct tiling {
    const struct nest *nest;
    const struct piece *piece;
    const char **names;
    bool is_mapped; /* by the user */
    struct stream streams[ASHLAR_NEST_ARRAYS];
    int count;
};

static bool is_written(const struct piece *piece, const struct variable *array)
{
    for (const struct access *x = piece->accesses; x; x = x->next)
        if (x->array == array && x->written)
            return true;
    return false;
}

static bool keep_their_distance(const struct access *x, const struct access *y, int dimension)
{
    return affine_is_constant(affine_sum(x->index[dimension], -1, y->index[dimension]));
}

/* The number of the access's stream, or of a new one. */
static int stream_number(const struct tiling *t, const struct access *x)
{
    for (int s = 0; s < t->count; s++) {
        const struct access *y = t->streams[s].accesses[0];
        if (x->array != y->array || ((x->apart || y->apart) && !same_element(x, y)))
            continue;
        const bool written = is_written(t->piece, x->array);
        if (written && !keep_their_distance(x, y, PLANE))
            REFUSE(x->line, "'%s' and '%s' lie in one plane only at times", y->text, x->text);
        if (affine_equal(x->index[PLANE], y->index[PLANE]) &&
            (written || (keep_their_distance(x, y, ROW) && keep_their_distance(x, y, COL))))
            return s;
    }
    return t->count;
}

/* An array's first stream has its name. */
static const char *stream_name(const struct tiling *t, const struct variable *array)
{
    for (int s = 0; s < t->count; s++)
        if (t->streams[s].accesses[0]->array == array)
            return format("ashlar_%d_%s", t->count, array->name);
    return array->name;
}

static void find_streams(struct tiling *t)
{
    size_t accesses = 0;
    for (const struct access *x = t->piece->accesses; x; x = x->next)
        accesses++;
    for (const struct access *x = t->piece->accesses; x; x = x->next) {
        const int s = stream_number(t, x);
        if (s == ASHLAR_NEST_ARRAYS)
            REFUSE(x->line, "it needs more than %d buffers", ASHLAR_NEST_ARRAYS);
        struct stream *stream = &t->streams[s];
        if (!stream->name) {
            stream->name = stream_name(t, x->array);
            stream->accesses = lasting(accesses + 1, sizeof(const struct access *));
            t->count++;
        }
        if (strlen(stream->name) > LONGEST_NAME || same(stream->name, "tile"))
            REFUSE(x->line, "'%s' cannot be the name of an array in a mapping", x->array->name);
        stream->accesses[stream->count++] = x;
        stream->written |= x->written;
    }
}

static bool is_dense(struct affine index)
{
    const unsigned counters = affine_counters(index);
    const int64_t step = counters ? index.of[__builtin_ctz(counters)] : 1;
    return __builtin_popcount(counters) <= 1 && (step == 1 || step == -1);
}

/* A rectangle need not be fetched if a single assignment fills it. */
static const char *use_of(const struct tiling *t, const struct stream *stream)
{
    const struct access *x = stream->accesses[0];
    if (!stream->written)
        return "ASHLAR_USE_READ";
    const bool filled = stream->count == 1 && !is_ragged(t->piece) &&
                        is_rectangular(t->piece->scope) && is_dense(x->index[ROW]) &&
                        is_dense(x->index[COL]) &&
                        !(affine_counters(x->index[ROW]) & affine_counters(x->index[COL]));
    return filled ? "ASHLAR_USE_WRITE" : "ASHLAR_USE_UPDATE";
}

static const char *windowed(const void *tiling, const struct access *x)
{
    const struct tiling *t = tiling;
    return format("ASHLAR_AT(%s, %s, %s, %s)", x->array->type, t->streams[stream_number(t, x)].name,
                  element_row(x, t->names), affine_text(x->index[COL], t->names));
}

static const char *callback(const char *name, const char *last_parameters, const char *body)
{
    const char *parameters =
        format("void *ashlar_user, const int64_t *ashlar_begin, const int64_t *ashlar_end, %s",
               last_parameters);
    const char *unused = mentions(body, "ashlar_begin") && mentions(body, "ashlar_end")
                             ? ""
                             : "(void)ashlar_begin, (void)ashlar_end;\n";
    return format("static void %s(%s)\n{\n%s}\n\n", name, parameters,
                  indented(joined(unused, "", body)));
}

static const char *with_scalars(const struct tiling *t, const char *code)
{
    return joined(scalars_unpacked(t->nest, "ashlar_user", code), "", code);
}

static const char *planes_exist(const struct tiling *t)
{
    const char *text = "";
    for (const struct stream *s = t->streams; s < t->streams + t->count; s++)
        if (s->accesses[0]->array->subscripts == 3)
            text = joined(text, " && ",
                          format("%s > 0", tile_span(t->nest, t->piece, s->accesses, PLANE).count));
    return *text ? text : "1";
}

static const char *footprint_body(const struct tiling *t)
{
    const char *work = is_ragged(t->piece) ? planes_exist(t) : tile_has_work(t->nest, t->piece);
    const char *text = same(work, "1") ? "" : format("if (!(%s))\n    return;\n", work);
    for (int s = 0; s < t->count; s++) {
        const struct access *const *accesses = t->streams[s].accesses;
        const struct span planes = tile_span(t->nest, t->piece, accesses, PLANE);
        const struct span rows = tile_span(t->nest, t->piece, accesses, ROW);
        const struct span cols = tile_span(t->nest, t->piece, accesses, COL);
        text = format("%sashlar_rectangles[%d] = (ashlar_rectangle){ /* %s */\n"
                      "    .row = %s,\n    .col = %s,\n    .rows = %s,\n    .cols = %s};\n",
                      text, s, t->streams[s].name,
                      row_text(accesses[0]->array, planes.begin, rows.begin), cols.begin,
                      rows.count, cols.count);
    }
    return text;
}

static const char *tile_body(const struct tiling *t, bool restricted, const char *statements)
{
    const char *text = "";
    for (int s = 0; s < t->count; s++) {
        const char *name = t->streams[s].name;
        text = format("%sashlar_window %s = ashlar_windows[%d];\n%s", text, name, s,
                      restricted ? format("%s.data = ashlar_data_%d;\n", name, s) : "");
    }
    return joined(text, "", with_scalars(t, loops_around(t->nest, t->piece, true, statements)));
}

static const char *touches(const struct tiling *t)
{
    const char *text = "";
    for (const struct access *x = t->piece->accesses; x; x = x->next)
        text = format("%sashlar_probe_touch(ashlar_accesses, %d, &%s, ASHLAR_ACCESS_%s);\n", text,
                      stream_number(t, x), windowed(t, x), x->written ? "WRITE" : "READ");
    return text;
}

static const char windows[] = "const ashlar_window *ashlar_windows";

/* At -O2 GCC vectorizes only loops of a known length, as the original's may be and no tile's is. */
static const char vectorized[] = "#if __GNUC__ >= 12 && !defined __clang__\n"
                                 "__attribute__((optimize(\"vect-cost-model=dynamic\")))\n"
                                 "#endif\n";

/* A written rectangle meets no other, which compilers believe only of parameters. */
static const char *kernel(const struct tiling *t, const char *name)
{
    const char *parameters = windows, *arguments = "";
    for (int s = 0; s < t->count; s++) {
        parameters = format("%s, void *__restrict ashlar_data_%d", parameters, s);
        arguments = format("%s, ashlar_windows[%d].data", arguments, s);
    }
    const char *statements = statements_text(t->piece, (struct spelling){windowed, t, ""});
    const char *body = tile_body(t, true, statements);
    const char *call = format("%s_tile(ashlar_user, ashlar_begin, ashlar_end, ashlar_windows%s);\n",
                              name, arguments);
    return format("%s%s%s", vectorized, callback(format("%s_tile", name), parameters, body),
                  callback(format("%s_kernel", name), windows, call));
}

static const char *callbacks(const struct tiling *t, const char *name)
{
    return format("%s%s%s", kernel(t, name),
                  callback(format("%s_footprint", name), "ashlar_rectangle *ashlar_rectangles",
                           with_scalars(t, footprint_body(t))),
                  callback(format("%s_trace", name),
                           format("%s, ashlar_probe *ashlar_accesses", windows),
                           tile_body(t, false, touches(t))));
}

static const char *loops_description(const struct tiling *t, const char *name)
{
    const char *loops = "", *threads = format("%s_threads", name);
    for (int l = 0; l < t->piece->scope->depth; l++) {
        const struct span span = cut_span(t->nest, t->piece, l);
        const char *tile = t->piece->thin >> l & 1 ? "1"
                           : t->is_mapped          ? "ASHLAR_AUTO"
                                                   : direct_tile(t->nest, t->piece, l, threads);
        loops =
            format("%s    {%s, %s, %s, .independent = %d}, /* %s */\n", loops, span.begin, span.end,
                   tile, is_independent(t->piece, l), affine_text(t->piece->cuts[l], t->names));
    }
    return format("%sconst ashlar_loop %s_loops[] = {\n%s};\n",
                  mentions(loops, threads) ? direct_threads(t->nest, t->piece, threads) : "", name,
                  loops);
}

static const char *description(const struct tiling *t, const char *name)
{
    const char *arrays = "";
    for (const struct stream *s = t->streams; s < t->streams + t->count; s++) {
        const struct variable *array = s->accesses[0]->array;
        arrays = format("%s    {\"%s\", (void *)%s, sizeof *%s, %s, %s},\n", arrays, s->name,
                        array->name, array->name, stride_text(t->nest, array), use_of(t, s));
    }
    return format("%sconst ashlar_array %s_arrays[] = {\n%s};\n"
                  "const ashlar_nest %s = {\n"
                  "    sizeof(ashlar_nest), %d, %d, %s_loops, %s_arrays, &ashlar_scalars,\n"
                  "    %s_footprint, %s_kernel, .trace = %s_trace};\n",
                  loops_description(t, name), name, arrays, name, t->piece->scope->depth, t->count,
                  name, name, name, name, name);
}

static const char *mapping_text(const struct tiling *t, const struct mapping *mapping)
{
    const char *harmless = "", *items = joined(mapping_item(mapping, "tile", "tile"), ",",
                                               mapping_item(mapping, "*", "*"));
    for (const struct stream *s = t->streams; s < t->streams + t->count; s++) {
        const char *condition = may_copy(t->nest, t->piece, s->accesses, s->written);
        harmless = joined(harmless, " && ", condition ? condition : "");
        items = joined(items, ",",
                       condition ? mapping_item(mapping, s->accesses[0]->array->name, s->name)
                                 : format("%s=cached", s->name));
    }
    items = *items ? format("\"%s\"", items) : "NULL";
    return *harmless ? format("%s ? %s : \"*=cached\"", harmless, items) : items;
}

struct step tiled_step(const struct nest *nest, const struct piece *piece, const char *name,
                       const struct mapping *mapping)
{
    const struct access *uncertain = optional_access(piece);
    if (uncertain)
        REFUSE(uncertain->line, "'%s' is accessed only under a condition, and so may not exist",
               uncertain->text);
    struct tiling t = {nest, piece, .names = term_names(nest, piece->scope), .is_mapped = mapping};
    find_streams(&t);
    const char *call = format("ashlar_stream(NULL, &%s, %s)", name, mapping_text(&t, mapping));
    return (struct step){callbacks(&t, name), description(&t, name),   call, "",
                         "a tiled loop",      tiled_gains(nest, piece)};
}
