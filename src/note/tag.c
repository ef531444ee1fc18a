#include "note/tag.h"

enum { LONGEST_NAME = 64 };

/* Prompts use <output> and <template> far more than pages do, so those are left out.
 * <code-snippet> is no HTML, but holds code as <pre> does. */
static const char html_names[] =
    "a\nabbr\naddress\narea\narticle\naside\naudio\nb\nbase\nbdi\nbdo\nbig\nblockquote\nbody\nbr\n"
    "button\ncanvas\ncaption\ncenter\ncite\ncode\ncode-snippet\ncol\ncolgroup\ndd\ndel\ndetails\n"
    "dfn\ndialog\ndir\ndiv\ndl\ndt\nem\nembed\nfieldset\nfigcaption\nfigure\nfont\nfooter\nform\n"
    "frame\nframeset\nh1\nh2\nh3\nh4\nh5\nh6\nhead\nheader\nhgroup\nhr\nhtml\ni\niframe\nimg\n"
    "input\nins\nkbd\nlabel\nlegend\nli\nlink\nmain\nmap\nmark\nmath\nmenu\nmeta\nnav\nnoscript\n"
    "object\nol\noptgroup\noption\np\nparam\npicture\npre\nq\ns\nsamp\nscript\nsection\nselect\n"
    "small\nsource\nspan\nstrike\nstrong\nstyle\nsub\nsummary\nsup\nsvg\ntable\ntbody\ntd\n"
    "textarea\ntfoot\nth\nthead\ntime\ntitle\ntr\ntrack\ntt\nu\nul\nvar\nvideo\nwbr\n";

static bool is_html(struct span name)
{
    char lower[LONGEST_NAME + 1] = {0};

    for (size_t at = 0; at < name.length; at++)
        lower[at] = (char)(is_letter(name.data[at]) ? name.data[at] | 0x20 : name.data[at]);
    return text_listed(html_names, lower);
}

/* Where the `>` stands that ends the attributes, or the length of the text. */
static size_t closing_bracket(struct span text, size_t at)
{
    for (char quote = 0; at < text.length && (quote || text.data[at] != '>'); at++) {
        if (quote && text.data[at] == quote)
            quote = 0;
        else if (!quote && (text.data[at] == '"' || text.data[at] == '\''))
            quote = text.data[at];
    }
    return at;
}

bool tag_read(struct tag *out, struct span text)
{
    bool closes = span_starts_with(text, "</");
    size_t start = closes ? 2 : 1, end = start;

    if (text.length <= start || *text.data != '<' || !is_letter(text.data[start]))
        return false;
    while (end < text.length && (is_name_byte(text.data[end]) || text.data[end] == '-'))
        end++;

    size_t bracket = closing_bracket(text, end);

    if (bracket == text.length || text.data[bracket - 1] == '/' || end - start > LONGEST_NAME)
        return false;
    *out = (struct tag){span_slice(text, start, end), span_trim(span_slice(text, end, bracket)),
                        bracket + 1, closes};
    /* <your name here> is a blank to fill in, and <https://example.com> a link. */
    if (out->attributes.length &&
        (closes || !is_blank(text.data[end]) || !span_contains(out->attributes, "=")))
        return false;
    return !is_html(out->name);
}

bool tag_read_last(struct tag *out, struct span text)
{
    size_t at = text.length;

    if (!at || text.data[at - 1] != '>')
        return false;
    for (at--; at && text.data[at] != '<';)
        at--;
    return tag_read(out, span_slice(text, at, text.length)) && out->closes &&
           at + out->length == text.length;
}

const char *tag_title(struct arena *arena, const struct tag *tag)
{
    struct buffer title = buffer_new(arena);

    for (size_t at = 0; at < tag->name.length; at++)
        buffer_add_char(&title, strchr("_-", tag->name.data[at]) ? ' ' : tag->name.data[at]);
    buffer_add_char(&title, ' ');
    for (struct span rest = tag->attributes; rest.length;) {
        size_t length = 1;

        if ((span_starts_with(rest, "name=") || span_starts_with(rest, "title=")) &&
            text_ends_with(title.data, " "))
            length = strcspn(rest.data, "=");
        else
            buffer_add_char(&title, strchr("=\"", *rest.data) ? ' ' : *rest.data);
        rest = span_slice(rest, length, rest.length);
    }
    return text_fold(arena, buffer_span(&title));
}
