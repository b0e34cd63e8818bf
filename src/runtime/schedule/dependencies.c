/* Accesses are indexed by the block that they name. A task may take one tile, a slice of it, or a
 * whole column of them, so no one grid of cells would suit all. Instead each object has a tree of
 * the blocks that are written and one of those that are read. A tree is a treap in the order of the
 * blocks' corners, whose nodes know the bounds of all below them. Searches go by those bounds
 * alone, so it does no harm that a trimmed block may be out of order. */
#include "runtime/schedule/dependencies.h"

#include <string.h>

struct rectangle {
    struct range rows, cols;
};

/* One task's access, in its region's list. */
struct claim {
    struct claim *next, **link;
    struct region *region; /* NULL once a later write has covered it */
    int slot;
};

/* A block that one task writes, or that any number read. */
struct region {
    struct rectangle bounds; /* of the subtree; they may be too wide */
    struct region *child[2], **link;
    uint64_t weight; /* a hash of the block, and no less than a child's */
    const void *object;
    struct rectangle block;
    struct claim *claims;
};

struct claimant {
    uint64_t listed_for; /* the last task that had it as a predecessor */
    int count;
    struct claim claims[TASK_OPERANDS];
};

struct dependencies {
    uint64_t tasks;
    struct predecessors found;
    struct claimant *claimants; /* by slot */
    int known_slots;            /* the rest are not initialized, and cost no memory traffic */
    struct region *unused, *free;
    int tree_count;
    struct region **trees[2]; /* of reads and of writes, by a hash of the object */
};

struct dependencies *dependencies_lay_out(int slots, struct carver *carver)
{
    struct dependencies *d = carve(carver, sizeof *d), parts = {.tree_count = slots};
    parts.found.slots = carve(carver, slots * (int64_t)sizeof(int));
    parts.claimants = carve(carver, slots * (int64_t)sizeof(struct claimant));
    parts.unused = carve(carver, slots * (int64_t)sizeof(struct region[TASK_OPERANDS]));
    for (int writes = 0; writes < 2; writes++) {
        parts.trees[writes] = carve(carver, slots * (int64_t)sizeof(struct region *));
        if (d)
            memset(parts.trees[writes], 0, slots * sizeof(struct region *));
    }
    if (d)
        *d = parts;
    return d;
}

static uint64_t mixed(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

static struct region **tree_of(struct dependencies *d, const void *object, bool writes)
{
    uint64_t hash = mixed(0, (uintptr_t)object) >> 32;
    return &d->trees[writes][hash * d->tree_count >> 32];
}

/* ---- The trees ---- */

static bool meets(const struct rectangle *r, const struct access *access)
{
    return overlaps(r->cols, access->cols) && overlaps(r->rows, access->rows);
}

static void widen(struct rectangle *r, const struct rectangle *more)
{
    r->rows = range(min64(r->rows.begin, more->rows.begin), max64(r->rows.end, more->rows.end));
    r->cols = range(min64(r->cols.begin, more->cols.begin), max64(r->cols.end, more->cols.end));
}

static void refit(struct region *region)
{
    region->bounds = region->block;
    for (int side = 0; side < 2; side++)
        if (region->child[side])
            widen(&region->bounds, &region->child[side]->bounds);
}

static void hang(struct region **link, struct region *region)
{
    *link = region;
    if (region)
        region->link = link;
}

/* Which child of `node` leads to the place of `region`. */
static int side_for(const struct region *region, const struct region *node)
{
    if (region->object != node->object)
        return (uintptr_t)region->object > (uintptr_t)node->object;
    if (region->block.cols.begin != node->block.cols.begin)
        return region->block.cols.begin > node->block.cols.begin;
    return region->block.rows.begin > node->block.rows.begin;
}

/* Hangs the nodes that come before `region` on one link, and those after it on another. */
static void split(struct region *tree, const struct region *region, struct region **before,
                  struct region **after)
{
    if (!tree) {
        *before = *after = NULL;
        return;
    }
    int side = side_for(region, tree);
    hang(side ? before : after, tree);
    split(tree->child[side], region, side ? &tree->child[1] : before,
          side ? after : &tree->child[0]);
    refit(tree);
}

static struct region *joined(struct region *before, struct region *after)
{
    if (!before || !after)
        return before ? before : after;
    bool side = before->weight > after->weight;
    struct region *top = side ? before : after;
    widen(&top->bounds, &(side ? after : before)->bounds);
    hang(&top->child[side], side ? joined(top->child[1], after) : joined(before, top->child[0]));
    return top;
}

static void remove_region(struct dependencies *d, struct region *region)
{
    hang(region->link, joined(region->child[0], region->child[1]));
    region->child[0] = d->free;
    d->free = region;
}

/* Equal blocks have equal weights, so a reader passes the region of any earlier one. */
static struct region *region_for(struct dependencies *d, const struct access *access)
{
    struct region new = {
        .weight = mixed(mixed(mixed(access->rows.end, access->rows.begin), access->cols.begin),
                        (uintptr_t)access->object),
        .object = access->object,
        .block = {access->rows, access->cols}};
    struct region **link = tree_of(d, access->object, access->writes);
    for (; *link && (*link)->weight >= new.weight; link = &(*link)->child[side_for(&new, *link)]) {
        if ((*link)->weight == new.weight && !access->writes && (*link)->object == new.object &&
            memcmp(&(*link)->block, &new.block, sizeof new.block) == 0)
            return *link;
        widen(&(*link)->bounds, &new.block);
    }
    struct region *region = d->free ? d->free : d->unused++;
    d->free = d->free ? d->free->child[0] : NULL;
    *region = new;
    split(*link, region, &region->child[0], &region->child[1]);
    refit(region);
    hang(link, region);
    return region;
}

/* ---- Claims ---- */

static void add_claim(struct claim *claim, struct region *region, int slot)
{
    *claim = (struct claim){region->claims, &region->claims, region, slot};
    if (claim->next)
        claim->next->link = &claim->next;
    region->claims = claim;
}

static void drop_claim(struct dependencies *d, struct claim *claim)
{
    if (!claim->region)
        return;
    *claim->link = claim->next;
    if (claim->next)
        claim->next->link = claim->link;
    if (!claim->region->claims)
        remove_region(d, claim->region);
}

/* Takes `cut` off one end of a range, if it reaches to one. */
static void trim(struct range *r, struct range cut)
{
    if (cut.begin <= r->begin)
        r->begin = cut.end;
    else if (cut.end >= r->end)
        r->end = cut.begin;
}

/* What a new write covers leaves the index: whatever would conflict with that now conflicts with
 * the write, which follows it. False if nothing is left of the region. */
static bool follow_region(struct dependencies *d, struct region *region,
                          const struct access *access)
{
    bool spans_cols = access->writes && contains(access->cols, region->block.cols);
    bool spans_rows = access->writes && contains(access->rows, region->block.rows);
    for (struct claim *claim = region->claims; claim; claim = claim->next) {
        uint64_t *listed_for = &d->claimants[claim->slot].listed_for;
        if (*listed_for != d->tasks)
            d->found.slots[d->found.count++] = claim->slot;
        *listed_for = d->tasks;
        if (spans_cols && spans_rows)
            claim->region = NULL;
    }
    if (spans_cols != spans_rows)
        trim(spans_cols ? &region->block.rows : &region->block.cols,
             spans_cols ? access->rows : access->cols);
    return !(spans_cols && spans_rows);
}

static void follow_tree(struct dependencies *d, struct region *tree, const struct access *access)
{
    if (!tree || !meets(&tree->bounds, access))
        return;
    follow_tree(d, tree->child[0], access);
    follow_tree(d, tree->child[1], access);
    if (tree->object == access->object && meets(&tree->block, access) &&
        !follow_region(d, tree, access))
        remove_region(d, tree);
    else
        refit(tree);
}

struct predecessors dependencies_add(struct dependencies *d, int slot, const struct task *task)
{
    for (; d->known_slots <= slot; d->known_slots++)
        d->claimants[d->known_slots].listed_for = d->claimants[d->known_slots].count = 0;
    struct claimant *claimant = &d->claimants[slot];
    for (int i = 0; i < claimant->count; i++)
        drop_claim(d, &claimant->claims[i]);
    d->tasks++;
    d->found.count = 0;
    const struct access *access = task->access;
    for (int i = 0; i < task->access_count; i++) {
        follow_tree(d, *tree_of(d, access[i].object, true), &access[i]);
        if (access[i].writes)
            follow_tree(d, *tree_of(d, access[i].object, false), &access[i]);
    }
    claimant->count = task->access_count;
    for (int i = 0; i < task->access_count; i++)
        add_claim(&claimant->claims[i], region_for(d, &access[i]), slot);
    return d->found;
}
