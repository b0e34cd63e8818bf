#include "base/errors.h"
#include "scratchpad/nests/mapping.h"

#define REFUSE(...) fail(ASHLAR_ERROR_ARGUMENT, "stream: " __VA_ARGS__)

static ashlar_status check_loops(const ashlar_nest *nest)
{
    const int64_t farthest = INT64_C(1) << 60;
    int64_t iterations = 1;
    for (int l = 0; l < nest->loop_count; l++) {
        const ashlar_loop *loop = &nest->loops[l];
        if (loop->tile < 1 && loop->tile != ASHLAR_AUTO)
            return REFUSE("loop %d has tile %lld, but it must be positive or ASHLAR_AUTO", l,
                          (long long)loop->tile);
        if (min64(loop->begin, loop->end) < -farthest || max64(loop->begin, loop->end) > farthest)
            return REFUSE("loop %d has a bound beyond 2^60", l);
        if (__builtin_mul_overflow(iterations, max64(loop->end - loop->begin, 1), &iterations))
            return REFUSE("the nest has 2^63 iterations or more");
    }
    return ASHLAR_SUCCESS;
}

static bool is_for_names(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static ashlar_status check_array(const ashlar_array *array, int number)
{
    size_t length = 0;
    while (array->name && is_for_names(array->name[length]))
        length++;
    if (length == 0 || length > LONGEST_ARRAY_NAME || array->name[length])
        return REFUSE("the name of array %d must be 1 to %d letters, digits and underscores",
                      number, LONGEST_ARRAY_NAME);
    if (array->element_bytes < 1)
        return REFUSE("%s has element_bytes %lld, but it must be positive", array->name,
                      (long long)array->element_bytes);
    if (array->ld < 0)
        return REFUSE("%s has ld %lld, but it must not be negative", array->name,
                      (long long)array->ld);
    if ((unsigned)array->use > ASHLAR_USE_UPDATE)
        return REFUSE("%s has use %d, which names none", array->name, (int)array->use);
    return ASHLAR_SUCCESS;
}

ashlar_status nest_accept(const ashlar_nest *given, ashlar_nest *nest)
{
    if (!given)
        return REFUSE("nest is NULL");
    if (given->size < (int64_t)sizeof *nest)
        return REFUSE("nest->size is %lld, but must be sizeof(ashlar_nest)",
                      (long long)given->size);
    *nest = *given;
    if (nest->loop_count < 1 || nest->loop_count > ASHLAR_NEST_LOOPS)
        return REFUSE("nest->loop_count is %lld, but must be 1 to %d", (long long)nest->loop_count,
                      ASHLAR_NEST_LOOPS);
    if (nest->array_count < 1 || nest->array_count > ASHLAR_NEST_ARRAYS)
        return REFUSE("nest->array_count is %lld, but must be 1 to %d",
                      (long long)nest->array_count, ASHLAR_NEST_ARRAYS);
    if (!nest->loops || !nest->arrays)
        return REFUSE("nest->%s is NULL", nest->loops ? "arrays" : "loops");
    if (!nest->footprint || !nest->kernel)
        return REFUSE("nest->%s is NULL", nest->footprint ? "kernel" : "footprint");
    if (!(nest->cycles_per_access >= 0 && nest->cycles_per_access <= 1e9))
        return REFUSE("nest->cycles_per_access is %g, but must be 0 to 1e9",
                      nest->cycles_per_access);
    if (nest->cycles_per_access == 0)
        nest->cycles_per_access = 1;
    ashlar_status status = check_loops(nest);
    for (int a = 0; a < nest->array_count && !status; a++)
        status = check_array(&nest->arrays[a], a);
    return status;
}
