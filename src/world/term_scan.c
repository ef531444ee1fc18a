#include "world/term_scan.h"

extern const char data_world_term_scan_filler_txt[];

static bool is_joiner(char byte)
{
    return byte == '_' || byte == '-';
}

static bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

bool term_key(char key[LONGEST_TERM_KEY + 1], struct span term)
{
    size_t length = 0;

    if (term.length > LONGEST_TERM_KEY)
        return false;
    for (size_t i = 0; i < term.length; i++)
        if (!is_joiner(term.data[i]))
            key[length++] = (char)(is_upper(term.data[i]) ? term.data[i] | 0x20 : term.data[i]);
    if (length > 3 && key[length - 1] == 's' && key[length - 2] != 's')
        length--;
    key[length] = '\0';
    return true;
}

static void visit_term(struct span text, struct term_found term, term_scan_visitor *visit,
                       void *context)
{
    char key[LONGEST_TERM_KEY + 1];

    term.key = key;
    if (term_key(key, span_slice(text, term.start, term.end)) && *key)
        visit(context, &term);
}

/* A version such as 1.22.3 is one name. */
static size_t name_end(struct span text, size_t start)
{
    size_t end = start;

    while (end < text.length) {
        bool in_number = text.data[end] == '.' && is_digit(text.data[start]) &&
                         end + 1 < text.length && is_digit(text.data[end + 1]);

        if (!is_alphanumeric(text.data[end]) && !is_joiner(text.data[end]) && !in_number)
            break;
        end++;
    }
    return end;
}

/* Words end at a joiner, and where the case changes as in parseURL or URLParser. */
static size_t word_end(struct span text, size_t start, size_t limit)
{
    const char *bytes = text.data;
    size_t end = start + 1;

    for (; end < limit && !is_joiner(bytes[end]); end++) {
        bool lower_follows =
            end + 1 < limit && is_letter(bytes[end + 1]) && !is_upper(bytes[end + 1]);

        if (is_upper(bytes[end]) && (!is_upper(bytes[end - 1]) || lower_follows))
            break;
    }
    return end;
}

void term_scan(struct span text, term_scan_visitor *visit, void *context)
{
    for (size_t start = 0; start < text.length; start++) {
        if (!is_alphanumeric(text.data[start]))
            continue;

        size_t end = name_end(text, start);
        bool is_compound = word_end(text, start, end) < end;

        visit_term(text, (struct term_found){NULL, start, end, .is_compound = is_compound}, visit,
                   context);
        while (is_compound && start < end) {
            size_t part_end = is_joiner(text.data[start]) ? start + 1 : word_end(text, start, end);

            visit_term(text, (struct term_found){NULL, start, part_end, .is_part = true}, visit,
                       context);
            start = part_end;
        }
        start = end;
    }
}

bool term_is_telling(const char *key)
{
    if (strlen(key) < 2)
        return is_digit(*key);
    return !text_listed(data_world_term_scan_filler_txt, key);
}
