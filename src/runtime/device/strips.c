#include "runtime/device/strips.h"

#include "runtime/device/site.h"

enum { GUESTS_IN_CORE = 3, GUESTS_OUT_OF_CORE = 2 };

static bool has_strips(const struct matrix *matrix)
{
    return matrix->use != MATRIX_ON_HOST && !is_in_place(matrix);
}

static bool is_batched(const struct matrix *matrix)
{
    return has_strips(matrix) && (matrix->use == MATRIX_FACTORED || matrix->use == MATRIX_UPDATED);
}

/* The strips of a matrix that is not the favoured one, out of core. */
static int64_t fewest_strips(const struct matrix *matrix, int place)
{
    int64_t ample = matrix->replicas[place].ample;
    return matrix->use == MATRIX_SMALL ? ample : min64(ample, GUESTS_OUT_OF_CORE);
}

static int64_t strip_bytes(const struct matrix *matrix, int64_t first_row)
{
    return scratch_view_bytes(matrix->home.precision, matrix->home.rows - first_row,
                              min64(matrix->tiling.tile, matrix->home.cols));
}

static void lay_out_replica(const struct matrix *matrix, int place, struct carver *host)
{
    int64_t columns = top_columns(matrix), across = tiles_across(&matrix->tiling);
    struct strip *strips = carve(host, columns * (int64_t)sizeof *strips);
    struct strip **holder = carve(host, columns * (int64_t)sizeof(struct strip *));
    struct range *valid = carve(host, columns * across * (int64_t)sizeof *valid);
    if (!host->base)
        return;
    matrix->replicas[place] = (struct replica){.strips = strips, .holder = holder};
    for (int64_t i = 0; i < columns; i++) {
        strips[i] = (struct strip){.column = -1, .valid = valid + i * across};
        holder[i] = NULL;
    }
}

void strips_lay_out_host(struct fleet *fleet, struct carver *host)
{
    int gpus = fleet->count;
    FOR_MATRICES (matrix, fleet) {
        matrix->replicas = carve(host, gpus * (int64_t)sizeof(struct replica));
        matrix->batch = everything();
        for (int place = 0; place < gpus; place++)
            lay_out_replica(matrix, place, host);
    }
}

static int64_t ample_strips(const struct fleet *fleet, const struct matrix *matrix, int place)
{
    if (matrix->use == MATRIX_SMALL)
        return top_columns(matrix);
    int64_t count = matrix->use == MATRIX_UPDATED ? 0 : GUESTS_IN_CORE;
    for (int64_t column = 0; is_written(matrix) && column < top_columns(matrix); column++)
        count += gpu_of_column(&fleet->planned, column) == place;
    return has_strips(matrix) ? min64(max64(count, 1), top_columns(matrix)) : 0;
}

struct arena_sizes strips_sizes(struct fleet *fleet, int place)
{
    struct arena_sizes sizes = {0};
    FOR_MATRICES (matrix, fleet) {
        int64_t ample = matrix->replicas[place].ample = ample_strips(fleet, matrix, place);
        int64_t bytes = strip_bytes(matrix, 0);
        bool batched = is_batched(matrix);
        sizes.ample += ample * bytes;
        sizes.worthwhile += bytes * (batched ? min64(ample, fleet->plan->worthwhile_strips)
                                             : fewest_strips(matrix, place));
        sizes.least +=
            bytes * (batched ? min64(ample, LEAST_STRIPS) : fewest_strips(matrix, place));
    }
    return sizes;
}

/* How many strips a matrix gets while `favoured` is worked through from `first_row` down. */
static int64_t strip_count(const struct fleet *fleet, int place, const struct matrix *matrix,
                           const struct matrix *favoured, int64_t first_row)
{
    const struct site *site = &fleet->sites[place];
    int64_t ample = matrix->replicas[place].ample, bytes = site->strip_bytes;
    if (site->in_core)
        return ample;
    if (matrix != favoured)
        return fewest_strips(matrix, place);
    for (const struct matrix *other = fleet->matrices;
         other < fleet->matrices + fleet->matrix_count; other++)
        if (other != matrix)
            bytes -= strip_count(fleet, place, other, favoured, 0) * strip_bytes(other, 0);
    return min64(bytes / strip_bytes(matrix, first_row), top_columns(matrix));
}

static void cut(struct fleet *fleet, int place, const struct matrix *favoured, int64_t first_row)
{
    struct site *site = &fleet->sites[place];
    struct carver memory = {.base = site->strip_base};
    site->favoured = favoured;
    FOR_MATRICES (matrix, fleet) {
        struct replica *replica = &matrix->replicas[place];
        replica->first_row = matrix == favoured ? first_row : 0;
        replica->count = strip_count(fleet, place, matrix, favoured, first_row);
        replica->side_by_side = fleet->count == 1 && site->in_core && is_batched(matrix);
        int64_t step = strip_bytes(matrix, replica->first_row);
        char *first = carve(&memory, replica->count * step);
        if (replica->side_by_side)
            step = padded_ld(matrix->home.precision, matrix->home.rows) * matrix->tiling.tile *
                   element_bytes(matrix->home.precision);
        for (int64_t s = 0; s < replica->count; s++)
            replica->strips[s].data = first + s * step;
    }
}

void strips_place(struct fleet *fleet, int place, char *base, int64_t bytes)
{
    struct site *site = &fleet->sites[place];
    site->strip_base = base;
    site->strip_bytes = bytes;
    site->in_core = bytes >= strips_sizes(fleet, place).ample;
    const struct matrix *favoured = NULL;
    FOR_MATRICES (matrix, fleet)
        if (!favoured && is_batched(matrix))
            favoured = matrix;
    cut(fleet, place, favoured, 0);
}

static void vacate(struct replica *replica, struct strip *strip)
{
    if (strip->column >= 0)
        replica->holder[strip->column] = NULL;
    *strip = (struct strip){.data = strip->data, .column = -1, .valid = strip->valid};
}

static void evict(struct fleet *fleet, struct matrix *matrix, int place, struct strip *strip)
{
    if (strip->dirty)
        fleet_publish(
            fleet, matrix,
            top_tile(&matrix->tiling, strip->column * matrix->tiling.tile, matrix->home.cols));
    vacate(&matrix->replicas[place], strip);
}

/* Dependencies are found within one strip, by rows and columns. These tasks carry them through the
 * strips' bytes, from those of one cut to those of the next. */
static void hand_over_strips(struct fleet *fleet, int place)
{
    static const struct kernel handover = {"HANDOVER", WORK_COPY, KERNEL_COPY, .run = NULL};
    const struct site *site = &fleet->sites[place];
    FOR_MATRICES (matrix, fleet) {
        struct replica *replica = &matrix->replicas[place];
        for (struct strip *strip = replica->strips; strip < replica->strips + replica->count;
             strip++) {
            evict(fleet, matrix, place, strip);
            int64_t offset = strip->data - site->strip_base;
            struct range bytes = range(offset, offset + strip_bytes(matrix, replica->first_row));
            struct task task = {.kernel = &handover, .place = HOST, .priority = PRIORITY_STAGING};
            task_add_access(&task, strip->data, everything(), everything(), true);
            task_add_access(&task, site, bytes, everything(), true);
            engine_submit(fleet->engine, &task);
        }
    }
}

static void cut_again(struct fleet *fleet, int place, const struct matrix *favoured,
                      int64_t first_row)
{
    const struct site *site = &fleet->sites[place];
    if (site->in_core || !(fleet->sound >> place & 1) ||
        (site->favoured == favoured && favoured->replicas[place].first_row == first_row))
        return;
    hand_over_strips(fleet, place);
    cut(fleet, place, favoured, first_row);
    hand_over_strips(fleet, place);
}

bool fleet_has_side_by_side(const struct fleet *fleet, const struct matrix *matrix)
{
    return fleet->count == 1 && matrix->tiling.host_width == 0 &&
           (is_in_place(matrix) || matrix->replicas[0].side_by_side);
}

/* A lone GPU that keeps every panel of a full matrix starts with a few columns at a time. It then
 * has work that needs no later column while those are still on their way up. */
static bool starts_narrow(const struct fleet *fleet, const struct matrix *matrix)
{
    return fleet_has_side_by_side(fleet, matrix) && matrix->use == MATRIX_FACTORED &&
           matrix->home.shape == SHAPE_FULL && matrix->home_kind != ARRAY_DEVICE;
}

/* It follows the planned distribution, so that a run after a fault has the same batches. */
static int64_t batch_end(const struct fleet *fleet, const struct matrix *matrix, int64_t from,
                         int64_t first_row)
{
    if (starts_narrow(fleet, matrix))
        return top_tile(&matrix->tiling, from + from / 2, matrix->home.cols).end;
    int64_t left[MAX_GPUS] = {0};
    for (int place = 0; place < fleet->count; place++) {
        int64_t count = strip_count(fleet, place, matrix, matrix, first_row);
        bool holds_all = count >= matrix->replicas[place].ample;
        int64_t guests = count < ROOMY_STRIPS ? 1 : GUESTS_OUT_OF_CORE;
        left[place] = count - (holds_all || matrix->use == MATRIX_UPDATED ? 0 : guests);
    }
    int64_t column = from / matrix->tiling.tile;
    while (column < top_columns(matrix) && left[gpu_of_column(&fleet->planned, column)]-- > 0)
        column++;
    return min64(column * matrix->tiling.tile, matrix->home.cols);
}

struct range fleet_next_batch(struct fleet *fleet, struct matrix *matrix, struct range previous)
{
    struct range batch = range(previous.end, matrix->home.cols);
    if (fleet->count == 0 || !is_batched(matrix))
        return batch;
    fleet_publish(fleet, matrix, previous);
    int64_t first_row = matrix->home.shape == SHAPE_LOWER && !is_empty(batch) ? batch.begin : 0;
    if (!is_empty(batch))
        batch.end = batch_end(fleet, matrix, batch.begin, first_row);
    for (int place = 0; place < fleet->count; place++)
        cut_again(fleet, place, matrix, first_row);
    matrix->batch = is_empty(batch) ? everything() : batch;
    return batch;
}

/* The lowest goes first: an empty strip, a guest, a column of the batch, an unfinished one. */
static int worth(const struct fleet *fleet, const struct matrix *matrix, int place,
                 const struct strip *strip)
{
    int64_t col = strip->column * matrix->tiling.tile;
    if (strip->column < 0)
        return 0;
    if (strip->last_use > fleet->task_began)
        return 4;
    bool kept = is_written(matrix) && gpu_of_column(&fleet->owners, strip->column) == place &&
                (fleet->sites[place].in_core || overlaps(matrix->batch, range(col, col + 1)));
    return strip->dirty ? 3 : kept ? 2 : 1;
}

static struct strip *least_missed(const struct fleet *fleet, const struct matrix *matrix, int place)
{
    const struct replica *replica = &matrix->replicas[place];
    struct strip *least = replica->strips;
    for (struct strip *strip = least + 1; strip < replica->strips + replica->count; strip++) {
        int gain = worth(fleet, matrix, place, least) - worth(fleet, matrix, place, strip);
        if (gain > 0 || (gain == 0 && strip->last_use < least->last_use))
            least = strip;
    }
    return least;
}

struct strip *strip_claim(struct fleet *fleet, struct matrix *matrix, int place, int64_t col)
{
    struct strip *strip = strip_of(matrix, place, col);
    if (!strip) {
        struct replica *replica = &matrix->replicas[place];
        strip = replica->side_by_side ? &replica->strips[col / matrix->tiling.tile]
                                      : least_missed(fleet, matrix, place);
        evict(fleet, matrix, place, strip);
        strip->column = col / matrix->tiling.tile;
        replica->holder[strip->column] = strip;
        for (int64_t i = 0; i < tiles_across(&matrix->tiling); i++)
            strip->valid[i] = range(0, 0);
    }
    strip->last_use = ++fleet->strip_uses;
    return strip;
}

void strips_next_task(struct fleet *fleet)
{
    fleet->task_began = fleet->strip_uses;
}

void strips_forget(struct fleet *fleet)
{
    FOR_MATRICES (matrix, fleet)
        for (int place = 0; place < fleet->count; place++)
            for (int64_t s = 0; s < matrix->replicas[place].count; s++)
                vacate(&matrix->replicas[place], &matrix->replicas[place].strips[s]);
}

struct view use_device_block(struct task *task, struct device_block d, bool writes)
{
    struct block b = d.block;
    struct view home = b.matrix->home;
    const struct replica *replica = &b.matrix->replicas[d.place];
    char *data = replica->side_by_side ? replica->strips[0].data : d.strip->data;
    int64_t first_col = replica->side_by_side ? 0 : d.strip->column * b.matrix->tiling.tile;
    struct range cols = range(b.cols.begin - first_col, b.cols.end - first_col);
    struct view whole = view_of(home.precision, data, 0, 0,
                                padded_ld(home.precision, home.rows - replica->first_row));
    note_subject(task, b);
    task_add_access(task, data, b.rows, cols, writes);
    return view_block(whole, b.rows.begin - replica->first_row, cols.begin, length(b.rows),
                      length(cols));
}
