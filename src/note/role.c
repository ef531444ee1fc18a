/* Whether a claim is a fact, a rule, a record or a plan: by its grammar, and by what it stands
 * under. In doubt between fact and rule it is a rule, which is never rewritten or doubted. */
#include "note/context.h"
#include "note/role_cues.h"

#include <stdio.h>

enum { MOST_KNOWN_PARTS = 8 };

static const char *const role_names[ROLE_COUNT] = {"fact", "rule", "record", "plan"};

/* Verbs that open an order, and hardly ever a name. */
static const char order_verbs[] =
    "add|adhere|adjust|aim|allow|analyze|apply|ask|assume|avoid|be|begin|break|bump|choose|cite|"
    "clarify|configure|confirm|consider|consult|create|declare|define|delete|describe|destroy|"
    "disable|do|edit|enable|enforce|ensure|establish|explain|extend|favor|favour|find|follow|"
    "generate|give|identify|implement|improve|include|inspect|install|introduce|investigate|keep|"
    "leave|let|look|maintain|make|mention|minimize|modify|omit|organize|pick|please|prefer|prefix|"
    "prepare|preserve|prevent|prioritize|provide|put|refactor|refer|regenerate|remember|remove|"
    "rename|replace|require|resolve|respect|respond|reuse|rely|see|skip|specify|stay|stick|stop|"
    "submit|suggest|summarize|take|tell|think|treat|try|understand|use|validate|verify|wait|wrap|"
    "write|leverage|research|warn|escalate|utilize|centralize|delegate|run|check|update|read|set|review|verwende|nutze|benutze|bitte";
/* Verbs that are nouns too, as in "Build time is long": they need an object after them. */
static const char doubtful_verbs[] =
    "access|answer|branch|build|cache|call|change|clean|clear|clone|close|comment|commit|compare|"
    "copy|cover|debug|default|deploy|design|document|drop|execute|export|fetch|file|fix|flag|focus|"
    "format|get|go|group|guard|handle|import|inject|label|limit|link|lint|list|load|log|mark|"
    "match|merge|mirror|mock|monitor|move|name|note|open|pass|pin|place|plan|print|pull|push|raise|"
    "rebase|rebuild|record|reference|register|release|reply|report|request|restart|return|save|"
    "scope|search|send|show|sign|sort|split|squash|stage|start|state|store|switch|sync|tag|test|"
    "track|work";
static const char objects[] = "the|a|an|all|any|your|each|every|it|them|this|these|those|that|only|"
                              "new|existing|everything|`|to|on|with|before|after|early|often|from";
static const char finite_verbs[] =
    "is|are|was|were|has|have|uses|runs|lives|contains|provides|supports|takes|returns|requires|"
    "handles|holds|listens|defaults|goes|happens|works|needs|includes|stores|reads|writes|costs";
static const char obligations[] =
    "must|mustn't|should|shouldn't|shall|is forbidden|are forbidden|not allowed|is mandatory|"
    "are mandatory|is prohibited|make sure|be sure|you need to|niemals|muss|müssen|soll|sollen|"
    "jamais|doit|doivent|nunca|debe|deben|нельзя|никогда|Никогда|Всегда|必须|禁止|不要|不得|务必|"
    "してください|しないこと|すること|하세요|금지";
static const char past_verbs[] =
    "added|bumped|changed|completed|confirmed|converted|corrected|created|decided|deleted|deployed|"
    "discovered|ensured|extracted|finished|fixed|identified|implemented|introduced|investigated|"
    "merged|migrated|moved|ran|refactored|released|removed|renamed|replaced|resolved|reverted|"
    "reviewed|rewrote|shipped|successfully|switched|tried|updated|upgraded|verified|wrote|done|"
    "yesterday|we added|we fixed|we removed|i added|i fixed|i removed";
static const char plan_openings[] =
    "todo|to do .|fixme|goal .|next .|next step .|next steps .|planned .|future .|idea .|"
    "we plan|i plan|plan to|we want to|need to add|need to implement|still need*|would like to";

const char *role_name(enum claim_role role)
{
    return role_names[role];
}

bool role_parse(enum claim_role *out, const char *name)
{
    size_t position = text_position(name, role_names, ROLE_COUNT);

    if (position == ROLE_COUNT)
        return false;
    *out = (enum claim_role)position;
    return true;
}

/* Words are pointed at by the space before them. At the end, this stays there. */
static const char *next_word(const char *words)
{
    const char *next = strchr(words + 1, ' ');

    return next ? next : words;
}

static bool starts_with_ending(const char *words, const char *ending)
{
    const char *end = next_word(words);
    size_t length = strlen(ending);

    return (size_t)(end - words) > length + 1 && strncmp(end - length, ending, length) == 0;
}

/* Whether a verb such as "is" comes within a few words, before the clause ends or another begins.
 */
static bool has_finite_verb(const char *words, size_t within)
{
    for (; within && words[1]; within--, words = next_word(words)) {
        if (cue_words_start_with(words, ".|that|which|when|if|where|what|whether|unless|until|it"))
            return false;
        if (cue_words_start_with(words, finite_verbs))
            return true;
    }
    return false;
}

/* "Never push", but not "never expires" or "always enabled". */
static bool opens_with_emphatic_order(const char *words)
{
    const char *verb = next_word(words);

    if (cue_words_start_with(words, "don't|do not|dont|avoid|prefer"))
        return true;
    return cue_words_start_with(words, "never|always") &&
           (!starts_with_ending(verb, "s") || starts_with_ending(verb, "ss")) &&
           (!starts_with_ending(verb, "ed") || starts_with_ending(verb, "eed")) &&
           !cue_words_start_with(verb, "on|true|false|null|the|a|an|available|`|.");
}

static bool opens_with_order(const char *words)
{
    if (cue_words_start_with(words, "only|then|first|also|just|explicitly|regularly|carefully"))
        words = next_word(words);

    const char *object = next_word(words);

    if (opens_with_emphatic_order(words))
        return true;
    if (cue_words_start_with(object, ".|of|case|cases|only|time|up .") || !object[1])
        return false;
    if (cue_words_start_with(words, "ensure|make sure|verify|check|assume|remember|confirm"))
        return !has_finite_verb(object, 1);
    if (cue_words_start_with(words, order_verbs))
        return cue_words_start_with(object, objects) || !has_finite_verb(object, 3);
    return cue_words_start_with(words, doubtful_verbs) && cue_words_start_with(object, objects) &&
           !has_finite_verb(object, 2);
}

/* What follows the first end of a clause, or NULL. */
static const char *next_clause(const char *words)
{
    const char *stop = strstr(words, " . ");

    return stop && stop[3] ? stop + 2 : NULL;
}

/* An order in its main clause, or "never …" and the like at the start of any. */
static bool is_order(const char *words)
{
    const char *second = next_clause(words);

    if (cue_words_have(words, obligations))
        return true;
    for (const char *clause = words; clause; clause = next_clause(clause))
        if (opens_with_emphatic_order(clause))
            return true;
    if (second && !cue_words_start_with(words, "`") &&
        cue_words_start_with(second, "ensure|keep|follow|see|use") && opens_with_order(second))
        return true;
    return second && opens_with_order(second) &&
           cue_words_start_with(words, "if|when|whenever|before|after|for|to|once|while|unless|in|"
                                       "important|critical|note|warning|tip");
}

/* How a claim reads by itself. */
struct claim_grammar {
    bool is_emphatic;      /* it opens with never or always */
    bool is_order;         /* must, "When …, do …" */
    bool addresses_reader; /* its verb is one that a feature or a program's step never opens with */
    bool is_imperative;    /* it opens with a bare verb, as a step, a todo or a feature may too */
    bool is_past, is_plan, is_dated, is_ticked;
    bool describes; /* it has a verb such as "is", or opens with a name in code */
    bool is_recipe; /* "Run tests: `make test`" */
};

/* "Creates the context" and "Exports to JSONL" say what something does. */
static bool opens_with_third_person(const char *words)
{
    const char *object = next_word(words);
    char verb[MOST_CUE_BYTES + 4];

    if (!starts_with_ending(words, "s") || !cue_words_start_with(object, objects))
        return false;
    snprintf(verb, sizeof verb, "%.*s ", (int)(object - words) - 1, words);
    return cue_words_start_with(verb, order_verbs) || cue_words_start_with(verb, doubtful_verbs);
}

/* "This file provides guidance" and a question say nothing of the world. */
static bool is_remark(const char *words, const char *text)
{
    static const char verbs[] =
        "provides|gives|describes|explains|outlines|documents|tracks|covers";

    if (text_ends_with(text, "?"))
        return true;
    return cue_words_start_with(words,
                                "this file|this document|this guide|this section|this page") &&
           cue_words_start_with(next_word(next_word(words)), verbs);
}

/* `make_wrapper`, `build/` and `read-only` begin with a verb only by chance. */
static bool opens_with_name(const char *text)
{
    text += strspn(text, "*");
    text += strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return *text && strchr("_/-(.", *text) && text[1] && text[1] != ' ';
}

/* "Runtime: Bun" and "Go: 1.21+" say what is used, even among conventions. */
static bool names_tool(const char *words, const char *value, const char *text)
{
    static const char keys[] =
        "runtime|language|version|framework|database|orm|linter|formatter|compiler|bundler|"
        "toolchain|package manager|build tool|build system|test runner|platform|library|config|"
        "location|port|sdk|target";
    struct cue_words key;

    cue_words_read(&key, (struct span){words, (size_t)(value - words)});
    if (cue_words_have(key.text, keys))
        return true;
    for (const char *at = text; (at = strchr(at, '.')); at++)
        if (at > text && is_digit(at[-1]) && is_digit(at[1]))
            return true;
    return false;
}

static struct claim_grammar grammar_of(const struct claim *claim)
{
    enum { LONGEST_KEY = 36, LONGEST_DATE = 20 };
    struct span text = span_of(claim->text);
    struct cue_words read;

    cue_words_read(&read, text);

    const char *words = read.text, *value = next_clause(words);
    const char *colon = strchr(claim->text, ':');
    bool has_key = value && value - words < LONGEST_KEY &&
                   (colon || strstr(claim->text, " - ") || strstr(claim->text, " — "));
    bool opens_with_date =
        is_digit(words[1]) && !has_finite_verb(words, 3) &&
        cue_has_date(span_slice(text, 0, text.length < LONGEST_DATE ? text.length : LONGEST_DATE));
    bool names_a_topic =
        has_key && *claim->text == '*' && colon && colon - claim->text < LONGEST_KEY;

    return (struct claim_grammar){
        .is_emphatic = opens_with_emphatic_order(words),
        .addresses_reader = cue_words_start_with(words, "use|see|keep|ensure|follow|ask|make sure"),
        .is_order = is_order(words) || is_remark(words, claim->text) ||
                    cue_words_start_with(words, "rule .|how to apply ."),
        .is_imperative = !names_a_topic && !opens_with_name(claim->text) && opens_with_order(words),
        .is_past = cue_words_start_with(words, past_verbs) && !has_finite_verb(words, 4) &&
                   !cue_words_start_with(next_word(words), "by|at|in|on|with|from|via|to|width"),
        .is_plan = cue_words_start_with(words, plan_openings) || strstr(claim->text, "(future)") ||
                   strstr(claim->text, "(planned)"),
        .is_ticked = strstr(claim->text, "✅") != NULL,
        .is_dated = opens_with_date,
        .describes = has_finite_verb(words, 12) || opens_with_third_person(words) ||
                     cue_words_start_with(words, "`") ||
                     (has_key && names_tool(words, value, claim->text)),
        .is_recipe = has_key && colon && cue_words_start_with(value, "`")};
}

static bool is_about_time(enum cue cue)
{
    return cue == CUE_HISTORY || cue == CUE_PLANS;
}

/* The innermost cue wins, except that whatever stands within a history, a plan or a list of rules
 * is part of it. */
static enum cue nested_cue(enum cue outer, enum cue inner, enum cue of_file)
{
    if (!inner || outer == CUE_BANS)
        return outer;
    if (inner == CUE_BANS || inner == CUE_ORDERS || is_about_time(inner))
        return inner;
    if (outer == CUE_ORDERS)
        return outer;
    if (is_about_time(outer))
        return inner == CUE_PRESENT && !is_about_time(of_file) ? inner : outer;
    return inner;
}

/* "Repository Guidelines" is the title of a whole page, of which much is description. */
static bool is_page_title(const struct note *note, const struct claim *claim, struct span part)
{
    struct cue_words words;

    if (part.data != claim->context || !strstr(claim->headings, " > "))
        return false;
    cue_words_read(&words, part);
    return span_equal(part, span_of(note->title)) ||
           cue_words_have(words.text, "development guidelines|project guidelines");
}

/* The parts of the last context, of which the next claim's will share most. */
struct known_parts {
    struct known_part {
        struct span text;
        enum cue cue;
    } at[MOST_KNOWN_PARTS];
    enum genre genre;
};

static enum cue cue_of_context(struct known_parts *known, const struct note *note,
                               const struct claim *claim, enum cue of_file)
{
    enum cue found = of_file;
    size_t depth = 0;

    for (const char *rest = claim->context; *rest; depth++) {
        const char *end = strstr(rest, CONTEXT_SEPARATOR);
        struct span text = {rest, end ? (size_t)(end - rest) : strlen(rest)};
        struct known_part *part = &known->at[depth % MOST_KNOWN_PARTS];

        if (!span_equal(part->text, text))
            *part = (struct known_part){text, cue_of_heading(text, known->genre)};
        if ((part->cue != CUE_GUIDANCE && part->cue != CUE_ORDERS) ||
            !is_page_title(note, claim, text))
            found = nested_cue(found, part->cue, of_file);
        rest = end ? end + strlen(CONTEXT_SEPARATOR) : "";
    }
    return found;
}

static enum claim_role role_of_code(enum cue cue)
{
    if (cue == CUE_HISTORY)
        return ROLE_RECORD;
    if (cue == CUE_PLANS)
        return ROLE_PLAN;
    return cue == CUE_BANS ? ROLE_RULE : ROLE_FACT;
}

/* What its author has crossed out is no longer meant. */
static bool is_struck_out(const char *text)
{
    static const char *const marks[][2] = {{"~~", "~~"}, {"<del>", "</del>"}, {"<s>", "</s>"}};

    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *close =
            text_starts_with(text, marks[i][0]) ? strstr(text + 2, marks[i][1]) : NULL;

        if (close)
            return !close[strlen(marks[i][1]) + strspn(close + strlen(marks[i][1]), ". ")];
    }
    return false;
}

static enum claim_role role_of(const struct claim *claim, enum cue cue)
{
    if (claim_is_code(claim))
        return role_of_code(cue);

    struct claim_grammar grammar = grammar_of(claim);

    if (grammar.is_dated || is_struck_out(claim->text))
        return ROLE_RECORD;
    if (cue == CUE_BANS || grammar.is_emphatic)
        return ROLE_RULE;
    if (grammar.is_plan)
        return ROLE_PLAN;
    if (cue == CUE_PLANS && !grammar.is_ticked)
        return grammar.is_past ? ROLE_RECORD : ROLE_PLAN;
    if (grammar.is_order || cue == CUE_ORDERS)
        return ROLE_RULE;
    if (cue == CUE_HISTORY || grammar.is_past)
        return ROLE_RECORD;
    if (claim->form == CLAIM_ROW || (cue == CUE_BEHAVIOUR && !grammar.addresses_reader))
        return ROLE_FACT;
    if (grammar.is_imperative)
        return grammar.is_recipe && cue != CUE_GUIDANCE ? ROLE_FACT : ROLE_RULE;
    if (cue == CUE_GUIDANCE && !grammar.describes)
        return ROLE_RULE;
    return ROLE_FACT;
}

void note_assign_roles(struct note *note, const char *path)
{
    enum cue of_file = text_equal(note->topic_type, "feedback") ? CUE_GUIDANCE : cue_of_path(path);
    const char *known_context = NULL;
    struct known_parts known = {.genre = genre_of_path(path)};
    enum cue cue = CUE_NONE;

    if (known.genre != GENRE_NOTE && is_about_time(of_file))
        of_file = CUE_NONE;
    ARRAY_EACH (claim, &note->claims) {
        if (!text_equal(claim->context, known_context)) {
            known_context = claim->context;
            cue = cue_of_context(&known, note, claim, of_file);
        }
        claim->role = role_of(claim, cue);
    }
}
