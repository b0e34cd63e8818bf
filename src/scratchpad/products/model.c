#include "scratchpad/products/model.h"

#include "scratchpad/products/percolation.h"

enum {
    /* With caches: the rows of a task, and the rows of C from which even a B that the micro-kernel
     * could take is packed, because every task would look up its pages again. */
    TASK_ROWS = 96,
    LONG_REUSE = 2048,

    /* A step's sum is made term by term, so its rounding errors grow with its depth. */
    MOST_DEPTH = 1536,

    /* A strip of B stays in the L1 cache. One that is stored by rows is twice as wide, so that
     * several lines are read from each. */
    STRIP_COLS = 16,

    /* Cycles to call a micro-kernel, and to hand a step from helpers to computing threads. */
    CALL_CYCLES = 40,
    STEP_CYCLES = 2000,

    /* An accelerator's own kernel has an unknown tile. It is taken to be this square, and to lose
     * the time of this much depth on each call. */
    DEVICE_TILE = 8,
    DEVICE_LOST_DEPTH = 64,

    /* More depth would leave it fewer steps to overlap, and its solves are slower than its
       products. */
    DEVICE_MOST_DEPTH = 4096,
    DEVICE_MOST_ORDER = 1024,
};

/* What the functions below work from. */
struct problem {
    const struct chip *chip;
    const struct product *p;
    int64_t m, n, k, element, tile_rows, tile_cols, threads;
};

static struct problem problem_of(const struct chip *chip, const struct product *p)
{
    const struct block_kernels *kernels = chip->algebra->kernels;
    bool on_device = chip->pad->dma.compute;
    return (struct problem){.chip = chip,
                            .p = p,
                            .m = p->c.rows,
                            .n = p->c.cols,
                            .k = max64(product_depth(p), 1),
                            .element = element_bytes(p->c.precision),
                            .tile_rows = on_device ? DEVICE_TILE : kernels->tile_rows,
                            .tile_cols = on_device ? DEVICE_TILE : kernels->tile_cols,
                            .threads = threads_for(chip, p)};
}

/* A block of A that has landed is compact already. Still, if it comes through a cache, a tile's
 * rows are slow to read unless they are whole lines. */
static bool a_is_slow(const struct problem *s, enum route route)
{
    bool cached = s->chip->capacity > s->chip->cache_bytes[1] / 2;
    return route == IN_PLACE || (cached && s->tile_rows * s->element % SCRATCH_ALIGNMENT != 0);
}

/* Whether the micro-kernel cannot take this side as it is stored, or would be slow to. It applies
 * a real factor and B's conjugation itself. An operand that is also C must be set aside. */
static bool needs_packing(const struct problem *s, enum side side, enum route route)
{
    bool needed = s->p->triangle != NO_SIDE;
    for (int term = 0; term < s->p->terms; term++) {
        const struct operand *o = &s->p->operands[term][side];
        needed |= moves_by_packing(s->chip->session, o->view.data);
        needed |= o->structure != GENERAL || o->factor.element || o->factor.im != 0;
        if (side == SIDE_A)
            needed |= should_pack_a(&o->view, a_is_slow(s, route) ? s->n : 0) || o->conjugate ||
                      s->chip->algebra->semiring;
        else
            needed |= should_pack_b(&o->view, s->m) || s->m > LONG_REUSE;
    }
    return needed && s->p->terms && !s->p->solve;
}

static enum route route_of_side(const struct problem *s, enum side side)
{
    const struct product *p = s->p;
    enum route route = UNUSED;
    for (int term = 0; term < p->terms && (!p->solve || side == p->triangle); term++)
        route = max64(route, route_of(s->chip, p->operands[term][side].view.data));
    return route == LANDED && s->chip->session->cores_read_global ? IN_PLACE : route;
}

/* Cores that make their own moves overlap nothing with a second buffer, and lose time by sharing
 * one. But small shares of the scratchpad move too much, and only percolation caps the helpers.
 * The answer must be the same for a triangle and for the pieces that it is cut into. */
static bool work_apart(const struct problem *s)
{
    const struct chip *chip = s->chip;
    return moves_by_packing(chip->session, s->p->c.data) &&
           (chip->threads == 1 || chip->capacity / chip->threads >= LEAST_SHARE) &&
           (chip->helpers == ASHLAR_AUTO || chip->helpers >= chip->threads);
}

static void choose_routes(const struct problem *s, struct plan *plan)
{
    const struct product *p = s->p;
    for (enum side side = SIDE_A; side < SIDES; side++)
        plan->routes[side] = route_of_side(s, side);
    plan->c_route = route_of(s->chip, p->c.data);
    if (plan->c_route == STAGED && !p->terms)
        plan->c_route = IN_PLACE;
    plan->apart = work_apart(s);
    bool packs_b = plan->routes[SIDE_B] == IN_PLACE && needs_packing(s, SIDE_B, IN_PLACE);
    int64_t strip_cols = p->operands[0][SIDE_B].view.adjoint ? 2 * STRIP_COLS : STRIP_COLS;
    plan->strip_cols = packs_b && plan->apart ? round_up(strip_cols, s->tile_cols) : 0;
    if (packs_b && !plan->apart)
        plan->routes[SIDE_B] = PACKED;
    plan->packs_a = plan->c_route != STAGED && needs_packing(s, SIDE_A, plan->routes[SIDE_A]);
}

static int64_t plain_bytes(const struct problem *s, int64_t rows, int64_t cols)
{
    return padded_ld(s->p->c.precision, rows) * cols * s->element;
}

static int64_t packed_bytes(const struct problem *s, int64_t rows, int64_t cols)
{
    return round_up(round_up(rows, s->tile_rows) * cols * s->element, SCRATCH_ALIGNMENT);
}

static int64_t take(struct layout *layout, int64_t bytes)
{
    layout->bytes += bytes;
    return layout->bytes - bytes;
}

/* A block lands in the orientation in which it is stored, which may be either. */
static void lay_out(const struct problem *s, struct plan *plan)
{
    struct layout *layout = &plan->layout;
    layout->bytes = 0;
    for (int buffer = 0; buffer < 2; buffer++) {
        for (enum side side = SIDE_A; side < SIDES; side++) {
            enum route route = plan->routes[side];
            int64_t width = side == SIDE_A ? plan->rows : plan->cols, depth = plan->depth;
            int64_t bytes = route >= PACKED
                                ? max64(plain_bytes(s, width, depth), plain_bytes(s, depth, width))
                                : 0;
            bool mirrored = route == LANDED && operand_is_mirrored(&s->p->operands[0][side]);
            layout->operands[buffer][side] = take(layout, bytes);
            layout->mirrors[buffer][side] = take(layout, mirrored ? bytes : 0);
        }
        int64_t c_bytes = plan->c_route >= LANDED ? plain_bytes(s, plan->rows, plan->cols) : 0;
        layout->c[buffer] = plan->apart && buffer > 0 ? layout->c[0] : take(layout, c_bytes);
    }
    layout->own_bytes =
        plan->packs_a ? packed_bytes(s, ceil_div(plan->rows, plan->down), plan->depth) : 0;
    if (s->p->solve && plan->c_route != STAGED)
        layout->own_bytes = packed_bytes(s, s->k, s->k) + packed_bytes(s, 1, s->k);
    layout->own = take(layout, layout->own_bytes * (plan->apart ? 1 : plan->threads));
    layout->strip = take(layout, plain_bytes(s, plan->depth, min64(plan->strip_cols, plan->cols)));
    layout->bytes *= plan->apart ? plan->threads : 1;
}

/* A task is some whole rows of the block if that gives every thread one, since no two then pack the
 * same part of A. Rows beside a triangle differ in work, so if they are few each thread gets
 * columns. A solve is not cut across its triangle, nor is C across rows that are also A. */
static void cut_into_parts(const struct problem *s, int64_t most_rows, struct plan *plan)
{
    if (plan->apart) {
        plan->down = plan->across = 1;
        plan->threads = (int)min64(s->threads, plan->blocks);
        return;
    }
    enum side triangle = s->p->triangle;
    int64_t down = min64(ceil_div(plan->rows, most_rows), MOST_PARTS / 2), across = 1;
    if (triangle == SIDE_A && (s->p->solve || down < 2 * s->threads)) {
        across = s->threads;
        down = s->p->solve ? 1 : min64(down, MOST_PARTS / across);
    } else if (triangle == SIDE_B || down >= s->threads) {
        down = round_up(down, s->threads);
    } else {
        across = ceil_div(s->threads, down);
    }
    bool on_device = plan->c_route == STAGED;
    plan->down = on_device ? 1 : min64(down, ceil_div(plan->rows, s->tile_rows));
    plan->across = on_device ? 1 : min64(across, ceil_div(plan->cols, s->tile_cols));
    plan->threads = (int)(on_device ? s->threads : min64(s->threads, plan->down * plan->across));
}

/* Cuts C into equal blocks of at most rows x cols. Those of a triangle are square, so that only the
 * ones on its diagonal are partial. */
static void set_block(const struct problem *s, int64_t rows, int64_t cols, struct plan *plan)
{
    bool square = s->p->c.shape != SHAPE_FULL;
    rows = square ? min64(rows, cols) : rows;
    int64_t unit = rows % s->tile_rows ? s->tile_cols : s->tile_rows;
    plan->rows = s->p->triangle == SIDE_A ? s->m : even_step(s->m, rows, unit);
    plan->cols = s->p->triangle == SIDE_B ? s->n
                 : square                 ? plan->rows
                                          : even_step(s->n, cols, s->tile_cols);
    int64_t down = ceil_div(s->m, plan->rows);
    plan->blocks = square ? down * (down + 1) / 2 : down * ceil_div(s->n, plan->cols);
}

/* A step is as deep as either cache allows: with a sliver of B in 3/4 of the L1, or a task's part
 * of A in half of the L2. */
static int64_t cached_depth(const struct problem *s)
{
    const int64_t *caches = s->chip->cache_bytes;
    int64_t bytes = max64(caches[0] * 3 / 4 / s->tile_cols, caches[1] / 2 / TASK_ROWS);
    return whole_tiles(min64(bytes / s->element, MOST_DEPTH), 8);
}

/* A task's part of A takes half of the L2 cache. A step's B takes half of the L3 if it is packed,
 * and otherwise an eighth, to span fewer pages. */
static void plan_for_caches(const struct problem *s, struct plan *plan)
{
    const int64_t *caches = s->chip->cache_bytes;
    struct cache_room room = {s->p->triangle != NO_SIDE ? s->k : cached_depth(s),
                              caches[1] / 2 / s->element,
                              caches[2] / (plan->routes[SIDE_B] == PACKED ? 2 : 8) / s->element};
    struct blocking most = blocking_of(room, s->k, s->tile_rows);
    plan->depth = most.depth;
    set_block(s, most.rows * (MOST_PARTS / 2), most.cols, plan);
    cut_into_parts(s, s->p->solve ? plan->rows : most.rows, plan);
    lay_out(s, plan);
}

static int64_t steps_of(const struct problem *s, const struct plan *plan)
{
    return max64(s->p->terms, 1) * ceil_div(s->k, plan->depth);
}

/* One thread's cycles for a step. For each unit of depth, a tile issues three vector multiply-adds
 * for each real column, and cannot go faster than one's latency. Then it loads and stores C. */
static double compute_cycles(const struct problem *s, const struct plan *plan)
{
    const struct chip *chip = s->chip;
    double vectors = 3 * (double)s->tile_cols;
    double issue = vectors * (is_complex(s->p->c.precision) ? 2 : 1) / chip->fma_units;
    double each = issue > chip->fma_latency ? issue : chip->fma_latency;
    double ends = plan->c_route == STAGED ? DEVICE_LOST_DEPTH * each
                                          : chip->fma_latency + 2 * vectors + CALL_CYCLES;
    int64_t tiles = ceil_div(plan->rows, s->tile_rows) * ceil_div(plan->cols, s->tile_cols);
    return (double)tiles * ((double)plan->depth * each + ends);
}

/* For a step, with its share of the block of C going both ways. */
static double moved_bytes(const struct problem *s, const struct plan *plan)
{
    int64_t width = (plan->routes[SIDE_A] >= PACKED ? plan->rows : 0) +
                    (plan->routes[SIDE_B] >= PACKED ? plan->cols : 0);
    int64_t block = plan->c_route >= LANDED ? 2 * plan->rows * plan->cols : 0;
    return (double)s->element *
           ((double)(width * plan->depth) + (double)block / (double)steps_of(s, plan));
}

/* For a step: what its computation tasks pack from global memory. */
static double gathered_bytes(const struct problem *s, const struct plan *plan)
{
    int64_t width =
        (plan->packs_a ? plan->rows * plan->across : 0) + (plan->strip_cols ? plan->cols : 0);
    return s->chip->session->cores_read_global ? (double)(s->element * width * plan->depth) : 0;
}

/* Threads that work apart take the blocks in rounds, and one on a triangle's diagonal is half. */
static double total_cycles(const struct problem *s, const struct plan *plan)
{
    double bytes = moved_bytes(s, plan) + gathered_bytes(s, plan);
    double work = compute_cycles(s, plan) + bytes / s->chip->thread_bandwidth;
    double down = (double)ceil_div(s->m, plan->rows), steps = (double)steps_of(s, plan);
    if (plan->apart)
        return (double)ceil_div(plan->blocks, plan->threads) * steps * (work + STEP_CYCLES) *
               (s->p->c.shape == SHAPE_FULL ? 1 : down / (down + 1));
    return down * (double)ceil_div(s->n, plan->cols) * steps * (work / plan->threads + STEP_CYCLES);
}

static bool fits(const struct problem *s, int64_t depth, struct plan *plan)
{
    plan->depth = depth;
    lay_out(s, plan);
    return plan->layout.bytes <= s->chip->capacity;
}

/* Gives the blocks the most depth that fits, by bisection, and then evens it. */
static bool deepen(const struct problem *s, struct plan *plan)
{
    int64_t low = s->p->triangle != NO_SIDE ? s->k : 1;
    if (!fits(s, low, plan))
        return false;
    int64_t most = plan->c_route == STAGED ? DEVICE_MOST_DEPTH : cached_depth(s);
    for (int64_t high = min64(s->k, most); low < high;) {
        int64_t middle = (low + high + 1) / 2;
        if (fits(s, middle, plan))
            low = middle;
        else
            high = middle - 1;
    }
    return fits(s, even_step(s->k, low, 1), plan);
}

/* Taller tasks read B less often, but each thread needs two for the faster to take on more. Beside
 * a triangle, which cannot shrink, their packed rows might not fit. */
static int64_t rows_of_task(const struct problem *s, int64_t rows)
{
    if (s->p->triangle != NO_SIDE)
        return s->p->solve ? rows : s->tile_rows;
    return round_up(ceil_div(rows, 2 * s->threads), s->tile_rows);
}

/* Larger blocks move less for each multiply-add, but leave room for less depth, so that tiles load
 * and store C more often. This tries each size, from one tile up. */
static void plan_for_scratchpad(const struct problem *s, struct plan *plan)
{
    struct problem fewer = *s;
    struct plan trial = *plan;
    double best = 0;
    for (int64_t size = s->tile_cols;; size += whole_tiles(size / 16, s->tile_cols)) {
        int64_t rows = plan->c_route == STAGED ? size : whole_tiles(size, s->tile_rows);
        set_block(s, rows, size, &trial);
        cut_into_parts(&fewer, rows_of_task(&fewer, trial.rows), &trial);
        bool fitted = deepen(s, &trial);
        if (!fitted && (best > 0 || fewer.threads == 1))
            break;
        if (!fitted) {
            fewer.threads /= 2;
            size = 0;
        } else if (best == 0 || total_cycles(s, &trial) < best) {
            best = total_cycles(s, &trial);
            *plan = trial;
        }
        if (fitted && trial.rows == s->m && trial.cols == s->n)
            break;
    }
    if (best == 0)
        *plan = trial;
}

/* The fewest helpers N for which, as in the paper's inequality (2),
 *
 *     data moved / Bandwidth(N) <= work computed / Performance(P - N),
 *
 * but no more than it takes to use all the bandwidth. At first nothing is computed, and that is the
 * only limit. An accelerator's kernel needs one thread, and runs no slower for the others. */
static void cap_helpers(const struct problem *s, struct plan *plan)
{
    const struct chip *chip = s->chip;
    int most = 1, helpers = 1;
    while (most < plan->threads && most * chip->thread_bandwidth < chip->total_bandwidth)
        most++;
    while (helpers < most && moved_bytes(s, plan) * (plan->threads - helpers) >
                                 compute_cycles(s, plan) * helpers * chip->thread_bandwidth)
        helpers++;
    if (plan->c_route == STAGED)
        helpers = (int)max64(min64(most, plan->threads - 1), 1);
    if (chip->helpers != ASHLAR_AUTO)
        helpers = most = (int)min64(chip->helpers, plan->threads);
    plan->helpers = plan->apart ? plan->threads : helpers;
    plan->first_helpers = most;
}

static bool is_all_in_place(const struct plan *plan)
{
    return plan->routes[SIDE_A] < LANDED && plan->routes[SIDE_B] < LANDED && plan->c_route < LANDED;
}

void plan_product(const struct chip *chip, const struct product *p, struct plan *plan)
{
    struct problem s = problem_of(chip, p);
    choose_routes(&s, plan);
    if (is_all_in_place(plan))
        plan_for_caches(&s, plan);
    if (!is_all_in_place(plan) || plan->layout.bytes > chip->capacity)
        plan_for_scratchpad(&s, plan);
    cap_helpers(&s, plan);
}

/* Whether a triangle of this order fits beside as many right-hand sides. */
static bool leaves_room(struct problem s, int64_t order)
{
    struct plan plan = {.blocks = s.threads};
    choose_routes(&s, &plan);
    s.k = order;
    plan.rows = s.m = s.p->triangle == SIDE_A ? order : min64(s.m, max64(order, s.tile_rows));
    plan.cols = s.n = s.p->triangle == SIDE_B ? order : min64(s.n, max64(order, s.tile_cols));
    cut_into_parts(&s, rows_of_task(&s, order), &plan);
    return fits(&s, order, &plan);
}

/* A diagonal block that multiplies skips its zeros, so it may be deeper than a step. One that
 * solves takes a quarter of the L2 cache when packed. */
int64_t plan_triangle(const struct chip *chip, const struct product *p)
{
    struct problem s = problem_of(chip, p);
    int64_t order = p->solve ? chip->algebra->kernels->largest_solve : cached_depth(&s) * 3 / 2;
    while (p->solve && order > s.tile_rows && order * order * s.element > chip->cache_bytes[1] / 4)
        order -= s.tile_cols;
    if (chip->pad->dma.compute)
        order = DEVICE_MOST_ORDER;
    for (order = min64(order, s.k); order > 1 && !leaves_room(s, order);)
        order -= ceil_div(order, 8);
    int64_t unit = order >= s.tile_rows ? s.tile_rows : 1;
    return order == s.k ? order : even_step(s.k, whole_tiles(order, unit), unit);
}
