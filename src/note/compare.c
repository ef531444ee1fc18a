#include "note/compare.h"

bool note_has_same_claims(const struct note *before, const struct note *after, size_t index,
                          size_t removed, size_t added)
{
    if (after->excess || after->claims.count + removed != before->claims.count + added)
        return false;
    for (size_t i = 0; i < before->claims.count; i++) {
        if (i >= index && i < index + removed)
            continue;

        const struct claim *now = &after->claims.items[i < index ? i : i + added - removed];

        if (!text_equal(before->claims.items[i].text_hash, now->text_hash))
            return false;
    }
    return true;
}

/* How many of the claims after it stand under it, as its children or as what it introduces. */
static size_t count_dependants(const struct note *note, const struct claim *claim)
{
    const struct claim *end = note->claims.items + note->claims.count, *next = claim + 1;
    size_t length = strlen(claim->context);

    for (; next < end && text_equal(next->headings, claim->headings); next++) {
        bool is_deeper =
            strlen(next->context) > length && text_starts_with(next->context, claim->context);

        if (next->lead_in != claim->text &&
            !(is_deeper && (next > claim + 1 || claim_is_item(claim))))
            break;
    }
    return (size_t)(next - claim) - 1;
}

/* A list that loses its lead-in may run into the list above, and so fall under its "Never:". */
static bool has_other_lead_in(const struct claim *now, const struct claim *was,
                              const struct claim *gone)
{
    return now->lead_in && !text_equal(now->lead_in, was->lead_in) &&
           !text_equal(now->lead_in, gone->lead_in);
}

bool note_has_lost_only(const struct note *before, const struct note *after,
                        const struct claim *gone)
{
    size_t index = (size_t)(gone - before->claims.items);
    size_t last_dependant = index + count_dependants(before, gone);
    bool has_new_claim = index < after->claims.count && gone->parent &&
                         after->claims.count == before->claims.count &&
                         text_equal(after->claims.items[index].text, gone->parent);

    /* A rule (---) that moves up to the first line opens frontmatter. */
    if (after->body_start != before->body_start)
        return false;
    if (!note_has_same_claims(before, after, index, 1, has_new_claim))
        return false;
    for (size_t i = 0; i < before->claims.count; i++) {
        if (i == index)
            continue;

        const struct claim *now = &after->claims.items[i < index ? i : i + has_new_claim - 1];
        const struct claim *was = &before->claims.items[i];
        bool is_dependant = i > index && i <= last_dependant;

        if (is_dependant ? has_other_lead_in(now, was, gone)
                         : !text_equal(was->context, now->context))
            return false;
    }
    return true;
}
