#include "ingest/phrasing.h"

#include <utf8proc.h>

static void add_capitalised(struct buffer *out, struct span word)
{
    if (word.length)
        buffer_add_code_point(out, utf8proc_totitle(text_next_code_point(&word)));
    buffer_add_span(out, word);
}

const char *phrase_name(struct arena *arena, const char *mind)
{
    struct strings words = text_split(arena, mind, ' ');
    struct buffer name = buffer_new(arena);

    if (text_equal(mind, MIND_SELF))
        return "the agent";
    if (text_equal(mind, "user"))
        return "the user";
    ARRAY_EACH (word, &words) {
        buffer_add_text(&name, name.length ? " " : "");
        add_capitalised(&name, span_of(*word));
    }
    return name.data;
}

const char *phrase_denial(struct arena *arena, struct grammar *grammar, const char *proposition)
{
    const char *denied = grammar_choose(arena, grammar, "deny", proposition);

    return denied ? denied : arena_printf(arena, "it is not true that %s", proposition);
}

enum role { ROLE_SUBJECT, ROLE_OBJECT, ROLE_OWNER, ROLE_OWNED, ROLE_REFLEXIVE };

static enum role role_of(struct grammar *grammar, const char *pronoun, const char *before,
                         const char *after)
{
    if (text_ends_with(pronoun, "self"))
        return ROLE_REFLEXIVE;
    if (text_listed("my\nyour", pronoun))
        return ROLE_OWNER;
    if (text_listed("mine\nyours", pronoun))
        return ROLE_OWNED;
    if (text_equal(pronoun, "you"))
        return grammar_matches(grammar, "CLAUSE_OPENING", before) ||
                       grammar_matches(grammar, "BEFORE_VERB", after)
                   ? ROLE_SUBJECT
                   : ROLE_OBJECT;
    return text_equal(pronoun, "i") ? ROLE_SUBJECT : ROLE_OBJECT;
}

/* Copies the verb after a subject in the form that now fits it. Returns how much it took. */
static size_t add_verb(struct buffer *out, struct grammar *grammar, const char *rest, bool plural)
{
    struct regex_match match;

    if (!grammar_find(&match, grammar, "NEXT_VERB", span_of(rest), 0))
        return 0;

    const char *verb = span_copy(out->arena, match.groups[2]);

    buffer_add_span(out, match.groups[1]);
    buffer_add_text(
        out, text_or(grammar_choose(out->arena, grammar, plural ? "plural" : "agree", verb), verb));
    return match.end;
}

const char *phrase_third_person(struct arena *arena, struct grammar *grammar,
                                const struct turn *turn, const char *text, const char *named)
{
    static const char *const they[] = {"they", "them", "their", "theirs", "themselves"};
    struct buffer out = buffer_new(arena);
    struct span whole = span_of(text);
    struct regex_match match;
    size_t done = 0;

    while (grammar_find(&match, grammar, "PERSON", whole, done)) {
        const char *pronoun = text_lower(arena, span_copy(arena, match.groups[0]));
        const char *mind = *pronoun == 'y' ? turn->listener : turn->speaker;

        buffer_add_span(&out, span_slice(whole, done, match.start));

        enum role role = role_of(grammar, pronoun, out.data, text + match.end);
        bool as_they = text_equal(mind, named) || role == ROLE_REFLEXIVE;

        buffer_add_text(&out, as_they ? they[role] : phrase_name(arena, mind));
        if (!as_they && (role == ROLE_OWNER || role == ROLE_OWNED))
            buffer_add_text(&out, "'s");
        done = match.end;
        if (role == ROLE_SUBJECT)
            done += add_verb(&out, grammar, text + done, as_they);
        named = text_or(named, mind);
    }
    buffer_add_text(&out, text + done);
    return out.data;
}

const char *phrase_sentence(struct arena *arena, const char *text)
{
    struct buffer sentence = buffer_new(arena);
    size_t first = strcspn(text, " ");
    bool is_identifier = strcspn(text, "_./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") < first;

    if (is_identifier)
        buffer_add_text(&sentence, text);
    else
        add_capitalised(&sentence, span_of(text));
    if (!text_ends_with(text, "."))
        buffer_add_char(&sentence, '.');
    return sentence.data;
}
