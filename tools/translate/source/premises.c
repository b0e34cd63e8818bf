#include "tools/translate/source/premises.h"

struct search {
    const struct outline *outline;
    const struct macros *macros;
    const struct syntax *loop;
    const char *words; /* those met so far, each between spaces */
    bool pastes;
    bool is_opaque; /* a macro's body cannot be compared */
    struct premises found;
};

static void require(const char **conditions, const char *condition)
{
    *conditions = joined(*conditions, " && ", condition);
}

/* A definition's tokens are its name, any parameters in parentheses, and its body. */
static unsigned body_start(const struct macro *macro, struct tokens definition)
{
    const struct token *t = definition.list;
    if (definition.count < 3 || !same(t[1].text, "(") ||
        t[1].offset != t[0].offset + strlen(macro->name))
        return 1;
    unsigned at = 2;
    while (!same(t[at].text, ")"))
        at++;
    return at + 1;
}

/* The argument that is tried in place of a parameter, or NULL if the word is none. */
static const char *argument_for(struct tokens definition, unsigned body, const char *word)
{
    word = same(word, "__VA_ARGS__") ? "..." : word;
    for (unsigned at = 2; at + 1 < body; at += 2)
        if (same(definition.list[at].text, word))
            return format("ashlar_%c", 'a' + (at / 2 - 1) % 26);
    return NULL;
}

static void visit_word(struct search *s, const struct token *token);

/* The compiler expands both a use of the macro and the body that it had, and compares the texts. */
static void require_body(struct search *s, const struct macro *macro, struct tokens definition)
{
    const unsigned body = body_start(macro, definition);
    const char *arguments = "", *text = "";
    for (unsigned at = 2; at + 1 < body; at += 2)
        arguments =
            joined(arguments, ", ", argument_for(definition, body, definition.list[at].text));
    for (const struct token *t = definition.list + body; t < definition.list + definition.count;
         t++) {
        const char *argument = argument_for(definition, body, t->text);
        const bool spaced = t->offset > t[-1].offset + strlen(t[-1].text);
        s->pastes |= same(t->text, "##");
        s->is_opaque |= is_one_of(t->text, " # _Pragma __LINE__ __COUNTER__ __VA_OPT__ ") ||
                        strchr(t->text, '"');
        if (!same(t->text, "##"))
            text = joined(text, spaced && !same(t[-1].text, "##") ? " " : "",
                          argument ? argument : t->text);
        if (!argument)
            visit_word(s, t);
    }
    require(&s->found.meanings, format("ASHLAR_MEANS(%s%s, %s)", macro->name,
                                       body > 1 ? format("(%s)", arguments) : "", text));
}

/* Each compiler spells the system's macros in its own way, so only a number is compared. */
static void require_number(struct search *s, const struct macro *macro, struct tokens definition)
{
    const struct token *value = &definition.list[definition.count - 1];
    if (definition.count == 2 && value->kind == CXToken_Literal && !strpbrk(value->text, "\"'"))
        require(&s->found.meanings, format("ASHLAR_IS(%s, __typeof__(%s)) && %s == %s", macro->name,
                                           value->text, macro->name, value->text));
}

static void visit_name(struct search *s, const char *name)
{
    const struct macro *macro = macro_at(s->macros, name, s->loop->begin);
    if (!macro) {
        if (strncmp(name, "__", 2) != 0 && !is_one_of(name, " for if else const defined "))
            require(&s->found.plain_names, format("!defined(%s)", name));
        return;
    }
    require(&s->found.macro_names, format("defined(%s)", name));
    const struct tokens definition =
        source_tokens(s->outline->source, clang_getCursorExtent(macro->definition));
    (macro->in_system_header ? require_number : require_body)(s, macro, definition);
}

/* False if it has been met before. */
static bool meet(struct search *s, const char *word)
{
    if (is_one_of(word, s->words))
        return false;
    s->words = format("%s%s ", s->words, word);
    return true;
}

static void visit_word(struct search *s, const struct token *token)
{
    if (token->kind != CXToken_Punctuation && meet(s, token->text) &&
        token->kind != CXToken_Literal)
        visit_name(s, token->text);
}

static bool is_made_of(const char *name, const char *words)
{
    for (const char *word = words + 1; *name && *word; word = strchr(word, ' ') + 1) {
        const size_t length = strcspn(word, " ");
        if (length && strncmp(name, word, length) == 0 && is_made_of(name + length, words))
            return true;
    }
    return !*name;
}

/* ## may form the name of any macro that is made of the words. */
static void visit_pasted_names(struct search *s)
{
    for (const char *before = NULL; s->pastes && before != s->words;) {
        before = s->words;
        for (const struct macro *macro = s->macros->latest; macro; macro = macro->earlier)
            if (is_made_of(macro->name, s->words) && meet(s, macro->name))
                visit_name(s, macro->name);
    }
}

static const char *has_type(const struct syntax *node, const char *name)
{
    CXType type = node->type;
    int rank = 0;
    for (;; rank++) {
        const CXType inner = type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                                         : clang_getArrayElementType(type);
        if (inner.kind == CXType_Invalid)
            break;
        type = inner;
    }
    const char *element = taken(clang_getTypeSpelling(type));
    return format("ASHLAR_IS%s(%s, %s)", rank ? format("_%dD", rank) : "", name,
                  strncmp(element, "const ", 6) == 0 ? element + 6 : element);
}

static bool is_spelled(struct tokens tokens, const char *name)
{
    for (unsigned i = 0; i < tokens.count; i++)
        if (same(tokens.list[i].text, name))
            return true;
    return false;
}

static void require_types(struct search *s, struct tokens spelled)
{
    const char *done = "";
    for (const struct syntax *node = s->loop; node; node = syntax_after(node, s->loop)) {
        if (node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_TypeRef)
            continue;
        const CXCursor declaration = clang_getCursorReferenced(node->cursor);
        const enum CXCursorKind kind = clang_getCursorKind(declaration);
        const char *name = taken(clang_getCursorSpelling(declaration));
        if (kind == CXCursor_FunctionDecl || mentions(done, name) || declares(s->loop, declaration))
            continue;
        done = joined(done, " ", name);
        if (!is_spelled(spelled, name) && is_conditional(s->outline, declaration, s->loop->begin))
            REFUSE(node->line, "only a macro names '%s', and an #if may leave it undeclared", name);
        if (meet(s, name))
            visit_name(s, name);
        require(&s->found.meanings, has_type(node, name));
        if (kind == CXCursor_EnumConstantDecl)
            require(&s->found.meanings,
                    format("%s == %lld", name, clang_getEnumConstantDeclValue(declaration)));
    }
}

/* A use could come from a directive, a macro, or a function that becomes a macro. */
static void require_same_function(struct search *s, const char *variable)
{
    const struct syntax *body = s->loop;
    while (body->parent->parent)
        body = body->parent;
    const struct tokens tokens = tokens_between(s->outline->tokens, body->begin, body->end);
    for (const struct token *t = tokens.list; t + 1 < tokens.list + tokens.count; t++) {
        s->is_opaque = t->directive && !is_one_of(t->directive->name, " pragma line ");
        if (!t->directive && t->kind == CXToken_Identifier && !same(t->text, "_Pragma") &&
            (same(t[1].text, "(") || macro_at(s->macros, t->text, s->loop->begin)))
            visit_word(s, t);
        if (s->is_opaque)
            REFUSE(t->line,
                   "other options may make the %s on line %u read '%s'; declare that in the nest",
                   t->directive ? "directive" : "macro", t->line, variable);
    }
}

struct premises premises_of(const struct outline *outline, const struct macros *macros,
                            const struct syntax *loop, const char *forgotten)
{
    struct search s = {outline, macros, loop, " ", .found = {"", "", ""}};
    const struct tokens tokens = loop_tokens(outline, loop);
    for (unsigned i = 0; i < tokens.count; i++)
        visit_word(&s, &tokens.list[i]);
    if (forgotten)
        require_same_function(&s, forgotten);
    visit_pasted_names(&s);
    require_types(&s, tokens);
    return s.found;
}
