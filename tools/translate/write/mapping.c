#include "tools/translate/write/mapping.h"

#include "tools/common/failure.h"
#include "tools/translate/base/text.h"

static const char places[] = " cached local shared local:single local:double local:circular"
                             " shared:single shared:double shared:circular ";

static bool has_only(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

static void check(const struct mapping *item)
{
    static const char in_names[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    if (same(item->name, "tile")) {
        if (!has_only(item->value, "0123456789") || *item->value == '0' || strlen(item->value) > 9)
            fail(EXIT_BAD_INPUT, "--map: tile is '%s', but must be from 1 to 999999999",
                 item->value);
    } else if (!same(item->name, "*") && !has_only(item->name, in_names)) {
        fail(EXIT_BAD_INPUT, "--map: '%s' is not the name of an array", item->name);
    } else if (strchr(item->value, ' ') || !is_one_of(item->value, places)) {
        fail(EXIT_BAD_INPUT,
             "--map: %s is '%s', but must be cached, or local or shared with an optional :single, "
             ":double or :circular",
             item->name, item->value);
    }
}

struct mapping *read_mapping(const char *text)
{
    struct mapping *mapping = NULL;
    for (char *rest = format("%s", text); rest;) {
        char *value = strsep(&rest, ",");
        const char *name = strsep(&value, "=");
        if (!value)
            fail(EXIT_BAD_INPUT, "--map: '%s' has not the form NAME=VALUE", name);
        if (*mapping_item(mapping, name, name))
            fail(EXIT_BAD_INPUT, "--map: '%s' is given twice", name);
        struct mapping *item = lasting(1, sizeof *item);
        *item = (struct mapping){name, value, mapping};
        check(item);
        mapping = item;
    }
    return mapping;
}

const char *mapping_item(const struct mapping *mapping, const char *name, const char *as)
{
    while (mapping && !same(mapping->name, name))
        mapping = mapping->next;
    return mapping ? format("%s=%s", as, mapping->value) : "";
}
