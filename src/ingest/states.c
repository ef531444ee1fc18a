#include "ingest/states.h"

#include "ingest/phrasing.h"

enum {
    LONGEST_CONTENT = 300,
    /* A longer turn is a brief for one task, or was pasted. Its "always" means "in this task". */
    LONGEST_TYPED_TURN = 1500,
};

struct parser {
    struct arena *arena;
    struct grammar *grammar;
    const struct scene *scene;
    const struct spoken_sentence *sentence;
};

/* A frame, as it was found at the start of a clause. */
struct states_opening {
    const struct speech_frame *frame;
    const char *mind, *content;
    bool denied, hedged;
    bool is_mistaken; /* whoever reports the belief says that it is wrong */
    bool is_empty;    /* it names a state only to say nothing of it: "I am not sure that" */
};

static bool has_flag(const struct speech_frame *frame, const char *flag)
{
    return strings_contain(&frame->flags, flag);
}

static bool is_belief(const struct speech_frame *frame)
{
    return !frame->affirmed;
}

/* One capital, and then small letters: not "CI" or "GitHub", and not "Testing". */
static bool looks_like_name(const struct parser *parser, const char *written, const char *lower)
{
    return text_equal(written, phrase_name(parser->arena, lower)) && !strchr(lower, ' ') &&
           !text_ends_with(lower, "ing") && !text_ends_with(lower, "ly") &&
           !grammar_lists(parser->grammar, "THINGS", lower) &&
           grammar_substance(parser->arena, parser->grammar, lower).count;
}

static const char *third_party(const struct parser *parser, const char *written, bool must_be_known)
{
    const char *lower = text_lower(parser->arena, written + (*written == '@'));
    const char *known = map_get(parser->scene->cast, lower);
    const char *first = arena_strndup(parser->arena, lower, strcspn(lower, " "));

    /* Someone may be called Will or May, but not in lower case. */
    if (known && (!text_equal(written, lower) ||
                  grammar_substance(parser->arena, parser->grammar, lower).count))
        return known;
    if (*written == '@' || grammar_lists(parser->grammar, "GIVEN_NAMES", first))
        return lower;
    return !must_be_known && looks_like_name(parser, written, lower) ? lower : NULL;
}

/* The one third party whom the turn names, before any "he" or "she". NULL if it could be another.
 */
static const char *find_only_person(const struct parser *parser)
{
    const struct turn *turn = parser->scene->turn;
    struct span text = span_of(turn->text);
    struct regex_match name = {0}, pronoun;
    const char *found = NULL;

    if (!grammar_find(&pronoun, parser->grammar, "HE_OR_SHE", text, 0) ||
        grammar_find(NULL, parser->grammar, "UNNAMED_PERSON", text, 0))
        return NULL;
    while (grammar_find(&name, parser->grammar, "CAPITALISED", text, name.end)) {
        const char *mind = third_party(parser, span_copy(parser->arena, name.groups[0]), true);

        if (!mind || text_equal(mind, turn->speaker) || text_equal(mind, turn->listener))
            continue;
        if (found ? !text_equal(found, mind) : name.start > pronoun.start)
            return NULL;
        found = mind;
    }
    return found;
}

struct scene states_scene(struct arena *arena, struct grammar *grammar, const struct map *cast,
                          const struct turn *turn)
{
    struct scene scene = {grammar, cast, turn,
                          .is_typed = strlen(turn->text) <= LONGEST_TYPED_TURN &&
                                      !grammar_matches(grammar, "DOCUMENT", turn->text)};

    if (scene.is_typed)
        scene.only_person = find_only_person(&(struct parser){arena, grammar, .scene = &scene});
    return scene;
}

static const char *mind_of(const struct parser *parser, const struct speech_frame *frame,
                           const struct regex_match *match)
{
    const char *written = match->groups[1].data ? span_copy(parser->arena, match->groups[1]) : "I";
    const char *lower = text_lower(parser->arena, written);

    if (text_listed("i\nme\nmy\nwe\nour", lower))
        return parser->scene->turn->speaker;
    if (text_listed("you\nyour", lower))
        return parser->scene->turn->listener;
    if (!grammar_find(NULL, parser->grammar, "THIRD_PERSON", match->groups[0], 0))
        return NULL;
    if (text_listed("he\nshe", lower))
        return parser->scene->only_person;
    return third_party(parser, written, has_flag(frame, "known"));
}

static bool read_opening(struct states_opening *out, const struct parser *parser,
                         const char *clause)
{
    struct span whole = span_of(clause);
    struct regex_match match;
    size_t lead = grammar_find(&match, parser->grammar, "LEAD", whole, 0) ? match.end : 0;

    ARRAY_EACH (frame, &parser->grammar->frames) {
        const char *mind;

        if (regex_find(&match, frame->regex, span_slice(whole, lead, whole.length), 0) !=
                REGEX_MATCH ||
            !(mind = mind_of(parser, frame, &match)))
            continue;

        bool negated = grammar_find(NULL, parser->grammar, "DENIAL", match.groups[0], 0);
        struct span words = span_slice(whole, 0, lead + match.end);

        *out = (struct states_opening){
            .frame = frame,
            .mind = mind,
            .content = clause + words.length,
            .denied = negated != has_flag(frame, "denies"),
            .hedged = has_flag(frame, "hedged") ||
                      grammar_find(NULL, parser->grammar, "HEDGED", words, 0),
            .is_mistaken = grammar_find(NULL, parser->grammar, "MISTAKEN", words, 0),
            .is_empty = negated && is_belief(frame) && !has_flag(frame, "raises")};
        return true;
    }
    return false;
}

static const char *trim_content(const struct parser *parser, const struct states_opening *opening)
{
    struct span content = span_of(opening->content);
    struct regex_match match;

    if (has_flag(opening->frame, "bare") &&
        grammar_find(&match, parser->grammar, "LEADING_ADVERBS", content, 0))
        content = span_slice(content, match.end, content.length);
    if (grammar_find(&match, parser->grammar, "CONTENT_END", content, 0))
        content.length = match.start;
    return span_copy(parser->arena, content);
}

bool states_dangles(struct arena *arena, struct grammar *grammar, const char *text)
{
    struct regex_match pronoun;

    return grammar_find(&pronoun, grammar, "DANGLING", span_of(text), 0) &&
           grammar_substance(arena, grammar, arena_strndup(arena, text, pronoun.start)).count < 2;
}

/* Whether the content would mean something to a reader who has not seen the conversation. */
static bool stands_alone(const struct parser *parser, const struct speech_frame *frame,
                         const char *content)
{
    struct grammar *grammar = parser->grammar;
    bool weak = has_flag(frame, "weak");
    size_t needed = weak || is_belief(frame) ? 2 : 1;

    if (strlen(content) > LONGEST_CONTENT ||
        (has_flag(frame, "polite") && grammar_matches(grammar, "COURTESY", content)))
        return false;
    if (is_belief(frame) && (grammar_matches(grammar, "NO_PROPOSITION", content) ||
                             (weak && !grammar_matches(grammar, "FINITE", content))))
        return false;
    /* "It is a race in the scheduler" says enough, whatever "it" was. */
    if (states_dangles(parser->arena, grammar, content) &&
        !(is_belief(frame) && grammar_matches(grammar, "DIAGNOSIS", content)))
        return false;
    /* "The build is fine" names its subject, and that is enough. */
    if (is_belief(frame) && !weak && grammar_matches(grammar, "NAMED_SUBJECT", content))
        needed = 1;
    return grammar_substance(parser->arena, grammar, content).count >= needed;
}

/* "I'll read the file", just before the agent does. */
static bool is_narration(const struct parser *parser, const struct states_opening *opening,
                         const char *content)
{
    return parser->scene->turn->acts && has_flag(opening->frame, "bare") &&
           text_equal(opening->mind, MIND_SELF) &&
           grammar_matches(parser->grammar, "NARRATION", content);
}

static const char *word_state(const struct parser *parser, const struct states_opening *opening,
                              const char *content, bool denied)
{
    struct arena *arena = parser->arena;
    const struct turn *turn = parser->scene->turn;
    const char *verb = denied ? opening->frame->denied : opening->frame->affirmed;

    if (is_belief(opening->frame))
        return phrase_third_person(
            arena, parser->grammar, turn,
            denied ? phrase_denial(arena, parser->grammar, content) : content, NULL);
    if (!verb)
        return NULL;
    return arena_printf(arena, "%s %s %s", phrase_name(arena, opening->mind), verb,
                        phrase_third_person(arena, parser->grammar, turn, content, opening->mind));
}

/* "Bob wrongly thinks P" also says that whoever reports it believes the opposite. */
static void add_contrary(struct items *out, const struct parser *parser,
                         const struct states_opening *opening, struct item item, bool denied)
{
    struct arena *arena = parser->arena;
    const char *text = word_state(parser, opening, trim_content(parser, opening), !denied);

    item.chain.count--;
    if (!item.chain.count && text_equal(opening->mind, parser->scene->turn->speaker))
        return;
    if (!item.chain.count) {
        item.chain = (struct strings){0};
        ARRAY_PUSH(arena, &item.chain, parser->scene->turn->speaker);
    }
    item.text = sentence_unmask(arena, parser->sentence, phrase_sentence(arena, text));
    item.inferred = true;
    ARRAY_PUSH(arena, out, item);
}

/* Follows the frames inward, so that the deepest reading wins. A denial moves inward with them. */
static void read_clause(struct items *out, const struct parser *parser, const char *clause)
{
    struct arena *arena = parser->arena;
    struct states_opening opening = {0}, inner;
    struct item item = {.excerpt = parser->sentence->raw};
    bool denied = false;

    while ((!opening.frame || is_belief(opening.frame)) && read_opening(&inner, parser, clause)) {
        /* What another does not know is itself something that the one before believes. */
        if (inner.is_empty && opening.frame && grammar_matches(parser->grammar, "UNAWARE", clause))
            break;
        if (inner.is_empty ||
            (denied && is_belief(inner.frame) && !has_flag(inner.frame, "raises")))
            return;
        if (!text_equal(inner.mind, opening.mind))
            ARRAY_PUSH(arena, &item.chain, inner.mind);
        opening = inner;
        clause = opening.content;
        denied ^= opening.denied;
        item.inferred |= opening.hedged;
    }
    if (!opening.frame)
        return;

    const char *content = trim_content(parser, &opening);
    const char *text = word_state(parser, &opening, content, denied);

    if (!text || !stands_alone(parser, opening.frame, content) ||
        is_narration(parser, &opening, content))
        return;
    item.kind = opening.frame->kind;
    item.text = sentence_unmask(arena, parser->sentence, phrase_sentence(arena, text));
    item.content = sentence_unmask(arena, parser->sentence, content);
    item.inferred |= grammar_matches(parser->grammar, "HEDGED", content);
    item.names_a_person = third_party(parser, phrase_name(arena, opening.mind), true) != NULL;
    ARRAY_PUSH(arena, out, item);
    if (opening.is_mistaken && is_belief(opening.frame))
        add_contrary(out, parser, &opening, item, denied);
}

/* "Bob wrote: I want a refund" and "Write that I am tired, and I want to go" are not the speaker's.
 */
static bool is_quoted(const struct parser *parser, struct span before)
{
    return grammar_find(NULL, parser->grammar, "LEADS_TO_QUOTATION", before, 0);
}

void states_find(struct items *out, struct arena *arena, const struct scene *scene,
                 const struct spoken_sentence *sentence)
{
    const struct parser parser = {arena, scene->grammar, scene, sentence};
    struct span text = span_of(grammar_rewrite(arena, scene->grammar, "plain", sentence->masked));
    struct regex_match boundary = {0};
    struct states_opening opening;
    size_t start = 0;

    if (sentence->asks || grammar_matches(scene->grammar, "SUPPOSING", text.data))
        return;

    /* A boundary inside a frame, or just after one, starts no clause of its own. */
    size_t from =
        read_opening(&opening, &parser, text.data) ? (size_t)(opening.content - text.data) : 0;

    while (grammar_find(&boundary, scene->grammar, "BOUNDARY", text, from)) {
        from = boundary.end;
        if (!read_opening(&opening, &parser, text.data + from))
            continue;
        if (is_quoted(&parser, span_slice(text, 0, from)))
            break;
        read_clause(out, &parser, span_copy(arena, span_slice(text, start, boundary.start)));
        start = from;
        from = (size_t)(opening.content - text.data);
    }
    read_clause(out, &parser, text.data + start);
}
