#include "note/nesting.h"

#include "note/role_cues.h"
#include "note/shape.h"

/* Tags that are never closed must not make each later one slow. */
enum { MOST_SEARCHED = 32 };

/* All of <h1> to <h6>, each of which lasts until the next. */
static const char HTML_HEADING[] = "<h>";

struct container *nesting_innermost(const struct nesting *nesting)
{
    return &nesting->items[nesting->count - 1];
}

struct surroundings nesting_take(struct nesting *nesting)
{
    struct container *container = nesting_innermost(nesting);
    const char *lead_in = container->lead_in;

    container->lead_in = NULL;
    if (container->opening) {
        container->around =
            surroundings_with_parent(nesting->arena, container->around, container->opening);
        if (lead_in == container->opening)
            lead_in = NULL;
        container->opening = NULL;
    }
    if (!lead_in)
        return container->around;
    return surroundings_with_lead_in(nesting->arena, container->around, lead_in);
}

void nesting_enter(struct nesting *nesting, struct surroundings around)
{
    ARRAY_PUSH(nesting->scratch, nesting, (struct container){.around = around});
}

void nesting_leave(struct nesting *nesting)
{
    while (nesting_innermost(nesting)->section)
        nesting->count--;
    nesting->count--;
}

void nesting_restart(struct nesting *nesting, struct surroundings around)
{
    size_t kept = 0;

    ARRAY_EACH (container, nesting) {
        if (container->outlasts_headings) {
            around = surroundings_with_lead_in(nesting->arena, around, container->title);
            nesting->items[kept++] =
                (struct container){around, .section = container->section, .title = container->title,
                                   .outlasts_headings = true};
        } else if (!container->section) {
            nesting->items[kept++] = (struct container){.around = around};
        }
    }
    nesting->count = kept;
}

/* Gives the quotes, lists and items from `first` on the surroundings of the container before it,
 * and ends the sections among them. */
static void restart_from(struct nesting *nesting, size_t first)
{
    size_t kept = first;

    for (size_t at = first; at < nesting->count; at++)
        if (!nesting->items[at].section)
            nesting->items[kept++] = (struct container){.around = nesting->items[first - 1].around};
    nesting->count = kept;
}

void nesting_open_section(struct nesting *nesting, const char *name, const char *title)
{
    struct container section = {.around = nesting_take(nesting), .section = name, .title = title};

    if (title && *title)
        section.around = surroundings_with_lead_in(nesting->arena, section.around, title);
    ARRAY_PUSH(nesting->scratch, nesting, section);
}

void nesting_outlast_headings(struct nesting *nesting)
{
    struct container *section = nesting_innermost(nesting);

    section->outlasts_headings =
        nesting->count <= MOST_SEARCHED && cue_warns(span_of(section->title));
}

void nesting_close_section(struct nesting *nesting, const char *name)
{
    for (size_t at = nesting->count - 1; at && nesting->count - at <= MOST_SEARCHED; at--) {
        if (text_equal(nesting->items[at].section, name)) {
            restart_from(nesting, at);
            return;
        }
    }
}

static const char *tag_name(struct arena *arena, const char *start)
{
    return arena_strndup(arena, start, strcspn(start, "<> "));
}

void nesting_follow_html(struct nesting *nesting, const char *html)
{
    const char *title = shape_html_title(nesting->arena, html);

    for (const char *at = html; (at = strstr(at, "</")); at++)
        nesting_close_section(nesting, tag_name(nesting->scratch, at + 2));
    if (!title)
        return;

    bool is_summary = text_ends_with(html, "</summary>");

    if (!is_summary)
        nesting_close_section(nesting, HTML_HEADING);
    nesting_open_section(nesting, is_summary ? "details" : HTML_HEADING, title);
}
