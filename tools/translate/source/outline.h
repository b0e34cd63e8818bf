/* What the preprocessor's directives say about a file. */
#ifndef ASHLAR_TOOLS_TRANSLATE_SOURCE_OUTLINE_H
#define ASHLAR_TOOLS_TRANSLATE_SOURCE_OUTLINE_H

#include "tools/translate/base/refusal.h"
#include "tools/translate/source/source.h"

struct directive {
    const char *name, *word; /* its first two tokens, or "" */
    unsigned begin, end;
};

/* From a `#pragma scop` to its `#pragma endscop`. */
struct region {
    unsigned begin, end, line;
    struct refusal refusal;           /* of the whole */
    const struct expansion *function; /* around it, or NULL */
    struct outcome *outcomes;         /* of its outermost loops */
    struct region *next;
};

struct outline {
    const struct source *source;
    struct tokens tokens; /* of the whole file */
    struct region *regions;
};

/* Fails if the pragmas are not in pairs. */
struct outline outline_of(const struct source *source);

/* The first from the offset on, or the end of the list. */
struct token *token_at(struct tokens tokens, unsigned offset);
struct tokens tokens_between(struct tokens tokens, unsigned begin, unsigned end);

/* The directive that the token starts, or NULL. */
const struct directive *directive_from(const struct token *token);

/* Has a reason if a pragma may apply to the loop, under any compiler options. */
struct refusal pragma_before(const struct outline *outline, const struct syntax *loop);

/* Refuses a loop that holds a directive. */
struct tokens loop_tokens(const struct outline *outline, const struct syntax *loop);

/* The start of the line after the file's opening directives, outside any conditional. */
unsigned after_opening_directives(const struct outline *outline);

/* Whether a conditional directive could leave out the declaration, but not the code at `use`. */
bool is_conditional(const struct outline *outline, CXCursor declaration, unsigned use);

#endif
