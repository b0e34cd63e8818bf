/* Traces and time totals, on the host or, with ASHLAR_GPUS=1, on that simulated GPU too. */
#include <ashlar/ashlar.h>
#include <ctype.h>
#include <jansson.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/testing.h"

enum { N = 96, TILE = 32, HOST_WIDTH = 16, GPU = 1 };

static char folder[] = "/tmp/ashlar-trace-XXXXXX";

static bool has_gpu(void)
{
    return getenv("ASHLAR_GPUS") != NULL;
}

static ashlar_context *new_context(const char *trace)
{
    ashlar_context *context;
    expect_equal(ashlar_context_create(&context), ASHLAR_SUCCESS);
    ashlar_set_option(context, ASHLAR_OPTION_NUM_THREADS, 3);
    ashlar_set_option(context, ASHLAR_OPTION_TILE, TILE);
    ashlar_set_option(context, ASHLAR_OPTION_HOST_WIDTH, HOST_WIDTH);
    if (!has_gpu())
        ashlar_set_option(context, ASHLAR_OPTION_GPUS, 0);
    if (trace)
        expect_equal(ashlar_set_trace(context, trace), ASHLAR_SUCCESS);
    return context;
}

static double *dominant_matrix(void)
{
    double *a = allocate((int64_t)N * N, sizeof *a);
    for (int i = 0; i < N * N; i++)
        a[i] = i % (N + 1) ? 1 : 2 * N;
    return a;
}

static ashlar_status factor(ashlar_context *context)
{
    double *a = dominant_matrix();
    ashlar_status status = ashlar_dpotrf(context, ASHLAR_COL_MAJOR, 'L', N, a, N, NULL);
    free(a);
    return status;
}

static const char *text_of(const json_t *event, const char *key)
{
    const char *text = json_string_value(json_object_get(event, key));
    return text ? text : "";
}

static double number_of(const json_t *event, const char *key)
{
    return json_number_value(json_object_get(event, key));
}

static json_t *load_events(const char *path)
{
    json_error_t error;
    json_t *root = json_load_file(path, 0, &error);
    describe_case("%s: %s", path, error.text);
    json_t *events = json_incref(json_object_get(root, "traceEvents"));
    expect(json_is_array(events));
    json_decref(root);
    return events;
}

static int count_named(const char *path, const char *name)
{
    json_t *events = load_events(path);
    int count = 0;
    for (size_t i = 0; i < json_array_size(events); i++)
        count += strcmp(text_of(json_array_get(events, i), "name"), name) == 0;
    json_decref(events);
    return count;
}

static const char *lane_name(const json_t *events, double lane)
{
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (*text_of(event, "ph") == 'M' && number_of(event, "tid") == lane)
            return text_of(json_object_get(event, "args"), "name");
    }
    return "";
}

static double time_of(ashlar_time time, int64_t place)
{
    double seconds = NAN;
    expect_equal(ashlar_last_time(time, place, &seconds), ASHLAR_SUCCESS);
    return seconds;
}

static int64_t statistic(ashlar_statistic which)
{
    int64_t value = -1;
    ashlar_last_statistic(which, &value);
    return value;
}

static void expect_no_overlap(const json_t *events, size_t index)
{
    const json_t *event = json_array_get(events, index);
    for (size_t i = 0; i < index; i++) {
        const json_t *earlier = json_array_get(events, i);
        if (number_of(earlier, "tid") == number_of(event, "tid"))
            expect(number_of(earlier, "ts") + number_of(earlier, "dur") <=
                   number_of(event, "ts") + 0.01);
    }
}

static void a_trace_has_every_task_in_its_lane_and_agrees_with_the_totals(void **state)
{
    (void)state;
    ashlar_context *context = new_context("t.json");
    expect_equal(factor(context), ASHLAR_SUCCESS);
    json_t *events = load_events("t.json");
    int64_t kernels = 0;
    double host = 0, upload = 0, download = 0, call = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const char *name = text_of(event, "name"),
                   *lane = lane_name(events, number_of(event, "tid"));
        const double seconds = 1e-6 * number_of(event, "dur");
        call += strcmp(name, "dpotrf") == 0 ? seconds : 0;
        if (*text_of(event, "ph") != 'X' || strcmp(name, "dpotrf") == 0)
            continue;
        expect(*lane);
        expect_no_overlap(events, i);
        kernels += strstr("POTF2 TRSM GSMM", name) != NULL;
        host += strncmp(lane, "GPU 1 ", 6) != 0 ? seconds : 0;
        upload += strcmp(lane, "GPU 1 upload") == 0 ? seconds : 0;
        download += strcmp(lane, "GPU 1 download") == 0 ? seconds : 0;
    }
    expect_equal(kernels,
                 statistic(ASHLAR_STATISTIC_HOST_TASKS) + statistic(ASHLAR_STATISTIC_GPU_TASKS));
    expect(fabs(call - time_of(ASHLAR_TIME_WALL, ASHLAR_HOST)) < 1e-9);
    expect(fabs(host - time_of(ASHLAR_TIME_KERNELS, ASHLAR_HOST) -
                time_of(ASHLAR_TIME_COPIES, ASHLAR_HOST)) < 1e-9);
    expect(fabs(upload - time_of(ASHLAR_TIME_UPLOAD, GPU)) < 1e-9);
    expect(fabs(download - time_of(ASHLAR_TIME_DOWNLOAD, GPU)) < 1e-9);
    expect(has_gpu() == (upload > 0) && has_gpu() == (download > 0));
    json_decref(events);
    ashlar_context_destroy(context);
}

/* How often tasks of one name cover each element of a matrix of order N. */
struct cover {
    int count[N][N];
};

static struct cover cover_of(const json_t *events, const char *name, const char *matrix)
{
    struct cover cover = {0};
    for (size_t k = 0; k < json_array_size(events); k++) {
        const json_t *event = json_array_get(events, k), *args = json_object_get(event, "args");
        const int row = (int)number_of(args, "row"), rows = (int)number_of(args, "rows");
        const int col = (int)number_of(args, "col"), cols = (int)number_of(args, "cols");
        char tile[32];
        snprintf(tile, sizeof tile, "%s(%d,%d)", matrix, row / TILE, col / TILE);
        if (strcmp(text_of(event, "name"), name) != 0 || strcmp(text_of(args, "tile"), tile) != 0)
            continue;
        assert_true(row + rows <= N && col + cols <= N);
        for (int i = row; i < row + rows; i++)
            for (int j = col; j < col + cols; j++)
                cover.count[i][j]++;
    }
    return cover;
}

static void expect_tiles_named(const json_t *events)
{
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        describe_case("%s", text_of(event, "name"));
        if (isupper(*text_of(event, "name")))
            expect(*text_of(json_object_get(event, "args"), "tile"));
    }
}

static void a_trace_names_each_tasks_tile(void **state)
{
    (void)state;
    ashlar_context *context = new_context("tiles.json");
    double *a = dominant_matrix(), *b = dominant_matrix();
    expect_equal(ashlar_dposv(context, ASHLAR_COL_MAJOR, 'L', N, N, a, N, b, N, NULL), 0);
    json_t *events = load_events("tiles.json");
    expect_tiles_named(events);
    const struct cover factored = cover_of(events, "POTF2", "A"),
                       solved = cover_of(events, "TRSM", "A"), x = cover_of(events, "TRSM", "B"),
                       uploaded = cover_of(events, "UPLOAD", "A");
    for (int i = 0; i < N; i++) {
        for (int j = 0; j <= i; j++) {
            expect_equal(factored.count[i][j] + solved.count[i][j], 1);
            expect(x.count[i][j] == 2 && x.count[j][i] == 2); /* by L, and by its transpose */
            if (j % TILE >= HOST_WIDTH)
                expect(has_gpu() == (uploaded.count[i][j] > 0));
        }
    }
    json_decref(events);
    free(a), free(b);
    ashlar_context_destroy(context);
}

/* These make some of their tasks of views, with no blocks. */
static void tiles_are_named_in_any_routine_and_layout(void **state)
{
    (void)state;
    for (int layout = ASHLAR_ROW_MAJOR; layout <= ASHLAR_COL_MAJOR; layout++) {
        ashlar_context *context = new_context("others.json");
        double *a = dominant_matrix(), *b = dominant_matrix(), *c = dominant_matrix(), tau[N];
        int64_t pivots[N], rank;
        expect_equal(ashlar_dgesv(context, layout, N, N, a, N, pivots, b, N, NULL), 0);
        expect_equal(ashlar_dgeqrf(context, layout, N, N, a, N, tau), 0);
        expect_equal(ashlar_dpstrf(context, layout, 'L', N, c, N, pivots, &rank, -1), 0);
        json_t *events = load_events("others.json");
        expect_tiles_named(events);
        const struct cover stored = cover_of(events, "STORE", "A");
        for (int i = 0; i < N; i++)
            for (int j = 0; j < i; j++)
                expect_equal(stored.count[i][j], 1);
        json_decref(events);
        free(a), free(b), free(c);
        ashlar_context_destroy(context);
    }
}

static double sum_of_parts(int64_t place)
{
    return time_of(ASHLAR_TIME_KERNELS, place) + time_of(ASHLAR_TIME_COPIES, place) +
           time_of(ASHLAR_TIME_IDLE, place);
}

static void totals_need_timing_and_add_up_to_the_wall_time(void **state)
{
    (void)state;
    ashlar_context *context = new_context(NULL);
    double seconds;
    factor(context);
    expect_equal(ashlar_last_time(ASHLAR_TIME_WALL, ASHLAR_HOST, &seconds), ASHLAR_ERROR_SETTING);
    ashlar_set_option(context, ASHLAR_OPTION_TIMING, 1);
    factor(context);
    const double wall = time_of(ASHLAR_TIME_WALL, ASHLAR_HOST);
    const double threads = (double)statistic(ASHLAR_STATISTIC_THREADS);
    expect(fabs(sum_of_parts(ASHLAR_HOST) - threads * wall) < 1e-9);
    expect(fabs(sum_of_parts(GPU) - has_gpu() * wall) < 1e-9 && sum_of_parts(0) == 0);
    expect(has_gpu() == (time_of(ASHLAR_TIME_KERNELS, GPU) > 0));
    expect(time_of(ASHLAR_TIME_BUSIEST, ASHLAR_HOST) <= wall);
    expect(threads * time_of(ASHLAR_TIME_BUSIEST, ASHLAR_HOST) >=
           time_of(ASHLAR_TIME_KERNELS, ASHLAR_HOST));
    expect_equal(ashlar_last_time(7, 0, &seconds), ASHLAR_ERROR_ARGUMENT);
    expect_equal(ashlar_last_time(ASHLAR_TIME_WALL, 63, &seconds), ASHLAR_ERROR_ARGUMENT);
    expect_equal(ashlar_last_time(ASHLAR_TIME_WALL, 0, NULL), ASHLAR_ERROR_ARGUMENT);
    ashlar_context_destroy(context);
}

static void thousands_of_calls_take_no_more_memory(void **state)
{
    (void)state;
    ashlar_context *context = new_context("many.json");
    ashlar_set_option(context, ASHLAR_OPTION_GPUS, 0);
    ashlar_set_option(context, ASHLAR_OPTION_NUM_THREADS, 1);
    factor(context);
    const struct mallinfo2 before = mallinfo2();
    for (int i = 0; i < repeats(2000); i++)
        factor(context);
    const struct mallinfo2 after = mallinfo2();
    expect(after.uordblks + after.hblkhd <= before.uordblks + before.hblkhd + 4096);
    expect_equal(count_named("many.json", "dpotrf"), repeats(2000) + 1);
    ashlar_context_destroy(context);
}

static void *factor_with_own_context(void *unused)
{
    ashlar_context *context;
    if (ashlar_context_create(&context))
        return unused;
    ashlar_set_option(context, ASHLAR_OPTION_TILE, TILE);
    for (int i = 0; i < 5; i++)
        factor(context);
    ashlar_context_destroy(context);
    return unused;
}

static void contexts_share_the_variables_file_and_add_to_it(void **state)
{
    (void)state;
    setenv("ASHLAR_TRACE", "shared-%p.json", 1);
    pthread_t threads[3];
    for (int i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, factor_with_own_context, NULL);
    for (int i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    factor_with_own_context(NULL);
    unsetenv("ASHLAR_TRACE");
    char path[64];
    snprintf(path, sizeof path, "shared-%d.json", (int)getpid());
    expect_equal(count_named(path, "dpotrf"), 20);
}

/* Returns the child's id. It has one thread, which a sanitizer allows after a fork. */
static pid_t factor_in_child(ashlar_context *context, int calls, rlim_t largest_file)
{
    ashlar_set_option(context, ASHLAR_OPTION_NUM_THREADS, 1);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){largest_file, largest_file});
        while (calls > 0 && factor(context) == ASHLAR_SUCCESS)
            calls--;
        _exit(calls);
    }
    int status = -1;
    waitpid(child, &status, 0);
    expect_equal(status, 0);
    return child;
}

static void a_child_writes_its_own_file_which_stays_whole_on_a_full_disk(void **state)
{
    (void)state;
    ashlar_context *context = new_context("parent.json");
    char path[64];
    factor(context);
    snprintf(path, sizeof path, "parent.json.%d", (int)factor_in_child(context, 2, 1 << 20));
    expect_equal(count_named(path, "dpotrf"), 2);
    snprintf(path, sizeof path, "parent.json.%d", (int)factor_in_child(context, 50, 20000));
    expect(count_named(path, "dpotrf") > 0 && count_named(path, "dpotrf") < 50);
    factor(context);
    expect_equal(ashlar_set_trace(context, NULL), ASHLAR_SUCCESS);
    factor(context);
    expect_equal(count_named("parent.json", "dpotrf"), 2);
    ashlar_context_destroy(context);
}

/* Whatever a program writes to a stream that it has closed must fail. */
static void with_standard_streams_closed_the_trace_is_whole(void **state)
{
    (void)state;
    for (int first = STDIN_FILENO; first <= STDERR_FILENO; first++) {
        int status = -1;
        fflush(NULL);
        pid_t child = fork();
        if (child == 0) {
            for (int stream = first; stream <= STDERR_FILENO; stream++)
                close(stream);
            ashlar_context *context = new_context("closed.json");
            ashlar_set_option(context, ASHLAR_OPTION_NUM_THREADS, 1);
            _exit(factor(context) || write(first, "output", 6) >= 0);
        }
        waitpid(child, &status, 0);
        expect_equal(status, 0);
        json_decref(load_events("closed.json"));
    }
}

static void a_path_that_cannot_be_written_is_named(void **state)
{
    (void)state;
    setenv("ASHLAR_TRACE", "absent/t.json", 1);
    ashlar_context *context = new_context(NULL);
    unsetenv("ASHLAR_TRACE");
    expect_equal(factor(context), ASHLAR_ERROR_SETTING);
    expect(strstr(ashlar_last_error(), "ASHLAR_TRACE is \"absent/t.json\""));
    expect_equal(ashlar_set_trace(context, "/dev/null"), ASHLAR_SUCCESS);
    expect_equal(ashlar_set_trace(context, "/dev/full"), ASHLAR_ERROR_SETTING);
    expect(strstr(ashlar_last_error(), "No space"));
    expect_equal(factor(context), ASHLAR_SUCCESS);
    ashlar_context_destroy(context);
}

static int enter_folder(void **state)
{
    (void)state;
    return !mkdtemp(folder) || chdir(folder);
}

static int remove_folder(void **state)
{
    (void)state;
    char command[64];
    snprintf(command, sizeof command, "rm -r %s", folder);
    return system(command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_has_every_task_in_its_lane_and_agrees_with_the_totals),
        cmocka_unit_test(a_trace_names_each_tasks_tile),
        cmocka_unit_test(tiles_are_named_in_any_routine_and_layout),
        cmocka_unit_test(totals_need_timing_and_add_up_to_the_wall_time),
        cmocka_unit_test(thousands_of_calls_take_no_more_memory),
        cmocka_unit_test(contexts_share_the_variables_file_and_add_to_it),
        cmocka_unit_test(a_child_writes_its_own_file_which_stays_whole_on_a_full_disk),
        cmocka_unit_test(with_standard_streams_closed_the_trace_is_whole),
        cmocka_unit_test(a_path_that_cannot_be_written_is_named),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
