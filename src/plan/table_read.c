#include <stdlib.h>
#include <sys/stat.h>

#include "base/json_file.h"
#include "kernels_cpu/kernel_sets.h"
#include "plan/table.h"

enum { MOST_CORES = 4096, WIDEST = 65536 };

/* A number may be wrapped in an object that says where it is from. */
static const json_t *unwrapped(struct json_reader *r, const json_t *object, const char *key)
{
    struct table *table = r->result;
    const json_t *value = jansson.object_get(object, key);
    const json_t *assumed = jansson.object_get(value, "assumed");
    const json_t *published = jansson.object_get(value, "published");
    const json_t *measured = jansson.object_get(value, "measured");
    table->assumed += assumed != NULL;
    table->published += !assumed && published;
    return assumed ? assumed : published ? published : measured ? measured : value;
}

static double number(struct json_reader *r, const json_t *object, const char *key, double least,
                     double most)
{
    return ranged_number(r, unwrapped(r, object, key), key, least, most);
}

static int64_t integer(struct json_reader *r, const json_t *object, const char *key, int64_t least,
                       int64_t most)
{
    return ranged_integer(r, unwrapped(r, object, key), key, least, most);
}

static int64_t integer_or_auto(struct json_reader *r, const json_t *object, const char *key,
                               int64_t most)
{
    return jansson.object_get(object, key) ? integer(r, object, key, 1, most) : ASHLAR_AUTO;
}

static double giga(struct json_reader *r, const json_t *object, const char *key)
{
    return 1e9 * number(r, object, key, 1e-6, 1e8);
}

static double micro(struct json_reader *r, const json_t *object, const char *key)
{
    return 1e-6 * number(r, object, key, 0, 1e6);
}

static void copy_name(struct json_reader *r, const json_t *string, char *name)
{
    if (!json_is_string(string) || jansson.string_length(string) >= MODEL_NAME_BYTES)
        complain(r, "a model's name must be a string of under %d bytes", MODEL_NAME_BYTES);
    else
        snprintf(name, MODEL_NAME_BYTES, "%s", jansson.string_value(string));
}

static int by_size(const void *a, const void *b)
{
    double x = ((const struct curve_point *)a)->size, y = ((const struct curve_point *)b)->size;
    return (x > y) - (x < y);
}

static void read_curve(struct json_reader *r, json_t *points, struct curve *curve)
{
    for (void *i = jansson.object_iter(points); i; i = jansson.object_iter_next(points, i)) {
        const char *key = jansson.object_iter_key(i);
        char *end;
        long size = strtol(key, &end, 10);
        if (*end || key[0] < '1' || key[0] > '9' || size > WIDEST)
            complain(r, "the size \"%.40s\" must be a whole number from 1 to %d", key, WIDEST);
        else if (curve->count == CURVE_POINTS)
            complain(r, "a kernel has rates at over %d sizes", CURVE_POINTS);
        else
            curve->points[curve->count++] =
                (struct curve_point){(double)size, giga(r, points, key)};
    }
    qsort(curve->points, curve->count, sizeof *curve->points, by_size);
}

static void read_curves(struct json_reader *r, const json_t *object, struct processor *processor)
{
    const json_t *gflops = typed_member(r, object, "gflops", JSON_OBJECT, true);
    for (int precision = 0; precision < PRECISIONS; precision++) {
        const json_t *kinds =
            typed_member(r, gflops, precision_name(precision), JSON_OBJECT, false);
        for (int work = 0; work < ARITHMETIC_KINDS; work++)
            read_curve(r, typed_member(r, kinds, work_name(work), JSON_OBJECT, false),
                       &processor->curves[precision][work]);
    }
}

static void read_gpu(struct json_reader *r, const json_t *name, const json_t *models,
                     struct machine_rates *machine)
{
    char text[MODEL_NAME_BYTES] = "";
    copy_name(r, name, text);
    if (find_model(machine, text) < 0 && machine->model_count < GPU_MODELS) {
        struct processor *gpu = &machine->models[machine->model_count++];
        const json_t *model = typed_member(r, models, text, JSON_OBJECT, true);
        copy_name(r, name, gpu->name);
        gpu->memory = giga(r, model, "memory_gigabytes");
        gpu->upload_rate = giga(r, model, "upload_gigabytes_per_second");
        gpu->download_rate = giga(r, model, "download_gigabytes_per_second");
        gpu->latency = micro(r, model, "latency_microseconds");
        if (jansson.object_get(model, "householder_rows"))
            gpu->householder_rows = number(r, model, "householder_rows", 1, INT32_MAX);
        read_curves(r, model, gpu);
    }
    if (find_model(machine, text) < 0 || machine->gpu_count == MAX_GPUS)
        complain(r, "it has over %d GPUs, or over %d models of them", MAX_GPUS, GPU_MODELS);
    else
        machine->model_of[machine->gpu_count++] = find_model(machine, text);
}

static void read_rates(struct json_reader *r, const json_t *root, struct machine_rates *machine)
{
    const json_t *signature = typed_member(r, root, "signature", JSON_OBJECT, true);
    copy_name(r, typed_member(r, signature, "cpu", JSON_STRING, true), machine->core.name);
    machine->cores = (int)integer(r, signature, "cores", 1, MOST_CORES);
    machine->task_seconds = micro(r, root, "task_microseconds");

    const json_t *core = typed_member(r, root, "core", JSON_OBJECT, true);
    if (jansson.object_get(core, "copy_gigabytes_per_second"))
        machine->core.copy_rate = giga(r, core, "copy_gigabytes_per_second");
    read_curves(r, core, &machine->core);

    const json_t *gpus = typed_member(r, signature, "gpus", JSON_ARRAY, true);
    const json_t *models =
        typed_member(r, root, "gpu_models", JSON_OBJECT, jansson.array_size(gpus) > 0);
    for (size_t i = 0; i < jansson.array_size(gpus); i++)
        read_gpu(r, jansson.array_get(gpus, i), models, machine);
}

static int64_t read_kernels(struct json_reader *r, const json_t *choice)
{
    const char *name = jansson.string_value(typed_member(r, choice, "kernels", JSON_STRING, false));
    for (int kernels = 0; name && kernels < KERNEL_SETS; kernels++)
        if (strcmp(name, kernel_sets[kernels].name) == 0)
            return kernels;
    if (name)
        complain(r, "\"%.40s\" names no kernel set", name);
    return ASHLAR_AUTO;
}

/* Tiles under this would make any call crawl. */
static int64_t sane_width(struct json_reader *r, const json_t *choice, const char *key)
{
    return jansson.object_get(choice, key) ? integer(r, choice, key, 8, 8192) : ASHLAR_AUTO;
}

static void read_choices(struct json_reader *r, const json_t *routine, struct choices *choices)
{
    const json_t *classes = typed_member(r, routine, "host", JSON_ARRAY, false);
    if (jansson.array_size(classes) > SIZE_CLASSES)
        complain(r, "a routine has over %d size classes", SIZE_CLASSES);
    choices->class_count = (int)min64((int64_t)jansson.array_size(classes), SIZE_CLASSES);
    for (int i = 0; i < choices->class_count; i++) {
        const json_t *choice = jansson.array_get(classes, i);
        struct host_choice *c = &choices->classes[i];
        c->size = integer(r, choice, "size", 1, INT32_MAX);
        c->tile = sane_width(r, choice, "tile");
        c->narrow_width = sane_width(r, choice, "narrow_width");
        c->inner_block = integer_or_auto(r, choice, "inner_block", 8192);
        c->kernels = read_kernels(r, choice);
    }
    const json_t *gpus = typed_member(r, routine, "gpus", JSON_OBJECT, false);
    if (!gpus)
        return;
    choices->gpus.size = integer(r, gpus, "size", 1, INT32_MAX);
    choices->gpus.tile = integer(r, gpus, "tile", 8, 8192);
    choices->gpus.host_width = integer(r, gpus, "host_width", 0, choices->gpus.tile);
    choices->gpus.from_size = integer_or_auto(r, gpus, "from_size", INT32_MAX);
    choices->gpus.integers_from = integer_or_auto(r, gpus, "integers_from", INT32_MAX);
    choices->gpus.floats_to = integer_or_auto(r, gpus, "floats_to", INT32_MAX);
}

static void read_table(struct json_reader *r, const json_t *root)
{
    struct table *table = r->result;
    read_rates(r, root, &table->rates);
    const json_t *choices = typed_member(r, root, "choices", JSON_OBJECT, false);
    for (int kind = 0; kind < FACTORIZATIONS; kind++)
        for (int precision = 0; precision < PRECISIONS; precision++)
            read_choices(
                r, typed_member(r, choices, routine_name(kind, precision), JSON_OBJECT, false),
                &table->choices[kind][precision]);
}

/* Profiles are read unasked, so a pipe or a terminal must not hold up the call. */
bool ashlar_private_table_read(const char *path, struct table *table,
                               char cause[static CAUSE_BYTES])
{
    static const struct json_format format = {TABLE_FORMAT, "a machine table", TABLE_VERSION,
                                              read_table};
    memset(table, 0, sizeof *table);
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return read_json_file(&(struct json_reader){table, cause, CAUSE_BYTES}, &format, path);
    snprintf(cause, CAUSE_BYTES, "it is not a regular file");
    return false;
}
