/* A C file as libclang parses it. */
#ifndef ASHLAR_TOOLS_TRANSLATE_SOURCE_SOURCE_H
#define ASHLAR_TOOLS_TRANSLATE_SOURCE_SOURCE_H

#include "tools/translate/base/text.h"

#include <clang-c/Index.h>

struct source {
    const char *path, *text;
    const char *const *flags; /* for clang, ending in NULL */
    CXTranslationUnit unit;
};

struct token {
    const char *text;
    CXTokenKind kind;
    unsigned offset, line;
};

struct tokens {
    unsigned count;
    struct token *list;
};

struct syntax {
    CXCursor cursor;
    enum CXCursorKind kind;
    CXType type;               /* canonical */
    unsigned begin, end, line; /* a macro's expansion lies where the macro is used */
    const char *file_text;
    struct syntax *parent, *next, *first; /* its next sibling and its first child */
    int count;                            /* of children */
};

/* Parses `text` as if it were the contents of the file. */
void source_parse(struct source *source);
void source_close(struct source *source);

/* The first error from an offset of the file on, or NULL. With 0, headers count too. */
const char *source_error(const struct source *source, unsigned from);
void source_print_diagnostics(const struct source *source);

/* Without comments. */
struct tokens source_tokens(const struct source *source, CXSourceRange range);
CXSourceRange source_range(const struct source *source, unsigned begin, unsigned end);
unsigned offset_of(CXSourceLocation location);

/* The function that is defined around an offset, or NULL. */
struct syntax *source_function(const struct source *source, unsigned offset);

/* The node after `node` in a preorder walk of `root`, or NULL. */
struct syntax *syntax_after(const struct syntax *node, const struct syntax *root);
struct syntax *syntax_child(const struct syntax *node, int index);
const char *syntax_text(const struct syntax *node);

/* Copies the string and disposes of it. */
const char *taken(CXString string);

#endif
