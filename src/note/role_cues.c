#include "note/role_cues.h"

#include "base/path.h"

enum { MOST_HEADING_WORDS = 8 };

static const char bans[] =
    "never|don't|don'ts|donts|do not|avoid*|forbidden|prohibited|must not|mustn't|anti pattern*|"
    "antipattern*|not allowed|disallowed|banned|red lines|not to|bad|wrong|incorrect|niemals|"
    "verboten|jamais|interdit|nunca|prohibido|никогда|запрещено|Никогда|Запрещено|禁止|不要|금지";
static const char orders[] =
    "dos|must|always|mandatory|non negotiable*|rules|rule|guardrails|boundaries|approval|"
    "confirmation|ask first|how to apply|before you|before committing|before making|"
    "before pushing|before submitting|when to|regeln|règles|reglas|regras|правила|"
    "Правила|规则|規則|必须|ルール|규칙";
static const char guidance[] =
    "guideline*|guidance|convention*|style|styles|principle*|best practice*|practices|standards|"
    "checklist*|policy|policies|etiquette|instructions|preferences|naming|do|good|tips|reminders|"
    "philosophy|when|before|after|adding|creating|writing|contributing|how to|safety|"
    "definition of done|richtlinien|konventionen|規約|规范";
static const char plans[] =
    "todo list|todo items|next steps|next step|next up|up next|what's next|next actions|"
    "next session|roadmap|backlog|planned|upcoming|left to|not started|not yet|in progress|ideas|"
    "wishlist|nice to have|action items|this week|next week|open questions|current priorities|"
    "remaining work|pending work|pending tasks|once integrated|once implemented|poc|"
    "success criteria|acceptance criteria|"
    "nächste schritte|geplant|próximos pasos|próximos passos|计划|待办|今後|планы|Планы";
static const char history[] =
    "recent changes|recent change|recent work|recent updates|recent fixes|recent session*|"
    "recent accomplishments|recently|latest changes|latest update*|changes made|completed|"
    "accomplish*|achievements|resolved|session log|work log|worklog|decision log|progress log|"
    "session summary|session notes|session history|project history|version history|"
    "change history|previous session*|last session|current session|previous work|what happened|"
    "what was|what we did|post mortem|postmortem|retrospective|erledigt|änderungen|更新日志|"
    "変更履歴|已完成";
/* These tell of time only in a working note. A manual has "Make targets" and "Quick fixes". */
static const char plans_in_notes[] =
    "goal|goals|objective|objectives|targets|remaining|pending|enhancements|opportunities|"
    "proposed|proposal*|success metrics|in scope|"
    "priorities|vision|to be|to implement|to build|should work|potential|ziele";
static const char history_in_notes[] =
    "changelog|change log|done|finished|fixed|fixes|evolution|activity log|release notes|"
    "root cause|files modified|files changed|files created";
/* These describe things, and so win over a word of guidance beside them. */
static const char facts[] =
    "current|overview|architecture|structure|layout|stack|technolog*|dependencies|commands|"
    "working|endpoints|components|configuration|environment|status|reference|"
    "key files|provides|supports|includes|purpose|known issues|limitations";
static const char behaviour[] = "will|can|does|handles|responsibilities|capabilities|features|flow|"
                                "how it works|mechanism|pipeline|algorithm|lifecycle|lets you";

void cue_words_read(struct cue_words *out, struct span text)
{
    char *end = out->text, *limit = out->text + MOST_CUE_BYTES - 4;

    *end++ = ' ';
    for (size_t at = 0; at < text.length && end < limit;) {
        struct span rest = span_slice(text, at, text.length);
        int32_t code_point = text_next_code_point(&rest);
        size_t length = text.length - rest.length - at;
        bool is_last = !rest.length || strchr(" *_", *rest.data);
        const char *close = code_point == '`' ? memchr(rest.data, '`', rest.length) : NULL;

        /* A link's target is no word. */
        if (code_point == ']' && span_starts_with(rest, "(") &&
            memchr(rest.data, ')', rest.length)) {
            at = (size_t)((const char *)memchr(rest.data, ')', rest.length) - text.data) + 1;
            continue;
        }
        if (is_alphanumeric(text.data[at])) {
            *end++ = (char)(is_letter(text.data[at]) ? text.data[at] | 0x20 : text.data[at]);
        } else if ((code_point == '\'' || code_point == 0x2019) && end[-1] != ' ') {
            *end++ = '\'';
        } else if (code_point > 0x7f && code_point != 0xfe0f && code_point_is_word(code_point)) {
            end = (char *)memcpy(end, text.data + at, length) + length;
        } else {
            bool ends_clause = code_point == 0x2014 || code_point == 0x2192 ||
                               (is_last && strchr(".!?;:,", text.data[at])) ||
                               (is_last && code_point == '-' && end[-1] == ' ');

            if (end[-1] != ' ')
                *end++ = ' ';
            if (close || (ends_clause && end > out->text + 1))
                end = stpcpy(end, close ? "` " : ". ");
        }
        at = close ? (size_t)(close - text.data) + 1 : at + length;
    }
    stpcpy(end, end[-1] == ' ' ? "" : " ");
}

/* `word` points at the space before a word. */
static bool phrase_stands_at(const char *word, const char *phrase)
{
    for (word++; *phrase && *phrase == *word; phrase++)
        word++;
    return *phrase == '*' || ((!*phrase || *phrase == '|') && *word == ' ');
}

bool cue_words_start_with(const char *words, const char *phrases)
{
    if (!words[1])
        return false;
    if (phrase_stands_at(words, phrases))
        return true;

    /* Few phrases share their first two letters. */
    const char opening[] = {'|', words[1], words[2] == ' ' ? '\0' : words[2], '\0'};

    for (const char *at = phrases; (at = strstr(at, opening)); at++)
        if (phrase_stands_at(words, at + 1))
            return true;
    return false;
}

static bool has_unspaced_phrase(const char *words, const char *phrases)
{
    for (const char *at = phrases; *at;) {
        size_t length = strcspn(at, "|");

        if ((unsigned char)*at >= 0xe3 && memmem(words, strlen(words), at, length))
            return true;
        at += length + (at[length] == '|');
    }
    return false;
}

bool cue_words_have(const char *words, const char *phrases)
{
    struct span text = span_of(words);

    for (const char *word = words; word; word = strchr(word + 1, ' '))
        if (cue_words_start_with(word, phrases))
            return true;
    return text_ascii_length(text) < text.length && has_unspaced_phrase(words, phrases);
}

static bool has_cross(struct span text)
{
    static const char *const crosses[] = {"❌", "🚫", "⛔", "✗", "✘"};

    for (size_t i = 0; i < COUNT_OF(crosses); i++)
        if (span_contains(text, crosses[i]))
            return true;
    return false;
}

bool cue_warns(struct span text)
{
    struct cue_words words;

    cue_words_read(&words, text);
    return has_cross(text) || cue_words_have(words.text, bans) ||
           cue_words_have(words.text, "deprecated|obsolete|no longer|should not|shouldn't");
}

static bool is_year_at(struct span text, size_t at)
{
    const char *digits = text.data + at;

    return at + 4 <= text.length && digits[0] == '2' && digits[1] == '0' && is_digit(digits[2]) &&
           is_digit(digits[3]) && (!at || !is_digit(digits[-1])) &&
           (at + 4 == text.length || !is_digit(digits[4]));
}

bool cue_has_date(struct span text)
{
    static const char months[] = "jan|january|feb|february|mar|march|apr|april|may|jun|june|jul|"
                                 "july|aug|august|sep|sept|september|oct|october|nov|november|"
                                 "dec|december";

    for (size_t at = 0; at < text.length; at++) {
        if (!is_year_at(text, at))
            continue;

        const char *year = text.data + at;
        struct cue_words words;

        if (at + 8 <= text.length && strchr("-/._", year[4]) && is_digit(year[5]) &&
            (year[6] == year[4] || year[7] == year[4]))
            return true;
        if (at >= 4 && strchr("/.", year[-1]) && (year[-3] == year[-1] || year[-4] == year[-1]))
            return true;
        cue_words_read(&words, span_slice(text, at > 20 ? at - 20 : 0, at));
        if (cue_words_have(words.text, months))
            return true;
    }
    return false;
}

static size_t count_words(const char *words)
{
    size_t spaces = 0;

    for (; *words; words++)
        spaces += *words == ' ';
    return spaces - 1;
}

/* A sentence says less of what follows than a title does, so only its plain meaning counts. */
static enum cue cue_of_sentence(const char *words, enum genre genre)
{
    bool points_down = cue_words_have(words, "following|these|below|must|should");

    if (cue_words_start_with(words, "never|don't|do not|avoid") ||
        (points_down && cue_words_have(words, "never|don't|do not|must not|avoid|forbidden")))
        return CUE_BANS;
    if (cue_words_start_with(words, "always") ||
        (points_down && cue_words_have(words, "must|should|always|follow|rules")))
        return CUE_ORDERS;
    if (cue_words_start_with(words, "when|before|after|if|to"))
        return CUE_GUIDANCE;
    if (cue_words_start_with(words,
                             "added|fixed|implemented|created|updated|removed|successfully") ||
        (genre == GENRE_NOTE && cue_words_start_with(words, "solution")))
        return CUE_HISTORY;
    return cue_words_have(words, "will|features|steps are") ? CUE_BEHAVIOUR : CUE_NONE;
}

static bool has_tick(struct span text)
{
    return memmem(text.data, text.length, "✅", strlen("✅")) != NULL;
}

/* "Todo", but not "Todo API"; "Future work", but not "Context for future sessions". */
static bool names_plans(const char *words, enum genre genre)
{
    static const char openings[] = "phase 1|phase 2|phase 3|phase 4|phase 5|sprint|milestone";

    if (cue_words_have(words, "todo|todos|to do|to dos") &&
        (text_ends_with(words, " todo ") || text_ends_with(words, " todos ") ||
         text_ends_with(words, " to do ") || cue_words_have(words, "todo .")))
        return true;
    if (genre != GENRE_NOTE || cue_words_have(words, "objective c"))
        return cue_words_have(words, plans) || cue_words_start_with(words, "future");
    if (text_ends_with(words, " plan ") || cue_words_have(words, "plan ."))
        return true;
    if (cue_words_have(words, "future|short term|medium term|long term"))
        return !cue_words_have(words, "session*|reference|memory|agent*|yourself");
    return cue_words_have(words, plans) || cue_words_have(words, plans_in_notes) ||
           cue_words_start_with(words, openings);
}

static bool names_history(const char *words, struct span heading, enum genre genre)
{
    if (cue_words_have(words, "complete") &&
        cue_words_have(words, "fix|review|refactor*|migration"))
        return true;
    if (genre == GENRE_NOTE && cue_words_have(words, history_in_notes))
        return true;
    return cue_words_have(words, history) ||
           cue_words_start_with(words, "history|previous|previously") ||
           text_equal(words, " log ") ||
           (cue_has_date(heading) && !names_plans(words, genre) && !cue_words_have(words, orders) &&
            !cue_words_have(words, facts) &&
            !cue_words_have(words, "updated|verified|checked|since"));
}

static enum cue cue_by_words(struct span heading, enum genre genre)
{
    struct cue_words read;

    cue_words_read(&read, heading);

    const char *words = read.text;

    if (count_words(words) > MOST_HEADING_WORDS && !cue_has_date(heading) && !has_tick(heading))
        return cue_of_sentence(words, genre);
    if (cue_words_have(words, "achieved|what works|completed features|implemented features|as of|"
                              "current state|current status|project status|key files|gotchas|"
                              "business rules|validation rules|firewall rules|alert rules"))
        return CUE_PRESENT;
    if (cue_words_have(words, "when done|when finished|when completed|is completed|is done|"
                              "definition of done|task completion|common fixes"))
        return CUE_GUIDANCE;
    if (cue_words_have(words, "what to do"))
        return CUE_ORDERS;
    if (cue_words_have(words, bans) && !cue_has_date(heading))
        return CUE_BANS;
    if (names_history(words, heading, genre))
        return CUE_HISTORY;
    if (names_plans(words, genre))
        return has_tick(heading) ? CUE_FACTS : CUE_PLANS;
    if (cue_words_have(words, orders))
        return CUE_ORDERS;
    if (cue_words_have(words, behaviour))
        return CUE_BEHAVIOUR;
    if (cue_words_have(words, facts))
        return cue_words_start_with(words, "current") ? CUE_PRESENT : CUE_FACTS;
    return cue_words_have(words, guidance) ? CUE_GUIDANCE : CUE_NONE;
}

enum cue cue_of_path(const char *path)
{
    const char *name = path_name(path);
    struct cue_words file, folders;

    cue_words_read(&file, span_of(name));
    cue_words_read(&folders, (struct span){path, (size_t)(name - path)});
    if (cue_words_have(folders.text, "plans|proposals|todo|todos|backlog") ||
        cue_words_start_with(file.text, "todo md|todos md|roadmap|backlog|plan md|ideas md"))
        return CUE_PLANS;
    if ((is_digit(*name) && cue_has_date(span_of(name))) ||
        cue_words_have(folders.text, "journal|journals|daily|diary|sessions") ||
        cue_words_start_with(file.text, "changelog|changes md|history md|news md|log md|worklog|"
                                        "decisionlog|decision log|session log|release notes"))
        return CUE_HISTORY;
    if (cue_words_have(file.text, "feedback|style|convention*|guideline*|checklist|rules md|"
                                  "task completion|contributing|soul md"))
        return CUE_GUIDANCE;
    return CUE_NONE;
}

enum genre genre_of_path(const char *path)
{
    static const char *const procedures[] = {".claude/agents/", ".claude/commands/",
                                             ".cursor/commands/", ".github/agents/",
                                             ".github/prompts/"};
    static const char manuals[] = "AGENTS.md\nAGENT.md\nCLAUDE.md\nGEMINI.md\n.cursorrules\n"
                                  ".windsurfrules\ncopilot-instructions.md\n";
    const char *name = path_name(path);

    for (size_t i = 0; i < COUNT_OF(procedures); i++)
        if (strstr(path, procedures[i]))
            return GENRE_PROCEDURE;
    if (text_equal(name, "SKILL.md"))
        return GENRE_PROCEDURE;
    if (text_listed(manuals, name) || text_ends_with(name, ".mdc") ||
        text_ends_with(name, ".instructions.md") || strstr(path, ".claude/rules/"))
        return GENRE_MANUAL;
    return GENRE_NOTE;
}

enum cue cue_of_heading(struct span heading, enum genre genre)
{
    static const char about_itself[] =
        " changelog \n change log \n history \n version history \n recent changes \n roadmap \n"
        " todo \n future work \n future enhancements \n";

    if (genre != GENRE_PROCEDURE)
        return cue_by_words(heading, genre);

    enum cue cue = cue_by_words(heading, GENRE_NOTE);
    struct cue_words words;

    if (cue != CUE_HISTORY && cue != CUE_PLANS)
        return cue;
    cue_words_read(&words, heading);
    return text_listed(about_itself, words.text) ? cue : CUE_GUIDANCE;
}
