#include "scratchpad/nests/mapping.h"

#if __STDC_HOSTED__
#include <stdio.h>
#endif

#include "base/errors.h"

static const char *const level_names[LEVELS] = {"", "local", "shared", "cached"};
static const char *const buffering_names[BUFFERINGS] = {"", ":single", ":double", ":circular"};

static bool spells(const char *from, const char *to, const char *word)
{
    while (from < to && *from == *word)
        from++, word++;
    return from == to && !*word;
}

/* The first such letter in the item, or else its end. */
static const char *find(const char *item, char letter)
{
    while (*item && *item != ',' && *item != letter)
        item++;
    return item;
}

/* 0 unless there are only digits. */
static int64_t parse_number(const char *from, const char *to)
{
    int64_t number = 0;
    for (; from < to && *from >= '0' && *from <= '9'; from++)
        number = number < INT64_MAX / 10 ? 10 * number + (*from - '0') : INT64_MAX;
    return from == to ? number : 0;
}

static bool parse_home(const char *from, const char *to, struct home *home)
{
    const char *colon = find(from, ':');
    for (int level = LEVEL_LOCAL; level < LEVELS; level++)
        for (int b = BUFFER_OPEN; b < (level == LEVEL_CACHED ? BUFFER_SINGLE : BUFFERINGS); b++)
            if (spells(from, colon, level_names[level]) && spells(colon, to, buffering_names[b])) {
                *home = (struct home){level, b};
                return true;
            }
    return false;
}

/* NULL, or what is wrong with the item. `others` is the home of "*". */
static const char *parse_item(const ashlar_nest *nest, const char *from, const char *to,
                              struct mapping *mapping, struct home *others)
{
    const char *equals = find(from, '=');
    struct home home;
    if (equals == to)
        return "must be NAME=HOME or tile=NUMBER";
    bool is_home = parse_home(equals + 1, to, &home);
    if (!is_home && spells(from, equals, "tile")) {
        mapping->tile = parse_number(equals + 1, to);
        return mapping->tile > 0 ? NULL : "must give a positive whole number";
    }
    if (!is_home)
        return "must give cached, local or shared; :single, :double or :circular may follow the "
               "last two";
    bool known = spells(from, equals, "*");
    if (known)
        *others = home;
    for (int64_t a = 0; a < nest->array_count; a++)
        if (spells(from, equals, nest->arrays[a].name)) {
            mapping->homes[a] = home;
            known = true;
        }
    return known ? NULL : "names no array of the nest";
}

static bool has_open_tile(const ashlar_nest *nest)
{
    for (int64_t l = 0; l < nest->loop_count; l++)
        if (nest->loops[l].tile == ASHLAR_AUTO)
            return true;
    return false;
}

ashlar_status mapping_parse(const ashlar_nest *nest, const char *text, struct mapping *mapping)
{
    struct home others = {0};
    *mapping = (struct mapping){0};
    while (text && *text) {
        const char *end = find(text, ',');
        const char *fault = parse_item(nest, text, end, mapping, &others);
        if (fault)
            return fail(ASHLAR_ERROR_ARGUMENT, "stream: \"%.*s\" in the mapping %s",
                        (int)min64(end - text, 80), text, fault);
        text = *end ? end + 1 : end;
    }
    for (int64_t a = 0; a < nest->array_count; a++)
        if (mapping->homes[a].level == LEVEL_OPEN)
            mapping->homes[a] = others;
    if (!has_open_tile(nest))
        mapping->tile = 1;
    return ASHLAR_SUCCESS;
}

#if __STDC_HOSTED__
void mapping_format(const ashlar_nest *nest, const struct mapping *mapping,
                    char text[static MAPPING_TEXT_BYTES])
{
    int used = 0;
    for (int64_t a = 0; a < nest->array_count; a++)
        if (array_namesake(nest, a) == a)
            used += snprintf(text + used, MAPPING_TEXT_BYTES - used, "%s%s=%s%s", a ? "," : "",
                             nest->arrays[a].name, level_names[mapping->homes[a].level],
                             buffering_names[mapping->homes[a].buffering]);
    if (has_open_tile(nest))
        snprintf(text + used, MAPPING_TEXT_BYTES - used, ",tile=%lld", (long long)mapping->tile);
}
#endif

int64_t array_namesake(const ashlar_nest *nest, int64_t array)
{
    const char *name = nest->arrays[array].name;
    int64_t first = 0;
    while (!spells(name, find(name, ','), nest->arrays[first].name))
        first++;
    return first;
}
