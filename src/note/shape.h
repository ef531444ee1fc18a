/* Within note/: what a line of prose is, judged by its shape. Each function takes folded markdown
 * without markers or comments. */
#pragma once

#include "base/text.h"

/* Whether the words only name what follows: "Steps:", "**Backend**". A bold name alone is a claim
 * in a list, unless the item has children. */
bool shape_is_label(const char *words, bool is_childless_item);
/* Whether they introduce the list, table or code below them, as a label or as a sentence. */
bool shape_introduces(const char *words);
/* Whether they say that what follows is not to be done: "Never:", "What not to do", "❌ Bad". */
bool shape_is_warning_label(const char *words);
/* Whether they head what is to be done instead: "Do:", "✅ Good". */
bool shape_is_approving_label(const char *words);
/* Whether they speak of what stands below them, as "these" and "the following" do. */
bool shape_points_down(struct span words);
/* Whether they are in bold from end to end, apart from a colon or a remark in brackets. */
bool shape_is_bold(const char *words);

/* The length of the marks of a heading that markdown takes for none, since a no-break space or no
 * space at all follows them; or 0. One `#` before a word is a tag. */
size_t shape_failed_heading(const char *words);
/* What a block of HTML calls the blocks below it: the words of a <summary> or an <h2> that ends it.
 * NULL if it names nothing. */
const char *shape_html_title(struct arena *arena, const char *html);

/* Logseq's `key:: value`, and its lines for dates and time tracking. */
bool shape_is_property(struct span line);
/* A list item that is a task in Logseq, or a relation in Basic Memory. */
bool shape_is_outline_item(const char *words, const char *headings);

/* How surely one line of a paragraph stands apart from the line above it. */
enum line_break {
    BREAK_NONE,   /* it goes on with the sentence, or refers back to it */
    BREAK_LIKELY, /* wrapping could fall there by chance, so every other line must agree */
    BREAK_CERTAIN,
};

/* `is_hard` if the line above ends in two spaces, a backslash or <br>. */
enum line_break shape_break_between(const char *above, const char *below, bool is_hard);
