#include "tools/ashlar/commands/commands.h"

#include "autotune/tuner.h"
#include "tools/ashlar/scaling/results.h"
#include "tools/common/failure.h"
#include "tools/common/report.h"

#include <inttypes.h>
#include <stdlib.h>

struct request {
    const char *path;
    struct routines routines;
    struct list sizes, cores, gpus; /* an empty one means all */
    enum array_kind array;
    bool tune, householder;
};

static struct request parse(int argc, char **argv)
{
    static const char *const arrays[] = {
        [ARRAY_PAGEABLE] = "pageable", [ARRAY_PINNED] = "pinned", [ARRAY_DEVICE] = "device", NULL};
    struct request request = {.sizes = {5, {2000, 4000, 10000, 20000, 34560}}};
    const char *precisions = "d", *method = "all", *array = "pageable";
    const struct parameter parameters[] = {
        {"size", 'n', .list = &request.sizes, .least = 1, .most = LARGEST_ORDER},
        {"cores", .list = &request.cores, .least = 1, .most = 4096},
        {"gpus", .list = &request.gpus, .most = MAX_GPUS},
        {"precision", .text = &precisions},
        {"method", .text = &method},
        {"array", .text = &array},
        {"householder", .flag = &request.householder},
        {"tune", .flag = &request.tune},
        {0}};
    request.path = *read_options(&predict_subcommand, argc, argv, parameters, 1, 1);
    request.array = one_of("--array", array, arrays);
    request.routines = chosen_routines(precisions, method);
    return request;
}

/* A table may be older than LU. A core's panel then runs at the rate of potrf, and a GPU's, which
 * waits for each pivot, at a quarter of it, as in h100.json. Returns whether one was made up. */
static bool estimate_lu_panels(struct machine_rates *machine, enum precision precision)
{
    bool estimated = false;
    for (int model = -1; model < machine->model_count; model++) {
        struct processor *processor = model < 0 ? &machine->core : &machine->models[model];
        if (curve_of(processor, precision, WORK_GETRF)->count)
            continue;
        struct curve *curve = &processor->curves[precision][WORK_GETRF];
        *curve = *curve_of(processor, precision, WORK_POTRF);
        for (int i = 0; model >= 0 && i < curve->count; i++)
            curve->points[i].rate /= 4;
        estimated = true;
    }
    return estimated;
}

static void check_table(const struct request *request, const struct machine_rates *machine)
{
    if (request->array == ARRAY_DEVICE && machine->gpu_count == 0)
        fail(EXIT_BAD_INPUT, "--array is device, but %s has no GPU", request->path);
    for (int i = 0; i < request->gpus.count; i++)
        if (request->gpus.values[i] > machine->gpu_count)
            fail(EXIT_BAD_INPUT, "--gpus is %" PRId64 ", but %s has %d", request->gpus.values[i],
                 request->path, machine->gpu_count);
    for (int i = 0; i < request->routines.count; i++) {
        const struct routine r = request->routines.list[i];
        for (int model = -1; model < machine->model_count; model++) {
            const struct processor *processor =
                model < 0 ? &machine->core : &machine->models[model];
            if (!has_rates(processor, r.kind, r.precision))
                fail(EXIT_BAD_INPUT, "%s: %s lacks a rate that %s needs", request->path,
                     processor->name, routine_name(r.kind, r.precision));
        }
    }
}

static void predict_one(struct rig *rig, const struct request *request, struct routine routine,
                        int64_t n)
{
    for (int c = 0; c < max64(request->cores.count, 1); c++) {
        for (int g = 0; g < max64(request->gpus.count, 1); g++) {
            struct setting setting = {.options = rig->environment,
                                      .array = request->array,
                                      .methods_off = request->householder ? FAST_PANELS : 0};
            OPTION(setting, NUM_THREADS) =
                request->cores.count ? request->cores.values[c] : rig->cores;
            if (request->gpus.count)
                OPTION(setting, GPUS) =
                    (int64_t)first_gpus(rig->gpus, (int)request->gpus.values[g]);
            const struct trial trial = run_trial(rig, routine, n, setting);
            const struct result result = result_of(
                &trial, routine, n, (int)OPTION(setting, NUM_THREADS), &rig->table->rates);
            print_result(&result);
            if (OPTION(setting, GPUS) > 0 && rig->gpus && !trial.gpus)
                printf("%8sthe GPUs are too small, or have no columns\n", "");
        }
    }
}

static void run_predict(int argc, char **argv)
{
    const struct request request = parse(argc, argv);
    char cause[CAUSE_BYTES], text[MACHINE_TEXT_BYTES];
    struct table *table = allocate(1, sizeof *table);
    if (!ashlar_private_table_read(request.path, table, cause))
        fail(EXIT_BAD_INPUT, "%s: %s", request.path, cause);
    bool estimated = false;
    for (int i = 0; i < request.routines.count; i++)
        if (request.routines.list[i].kind == FACTOR_LU)
            estimated |= estimate_lu_panels(&table->rates, request.routines.list[i].precision);
    check_table(&request, &table->rates);
    struct rig rig;
    rig_open_predicted(&rig, table);

    puts("PREDICTION from a table of rates, on a virtual clock. Nothing below was measured.");
    report(stdout, "machine", "%s", machine_text(&table->rates, text));
    report(stdout, "assumed", "%d of the table's numbers; %d are published", table->assumed,
           table->published);
    if (estimated)
        report(stdout, "estimate",
               "LU's panels, from Cholesky's: the table lacks a rate for getrf");
    int64_t largest = 0;
    for (int s = 0; s < request.sizes.count; s++)
        largest = max64(largest, request.sizes.values[s]);
    for (int i = 0; request.tune && rig.gpus && i < request.routines.count; i++) {
        const struct routine routine = request.routines.list[i];
        report_gpu_choice(&rig, routine, search_gpus(&rig, routine, max64(largest, 256), 1));
    }
    print_heading(false);
    for (int i = 0; i < request.routines.count; i++)
        for (int s = 0; s < request.sizes.count; s++)
            predict_one(&rig, &request, request.routines.list[i], request.sizes.values[s]);
    rig_close(&rig);
    free(table);
}

const struct subcommand predict_subcommand = {
    .name = "predict",
    .arguments = " MACHINE.json [OPTIONS]",
    .summary = "Predict the speed of a machine from its table of rates",
    .details =
        "Runs the real task graph and scheduler on a virtual clock. The table is a profile\n"
        "from 'ashlar tune', or one of those in share/ashlar/machines.\n\n"
        "  -n, --size N,...      Orders to 200000 (default 2000,4000,10000,20000,34560)\n"
        "  --cores C,...         Core counts (default: the table's)\n"
        "  --gpus G,...          GPU counts (default: all, where they pay)\n"
        "  --precision LETTERS   Any of s, d, c and z (default d)\n"
        "  --method METHOD       cholesky, qr, lu, all (default), or both for the first two\n"
        "  --array KIND          Where the matrix is: pageable (default), pinned or device\n"
        "  --householder         QR panels by cuSOLVER, as for an ill-conditioned matrix\n"
        "  --tune                First search for B and B_h at the largest order\n",
    .run = run_predict,
};
