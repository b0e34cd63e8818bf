/* All-pairs paths in a network, by squaring its matrix in three semirings: the shortest, the most
 * reliable, and those of fewest hops, whose semiring of integers is defined here.
 *
 *     cc -O2 paths.c $(pkg-config --cflags --libs ashlar) -lm
 *
 * Each result is checked against Floyd and Warshall's algorithm. */
#include <ashlar/scratchpad.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NODES = 300, LINKS = 3 * NODES, FAR = INT32_MAX / 2 };

#define ASHLAR_SEMIRING_NAME fewest
#define ASHLAR_SEMIRING_TYPE int32_t
#define ASHLAR_SEMIRING_ZERO FAR
#define ASHLAR_SEMIRING_ADD(x, y) ASHLAR_MIN(x, y)
#define ASHLAR_SEMIRING_MULTIPLY(x, y) ((x) + (y))
#include <ashlar/define_semiring.h>

static struct network {
    double length[NODES][NODES], reliability[NODES][NODES];
    int32_t hops[NODES][NODES];
} paths, expected;

/* From 0 to 1, by Park and Miller's generator. */
static double uniform(void)
{
    static int64_t state = 1;
    state = state * 48271 % 2147483647;
    return (double)state / 2147483647;
}

static void set_link(int from, int to, double length, double reliability, int32_t hops)
{
    paths.length[from][to] = length;
    paths.reliability[from][to] = reliability;
    paths.hops[from][to] = hops;
}

/* Some nodes cannot be reached at all. */
static void build_network(void)
{
    for (int i = 0; i < NODES; i++)
        for (int j = 0; j < NODES; j++)
            set_link(i, j, INFINITY, 0, FAR);
    for (int link = 0; link < LINKS; link++) {
        int from = (int)(uniform() * NODES), to = (int)(uniform() * NODES);
        double length = 1 + 99 * uniform();
        set_link(from, to, length, 1 - uniform() / 4, 1);
    }
    for (int i = 0; i < NODES; i++)
        set_link(i, i, 0, 1, 0);
}

/* D = D + D D doubles the number of links that a path may have. */
static void close_paths(const ashlar_semiring *semiring, void *d, size_t bytes)
{
    static double before[NODES][NODES];
    do {
        memcpy(before, d, bytes);
        if (ashlar_semiring_product(NULL, semiring, ASHLAR_ROW_MAJOR, 'N', 'N', NODES, NODES, NODES,
                                    NULL, d, NODES, NULL, before, NODES, before, NODES, NULL)) {
            fprintf(stderr, "%s\n", ashlar_last_error());
            exit(EXIT_FAILURE);
        }
    } while (memcmp(before, d, bytes) != 0);
}

static void floyd_warshall(struct network *d)
{
    for (int k = 0; k < NODES; k++) {
        for (int i = 0; i < NODES; i++) {
            for (int j = 0; j < NODES; j++) {
                d->length[i][j] = fmin(d->length[i][j], d->length[i][k] + d->length[k][j]);
                d->reliability[i][j] =
                    fmax(d->reliability[i][j], d->reliability[i][k] * d->reliability[k][j]);
                if (d->hops[i][k] + d->hops[k][j] < d->hops[i][j])
                    d->hops[i][j] = d->hops[i][k] + d->hops[k][j];
            }
        }
    }
}

/* The two methods join a path's links in different orders. */
static int agree(double x, double y)
{
    return x == y || (isfinite(y) && fabs(x - y) <= 1e-14 * y);
}

int main(void)
{
    build_network();
    expected = paths;
    floyd_warshall(&expected);
    close_paths(ashlar_dsemiring(ASHLAR_MIN_PLUS), paths.length, sizeof paths.length);
    close_paths(ashlar_dsemiring(ASHLAR_MAX_TIMES), paths.reliability, sizeof paths.reliability);
    close_paths(&fewest, paths.hops, sizeof paths.hops);

    int unreachable = 0, wrong = 0;
    for (int i = 0; i < NODES; i++) {
        for (int j = 0; j < NODES; j++) {
            unreachable += paths.hops[i][j] == FAR;
            wrong += !agree(paths.length[i][j], expected.length[i][j]) ||
                     !agree(paths.reliability[i][j], expected.reliability[i][j]) ||
                     paths.hops[i][j] != expected.hops[i][j];
        }
    }
    printf("from node 0 to node 1: length %.1f, reliability %.3f, %d hops\n", paths.length[0][1],
           paths.reliability[0][1], (int)paths.hops[0][1]);
    printf("%d pairs have no path, and %d disagree with Floyd-Warshall\n", unreachable, wrong);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
