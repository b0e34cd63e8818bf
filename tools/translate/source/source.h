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

    /* Set only in a file's outline. */
    const struct directive *directive; /* that it is part of, or NULL */
    bool skipped;                      /* by a conditional directive */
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
    const char *op;                              /* "" if it is no operator; a macro hides it */
    bool has_label;                              /* in itself or below; a `case` is one */
    struct syntax *parent, *next, *first, *last; /* its next sibling, and its children */
    int count;                                   /* of children */
    struct syntax *expansion; /* of a `for`: its counterpart with the macros expanded, or NULL */
};

struct error {
    unsigned offset; /* in the file: of the error, or of the #include that leads to it */
    const char *message;
    struct error *next;
};

/* Parses `text` as if it were the contents of the file. */
void source_parse(struct source *source);
void source_close(struct source *source);

struct error *source_errors(const struct source *source);
void source_print_diagnostics(const struct source *source);

/* Without comments. */
struct tokens source_tokens(const struct source *source, CXSourceRange range);
CXSourceRange source_range(const struct source *source, unsigned begin, unsigned end);
unsigned offset_of(CXSourceLocation location);

/* The line and the file's name as __LINE__ and __FILE__ give them. `name` may be NULL. */
unsigned presumed_line(const struct source *source, unsigned offset, const char **name);

/* The functions that the file defines, in order, each without its children. */
struct syntax *source_functions(const struct source *source);
void syntax_add_children(struct syntax *node);

/* The node after `node` in a preorder walk of `root`, or NULL. */
struct syntax *syntax_after(const struct syntax *node, const struct syntax *root);
struct syntax *syntax_child(const struct syntax *node, int index);
const char *syntax_text(const struct syntax *node);
bool declares(const struct syntax *root, CXCursor declaration);

/* Copies the string and disposes of it. */
const char *taken(CXString string);

#endif
