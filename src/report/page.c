#include "report/page.h"

#include "base/hash.h"
#include "report/site.h"

#include <nettle/base64.h>

extern const char data_report_web_page_html[];
extern const char data_report_web_theme_css[], data_report_web_page_css[],
    data_report_web_lists_css[], data_report_web_figures_css[], data_report_web_narrow_css[];
extern const char data_report_web_elements_js[], data_report_web_parts_js[],
    data_report_web_charts_js[], data_report_web_overview_js[], data_report_web_search_js[],
    data_report_web_belief_js[], data_report_web_sections_js[], data_report_web_main_js[];

struct blank {
    const char *name, *text;
};

/* As a Content-Security-Policy names the one script or style that it allows. */
static const char *policy_hash(struct arena *arena, const char *text)
{
    char *encoded = arena_alloc(arena, BASE64_ENCODE_RAW_LENGTH(HASH_BYTES) + 1);
    uint8_t digest[HASH_BYTES];

    hash_sha256(digest, span_of(text));
    base64_encode_raw(encoded, HASH_BYTES, digest);
    return encoded;
}

/* In one pass, so that a blank's name within what fills another stays as it is. */
static struct span fill(struct arena *arena, const char *form, const struct blank *blanks,
                        size_t count)
{
    struct buffer page = buffer_new(arena);

    while (*form) {
        size_t i = 0;

        while (i < count && !text_starts_with(form, blanks[i].name))
            i++;
        buffer_add_span(&page, i < count ? span_of(blanks[i].text) : (struct span){form, 1});
        form += i < count ? strlen(blanks[i].name) : 1;
    }
    return buffer_span(&page);
}

static const char *joined(struct arena *arena, const char **files, size_t count)
{
    return strings_join(arena, &(struct strings){files, count, 0}, "\n");
}

struct span page_make(struct arena *arena, json_t *summary)
{
    const char *styles[] = {data_report_web_theme_css, data_report_web_page_css,
                            data_report_web_lists_css, data_report_web_figures_css,
                            data_report_web_narrow_css};
    const char *scripts[] = {data_report_web_elements_js, data_report_web_parts_js,
                             data_report_web_charts_js,   data_report_web_overview_js,
                             data_report_web_search_js,   data_report_web_belief_js,
                             data_report_web_sections_js, data_report_web_main_js};
    const char *style = joined(arena, styles, COUNT_OF(styles));
    const char *script = joined(arena, scripts, COUNT_OF(scripts));
    struct buffer figures = buffer_new(arena);

    site_add_json(&figures, summary, false);

    const struct blank blanks[] = {{"{{style}}", style},
                                   {"{{style hash}}", policy_hash(arena, style)},
                                   {"{{script}}", script},
                                   {"{{script hash}}", policy_hash(arena, script)},
                                   {"{{summary}}", figures.data}};

    return fill(arena, data_report_web_page_html, blanks, COUNT_OF(blanks));
}
