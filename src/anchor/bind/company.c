/* The company that a mention keeps. A name that binds nowhere may be anybody's, but one that is
 * listed among the project's own names is meant as one of them. */
#include "anchor/binding.h"

#include <string.h>

enum { LEAST_OWN = 2, OWN_PERCENT = 60, FURTHEST_SIBLING = 30, MOST_MARKUP = 5 };
enum { LEAST_IN_A_FAMILY = 4 };

struct company {
    size_t all, own;
};

/* An ordinary word binds in any source, and so vouches for nothing. */
static void count_in(struct company *company, const struct mention *peer)
{
    if (peer->form == MENTION_NAME && !peer->is_marked)
        return;
    company->all++;
    company->own += peer->is_own;
}

static bool is_good(struct company company)
{
    return company.own >= LEAST_OWN && company.own * 100 >= company.all * OWN_PERCENT;
}

bool mention_is_subject(const struct mention *mention)
{
    const struct claim *claim = mention->passage->claim;

    if (mention->form == MENTION_TREE_ENTRY)
        return true;
    return claim && (claim->form == CLAIM_ITEM || claim->form == CLAIM_ROW) &&
           mention->start <= MOST_MARKUP;
}

/* Returns the mention of that form that opens the passage, or NULL. */
static const struct mention *subject_of(const struct note_passage *passage, enum mention_form form)
{
    ARRAY_EACH (mention, &passage->mentions)
        if ((*mention)->form == form && mention_is_subject(*mention))
            return *mention;
    return NULL;
}

/* The subjects of the other items of its list, or of the other rows of its table. */
static struct company siblings_of(const struct binder *binder, const struct mention *mention)
{
    const struct note_passage *own = mention->passage;
    size_t first = own->position > FURTHEST_SIBLING ? own->position - FURTHEST_SIBLING : 0;
    struct company company = {0};

    for (size_t i = first; i < binder->passages.count && i <= own->position + FURTHEST_SIBLING;
         i++) {
        const struct note_passage *other = binder->passages.items[i];
        const struct mention *peer = subject_of(other, mention->form);

        if (peer && other != own && other->note == own->note &&
            text_equal(other->headings, own->headings) && text_equal(other->lead, own->lead))
            count_in(&company, peer);
    }
    return company;
}

/* Returns the mention of the same form that a comma parts from this one, on one side, or NULL. */
static const struct mention *next_in_series(struct binder *binder, const struct mention *mention,
                                            bool forward)
{
    ARRAY_EACH (other, &mention->passage->mentions) {
        const struct mention *left = forward ? mention : *other,
                             *right = forward ? *other : mention;

        if ((*other)->form == mention->form && left->end < right->start &&
            binder_matches(binder, "series-gap",
                           span_slice(mention->passage->text, left->end, right->start)))
            return *other;
    }
    return NULL;
}

static struct company series_of(struct binder *binder, const struct mention *mention)
{
    struct company company = {0};

    for (const struct mention *peer = mention; (peer = next_in_series(binder, peer, true));)
        count_in(&company, peer);
    for (const struct mention *peer = mention; (peer = next_in_series(binder, peer, false));)
        count_in(&company, peer);
    return company;
}

bool mention_is_explained_otherwise(const struct mention *mention)
{
    ARRAY_EACH (other, &mention->passage->mentions)
        if (*other != mention && (*other)->anchor.state == ANCHOR_HOLDS &&
            (*other)->start <= mention->start + 1 && (*other)->end + 1 >= mention->end)
            return true;
    return false;
}

bool is_listed_among_own(struct binder *binder, const struct mention *mention)
{
    if (mention_is_subject(mention) && is_good(siblings_of(binder, mention)))
        return true;
    return is_good(series_of(binder, mention));
}

bool has_own_peers_in_note(struct binder *binder, const struct mention *mention)
{
    struct company company = {0};
    struct map seen = {0};

    ARRAY_EACH (passage, &binder->passages) {
        if ((*passage)->note != mention->passage->note)
            continue;
        ARRAY_EACH (item, &(*passage)->mentions) {
            const struct mention *peer = *item;

            if (peer->form != mention->form || !text_equal(peer->program, mention->program) ||
                text_equal(peer->name, mention->name) || map_get(&seen, peer->name))
                continue;
            map_put(&seen, binder->arena, peer->name, peer);
            count_in(&company, peer);
        }
    }
    return is_good(company);
}

bool has_own_family(struct binder *binder, const struct mention *mention)
{
    size_t prefix = strcspn(mention->name, "_") + 1;
    struct map own = {0};

    if (!binder_matches(binder, "prefixed-name", span_of(mention->name)))
        return false;
    ARRAY_EACH (passage, &binder->passages) {
        if ((*passage)->note != mention->passage->note)
            continue;
        ARRAY_EACH (peer, &(*passage)->mentions)
            if ((*peer)->form == MENTION_NAME && (*peer)->is_own &&
                strncmp((*peer)->name, mention->name, prefix) == 0)
                map_put(&own, binder->arena, (*peer)->name, *peer);
    }
    return own.count >= LEAST_IN_A_FAMILY;
}
