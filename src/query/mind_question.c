#include "query/mind_question.h"

#include "base/regex.h"
#include "index/terms.h"
#include "query/mind_model.h"

#include <string.h>

enum { LONGEST_MESSAGE = 400, MOST_PEOPLE = 4 };
enum { GROUP_PERSON = 1, GROUP_VERB, GROUP_TOPIC };

#define PERSON "(\\p{L}[\\p{L}-]*(?: \\p{L}[\\p{L}-]*){0,1}?)"
#define TOPIC "(?: (?:about|of|on|for|regarding) ([^?.!\\n]+))?\\s*(?:[?.!]|$)"

static const char QUESTION[] =
    "\\bwhat (?|(?:(?:does|do|did|is|am|are) )?" PERSON "(?: really| currently| still)? "
    "(believ|think|know|want|need|hop|intend|plan|prefer|like)(?:e|es|s|ing|ning)?(?: to do)?"
    "|(?:is|are) " PERSON "(?:['’]s)? (belief|view|opinion|goal|wish|plan|intention|preference)e?s?"
    ")" TOPIC;

static const char *kind_asked(const char *verb)
{
    if (text_listed("want\nneed\nhop\ngoal\nwish", verb))
        return "desire";
    if (text_listed("intend\nplan\nintention", verb))
        return "intention";
    return text_listed("prefer\nlike\npreference", verb) ? "preference" : "belief";
}

static struct error *resolve_pronoun(struct strings *out, struct arena *arena, struct vault *vault,
                                     const char *message, const char *with)
{
    struct strings words = terms_in_order(arena, message), everyone = {0};
    struct portraits portraits;
    struct error *err = query_portraits(&portraits, arena, vault);

    if (err)
        return err;
    ARRAY_EACH (portrait, &portraits) {
        const char *name = portrait->model.name;

        if (text_listed(HOLDER_SELF "\nuser", name))
            continue;
        ARRAY_PUSH(arena, &everyone, name);
        if (strings_contain(&words, name))
            ARRAY_PUSH(arena, out, name);
    }
    if (!out->count && with)
        ARRAY_PUSH(arena, out, with);
    if (!out->count)
        *out = everyone;
    return NULL;
}

/* Nobody for "you" and "we": "What do you think?" asks for a new opinion, not for old ones. */
static struct error *resolve_person(struct strings *out, struct arena *arena, struct vault *vault,
                                    const char *person, const char *message, const char *with)
{
    *out = (struct strings){0};
    if (text_listed("he\nshe\nhis\nher", person))
        return resolve_pronoun(out, arena, vault, message, with);
    if (text_listed("i\nmy\nthe user", person))
        person = text_or(with, "user");
    if (!text_listed("you\nyour\nwe\nour", person))
        ARRAY_PUSH(arena, out, person);
    return NULL;
}

/* A word that is nobody's name adds nothing. */
static struct error *add_states(struct memories *out, struct arena *arena, struct vault *vault,
                                const struct mind_request *request, const char *kind)
{
    struct mind_model model;
    struct error *err = query_mind(&model, arena, vault, request);

    if (err && err->kind == ERROR_MISSING) {
        error_free(err);
        return NULL;
    }
    for (size_t i = 0; !err && i < model.states.count; i++)
        if (text_equal(state_kind(model.states.items[i]->kind), kind))
            ARRAY_PUSH(arena, out, model.states.items[i]);
    return err;
}

struct error *query_asked_states(struct memories *out, struct arena *arena, struct vault *vault,
                                 const char *message, const char *with)
{
    struct regex_match match;

    *out = (struct memories){0};
    if (strlen(message) > LONGEST_MESSAGE || !strstr(text_lower(arena, message), "what ") ||
        regex_find(&match, regex_builtin(arena, QUESTION, REGEX_CASELESS), span_of(message), 0) !=
            REGEX_MATCH)
        return NULL;

    const char *kind = kind_asked(text_lower(arena, span_copy(arena, match.groups[GROUP_VERB])));
    const char *person = text_lower(arena, span_copy(arena, match.groups[GROUP_PERSON]));
    struct mind_request request = {0};
    struct strings names;
    struct error *err = resolve_person(&names, arena, vault, person, message, with);

    if (match.groups[GROUP_TOPIC].data)
        request.topic = span_copy(arena, match.groups[GROUP_TOPIC]);
    for (size_t i = 0; !err && i < names.count && i < MOST_PEOPLE; i++) {
        request.name = names.items[i];
        err = add_states(out, arena, vault, &request, kind);
    }
    return err;
}
