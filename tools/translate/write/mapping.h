/* The value of --map: a mapping of <ashlar/streaming.h> for the arrays of every tiled loop. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_MAPPING_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_MAPPING_H

struct mapping {
    const char *name, *value;
    struct mapping *next;
};

/* Fails if an item has not the form of one, so that it is safe in a C string. */
struct mapping *read_mapping(const char *text);

/* "AS=VALUE" if the mapping has the name, and otherwise "". */
const char *mapping_item(const struct mapping *mapping, const char *name, const char *as);

#endif
