/* Macros and functions that generated code uses. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_SUPPORT_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_SUPPORT_H

struct support {
    const char *name; /* it is needed by code that holds this text; NULL means by all */
    const char *text;
};

/* They go once, in this order, before all definitions. The last has no text. */
extern const struct support supports[];

/* The first and last lines of all the definitions. */
extern const char opening[], closing[];

#endif
