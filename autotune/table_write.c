#include "autotune/table_write.h"

#include <jansson.h>

#include "tools/common/failure.h"

/* Takes over the value, and returns it. */
static json_t *put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        fail(EXIT_BAD_INPUT, "cannot put \"%s\" in the profile", key);
    return value;
}

static void put_unless_auto(json_t *object, const char *key, int64_t value)
{
    if (value != ASHLAR_AUTO)
        put(object, key, json_integer(value));
}

/* Within the reader's range. */
static void put_giga(json_t *object, const char *key, double value)
{
    put(object, key, json_real(fmin(fmax(1e-9 * value, 1e-6), 1e8)));
}

static void put_curves(json_t *object, const struct processor *processor)
{
    json_t *gflops = put(object, "gflops", json_object());
    for (int precision = 0; precision < PRECISIONS; precision++) {
        json_t *kinds = NULL;
        for (int work = 0; work < ARITHMETIC_KINDS; work++) {
            const struct curve *curve = &processor->curves[precision][work];
            if (curve->count == 0)
                continue;
            kinds = kinds ? kinds : put(gflops, precision_name(precision), json_object());
            json_t *points = put(kinds, work_name(work), json_object());
            for (int i = 0; i < curve->count; i++) {
                char size[16];
                snprintf(size, sizeof size, "%.0f", curve->points[i].size);
                put_giga(points, size, curve->points[i].rate);
            }
        }
    }
}

static void put_rates(json_t *root, const struct machine_rates *machine)
{
    json_t *signature = put(root, "signature", json_object());
    put(signature, "cpu", json_string(machine->core.name));
    put(signature, "cores", json_integer(machine->cores));
    json_t *gpus = put(signature, "gpus", json_array());
    for (int device = 0; device < machine->gpu_count; device++)
        json_array_append_new(gpus, json_string(gpu_rates(machine, device)->name));
    put(root, "task_microseconds", json_real(1e6 * machine->task_seconds));

    json_t *core = put(root, "core", json_object());
    if (machine->core.copy_rate > 0)
        put_giga(core, "copy_gigabytes_per_second", machine->core.copy_rate);
    put_curves(core, &machine->core);

    json_t *models = put(root, "gpu_models", json_object());
    for (int i = 0; i < machine->model_count; i++) {
        const struct processor *gpu = &machine->models[i];
        json_t *model = put(models, gpu->name, json_object());
        put_giga(model, "memory_gigabytes", gpu->memory);
        put_giga(model, "upload_gigabytes_per_second", gpu->upload_rate);
        put_giga(model, "download_gigabytes_per_second", gpu->download_rate);
        put(model, "latency_microseconds", json_real(1e6 * fmin(gpu->latency, 1)));
        if (gpu->householder_rows)
            put(model, "householder_rows", json_integer((json_int_t)gpu->householder_rows));
        put_curves(model, gpu);
    }
}

static void put_choices(json_t *routine, const struct choices *choices)
{
    json_t *classes = put(routine, "host", json_array());
    for (int i = 0; i < choices->class_count; i++) {
        const struct host_choice *c = &choices->classes[i];
        json_t *choice = json_object();
        put(choice, "size", json_integer(c->size));
        put_unless_auto(choice, "tile", c->tile);
        put_unless_auto(choice, "narrow_width", c->narrow_width);
        put_unless_auto(choice, "inner_block", c->inner_block);
        if (c->kernels != ASHLAR_AUTO)
            put(choice, "kernels", json_string(ashlar_kernels_name(c->kernels)));
        json_array_append_new(classes, choice);
    }
    if (!choices->gpus.size)
        return;
    json_t *gpus = put(routine, "gpus", json_object());
    put(gpus, "size", json_integer(choices->gpus.size));
    put(gpus, "tile", json_integer(choices->gpus.tile));
    put(gpus, "host_width", json_integer(choices->gpus.host_width));
    put_unless_auto(gpus, "from_size", choices->gpus.from_size);
    if (choices->gpus.integers_from > 0)
        put(gpus, "integers_from", json_integer(choices->gpus.integers_from));
    if (choices->gpus.floats_to > 0)
        put(gpus, "floats_to", json_integer(choices->gpus.floats_to));
}

void table_write(FILE *out, const struct table *table)
{
    json_t *root = json_object();
    put(root, "format", json_string(TABLE_FORMAT));
    put(root, "version", json_integer(TABLE_VERSION));
    put_rates(root, &table->rates);
    json_t *routines = put(root, "choices", json_object());
    for (int kind = 0; kind < FACTORIZATIONS; kind++) {
        for (int precision = 0; precision < PRECISIONS; precision++) {
            const struct choices *choices = &table->choices[kind][precision];
            if (choices->class_count || choices->gpus.size)
                put_choices(put(routines, routine_name(kind, precision), json_object()), choices);
        }
    }
    if (json_dumpf(root, out, JSON_INDENT(2) | JSON_REAL_PRECISION(4)) != 0 && !ferror(out))
        fail(EXIT_BAD_INPUT, "out of memory for the profile");
    fputc('\n', out);
    json_decref(root);
}
