#include "tools/translate/write/product.h"

#include "tools/translate/write/gain.h"
#include "tools/translate/write/micro_kernel.h"

struct product {
    struct update update;
    int i, j, p; /* the loops */
};

/* The loop whose counter, plus an invariant, the subscript is; or -1. */
static int sole_loop(struct affine x)
{
    for (int loop = 0; loop < 3; loop++)
        if (affine_counters(x) == 1U << loop && x.of[loop] == 1)
            return loop;
    return -1;
}

/* 'N' if the access is [row][col], 'T' if it is [col][row], and otherwise 0. */
static char orientation(const struct access *x, int row, int col)
{
    const int first = sole_loop(x->index[ROW]), second = sole_loop(x->index[COL]);
    if (first == row && second == col)
        return 'N';
    return first == col && second == row ? 'T' : '\0';
}

static bool has_counter(const struct expression *x)
{
    for (int i = 0; i < x->count; i++)
        if (has_counter(x->operands[i]))
            return true;
    return x->kind == COUNTER;
}

static bool find_operands(const struct piece *piece, struct product *product)
{
    struct update *u = &product->update;
    for (const struct access *x = piece->accesses; x; x = x->next) {
        if (same_element(x, u->c))
            continue;
        const struct access **slot = orientation(x, product->i, product->p)   ? &u->a
                                     : orientation(x, product->p, product->j) ? &u->b
                                                                              : NULL;
        if (!slot || (*slot && !same_element(x, *slot)) || x->array == u->c->array ||
            !same(x->array->type, u->c->array->type))
            return false;
        *slot = x;
    }
    return u->a && u->b;
}

static bool recognize(const struct piece *piece, struct product *product)
{
    const struct statement *only = piece->statements;
    for (const struct access *x = piece->accesses; x; x = x->next)
        if (x->array->subscripts == 3)
            return false;
    if (only->next || piece->scope->depth != 3 || !is_rectangular(piece->scope) ||
        has_counter(only->value) || optional_access(piece))
        return false;
    const int i = sole_loop(only->target->index[ROW]), j = sole_loop(only->target->index[COL]);
    *product = (struct product){{.value = only->value, .c = only->target}, i, j, 3 - i - j};
    return i >= 0 && j >= 0 && i != j && find_operands(piece, product);
}

struct factors {
    int a, b, others;
    const struct expression *scale;
};

static void count_factors(const struct update *u, const struct expression *x, struct factors *f)
{
    const bool typed = same(x->type, u->c->array->type);
    if (typed && x->kind == BINARY && same(x->text, "*")) {
        count_factors(u, x->operands[0], f);
        count_factors(u, x->operands[1], f);
    } else if (x->kind == ELEMENT && same_element(x->access, u->a)) {
        f->a++;
    } else if (x->kind == ELEMENT && same_element(x->access, u->b)) {
        f->b++;
    } else if (typed && !f->scale && (x->kind == SCALAR || x->kind == LITERAL)) {
        f->scale = x;
    } else {
        f->others++;
    }
}

/* The s of c + s * a * b in real numbers, in any order; NULL for another update. */
static const char *plus_times_scale(const struct update *u)
{
    const struct expression *sum = u->value;
    if (!is_one_of(sum->type, " float double ") || sum->kind != BINARY || !same(sum->text, "+"))
        return NULL;
    for (int side = 0; side < 2; side++) {
        const struct expression *old = sum->operands[side];
        struct factors f = {0};
        count_factors(u, sum->operands[1 - side], &f);
        if (old->kind == ELEMENT && same_element(old->access, u->c) && f.a == 1 && f.b == 1 &&
            f.others == 0)
            return f.scale ? f.scale->text : "1.0";
    }
    return NULL;
}

/* The address of an operand's first element, and its stride. */
static const char *matrix_text(const struct nest *nest, const struct scope *scope,
                               const struct access *x)
{
    const char *first[2];
    for (int d = ROW; d <= COL; d++) {
        const int loop = sole_loop(x->index[d]);
        const struct affine offset = affine_sum(x->index[d], -1, affine_term(loop, 1));
        first[d] =
            affine_text(affine_sum(offset, 1, loop_at(scope, loop)->begin), term_names(nest, NULL));
    }
    const char *offset = offset_text(nest, x->array, first[ROW], first[COL]);
    return format("%s, %s", joined(x->array->name, " + ", same(offset, "0") ? "" : operand(offset)),
                  stride_text(nest, x->array));
}

static const char *trips(const struct nest *nest, const struct scope *scope, int loop)
{
    scope = loop_at(scope, loop);
    return affine_text(affine_sum(scope->end, -1, scope->begin), term_names(nest, NULL));
}

/* The same with its rows and columns, as it is stored. */
static const char *block_text(const struct nest *nest, const struct scope *scope,
                              const struct access *x)
{
    return format("%s, %s, %s", matrix_text(nest, scope, x),
                  trips(nest, scope, sole_loop(x->index[ROW])),
                  trips(nest, scope, sole_loop(x->index[COL])));
}

static const char *shape_text(const struct nest *nest, const struct scope *scope,
                              const struct product *p)
{
    return format("ASHLAR_ROW_MAJOR, '%c', '%c', %s, %s, %s", orientation(p->update.a, p->i, p->p),
                  orientation(p->update.b, p->p, p->j), trips(nest, scope, p->i),
                  trips(nest, scope, p->j), trips(nest, scope, p->p));
}

/* gemm multiplies and adds in another order, which only rounds differently if nothing overflows or
 * underflows in any order. These are exponents of 2. With |a| and |b| up to `most`, and the depth
 * times |s| up to `weight`, the sum is under half a unit in the last place of the largest number,
 * so adding it to C does not overflow. With |a| and |b| from `least`, and |s| from `least_scale`,
 * every product is normal. Without a scale, every order has the same products. */
static const struct limits {
    int least, most, least_scale, weight;
} float_limits = {-48, 32, -30, 38}, double_limits = {-400, 400, -200, 168};

static const char *is_moderate(const struct nest *nest, const struct scope *scope,
                               const struct product *p, const char *scale)
{
    const char *type = p->update.c->array->type;
    const struct limits limits = same(type, "float") ? float_limits : double_limits;
    const char *size = format("__builtin_fabs(%s)", scale), *least = "0";
    const char *text =
        format("%s * (double)%s <= 0x1p%d", size, operand(trips(nest, scope, p->p)), limits.weight);
    if (!same(scale, "1.0")) {
        text = format("%s >= 0x1p%d && %s", size, limits.least_scale, text);
        least = format("0x1p%d", limits.least);
    }
    for (int i = 0; i < 2; i++)
        text = format("%s && ashlar_moderate_%s(%s, %s, 0x1p%d)", text, type,
                      block_text(nest, scope, i ? p->update.b : p->update.a), least, limits.most);
    return text;
}

static struct step gemm_step(const struct nest *nest, const struct piece *piece,
                             const struct product *p, const char *scale)
{
    const struct update *u = &p->update;
    const struct scope *scope = piece->scope;
    const char *call = format("ashlar_%cgemm(NULL, %s, %s, %s, %s, 1, %s)",
                              same(u->c->array->type, "float") ? 's' : 'd',
                              shape_text(nest, scope, p), scale, matrix_text(nest, scope, u->a),
                              matrix_text(nest, scope, u->b), matrix_text(nest, scope, u->c));
    return (struct step){"",
                         "",
                         call,
                         is_moderate(nest, scope, p, scale),
                         "a matrix product",
                         gemm_gains(nest, piece)};
}

/* The library reads all of each matrix, and stores all of C. */
static struct step semiring_step(const struct nest *nest, const struct piece *piece,
                                 const struct product *p, const char *name)
{
    const struct update *u = &p->update;
    const struct scope *scope = piece->scope;
    struct step step = {
        micro_kernel(nest, u, name), "", NULL, "", "a product with a generated micro-kernel",
        semiring_gains(nest, piece)};
    const struct access *const matrices[] = {u->a, u->b, u->c};
    for (int i = 0; i < 3; i++)
        if (!is_accessed(piece, matrices[i], ALWAYS))
            step.condition =
                joined(step.condition, " && ",
                       format("ASHLAR_READABLE(%s)", block_text(nest, scope, matrices[i])));
    const char *draft = may_keep(u->value) ? format("%s_draft", name) : NULL;
    step.call = format(
        "ashlar_semiring_product(NULL, &%s, %s, NULL, %s, NULL, %s, %s, &ashlar_scalars)", name,
        shape_text(nest, scope, p),
        draft ? joined(draft, ", ", trips(nest, scope, p->j)) : matrix_text(nest, scope, u->c),
        matrix_text(nest, scope, u->a), matrix_text(nest, scope, u->b));
    if (draft) {
        const char *both = joined(draft, ", ", block_text(nest, scope, u->c));
        step.setup = format("__attribute__((cleanup(ashlar_free))) %s *%s = NULL;\n",
                            u->c->array->type, draft);
        step.condition = joined(step.condition, " && ", format("ASHLAR_DRAFT(%s)", both));
        step.call = format("ASHLAR_DRAFT_STORED(%s, %s)", step.call, both);
    }
    return step;
}

bool product_step(const struct nest *nest, const struct piece *piece, const char *name,
                  struct step *step)
{
    struct product p;
    if (!recognize(piece, &p))
        return false;
    const char *scale = plus_times_scale(&p.update);
    *step = scale ? gemm_step(nest, piece, &p, scale) : semiring_step(nest, piece, &p, name);
    return true;
}
