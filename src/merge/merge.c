#include "merge/sides.h"

#include "base/encoding.h"
#include "note/note.h"
#include "note/splice.h"

static bool same_encoding(struct encoding a, struct encoding b)
{
    return text_equal(a.charset, b.charset) && text_equal(a.bom, b.bom);
}

static struct span with_line_ends(struct arena *arena, struct span text, const char *newline)
{
    struct buffer converted = buffer_new(arena);
    struct span line;

    while (span_next_line(&line, &text)) {
        buffer_add_span(&converted, line);
        buffer_add_text(&converted, text.data != line.data + line.length ? newline : "");
    }
    return buffer_span(&converted);
}

/* Where one side has changed the file's line ends, the other's lines follow. */
static void agree_on_line_ends(struct sides *sides, struct span texts[VERSIONS])
{
    struct span endings[VERSIONS] = {0};

    for (int version = BASE; version < VERSIONS; version++)
        if (texts[version].length && strpbrk(texts[version].data, "\r\n"))
            endings[version] = span_of(line_ending(texts[version]));
    sides->newline = text_or(endings[changed_side(endings)].data,
                             text_or(endings[other_side(changed_side(endings))].data, "\n"));
    for (int version = BASE; version < VERSIONS; version++)
        if (endings[version].data && !text_equal(endings[version].data, sides->newline))
            texts[version] = with_line_ends(sides->arena, texts[version], sides->newline);
}

/* Where that encoding cannot write the other side's characters, UTF-8 can. Its mark overrides a
 * rule. */
static struct span encoded(struct arena *arena, struct span text, struct encoding encoding)
{
    struct span bytes = text;

    if (text.data && error_failed(encoding_encode(&bytes, arena, encoding, text)))
        error_free(encoding_encode(&bytes, arena, (struct encoding){NULL, "\xef\xbb\xbf"}, text));
    return bytes;
}

static struct span merge_whole(const struct sides *sides, const struct span files[VERSIONS])
{
    note_clash(sides, false,
               files[FIRST].data
                   ? "both sides changed it, and it is not text, or is larger than 16 MiB"
                   : "one side deleted it, and the other changed it");
    return files[kept_side(sides) ? kept_side(sides) : sides->ours];
}

static struct span merge_text(const struct sides *sides, const struct span texts[VERSIONS])
{
    struct span merged;

    if (!merge_lines(&merged, sides, texts, LINES_OF_CODE))
        note_clash(sides, true, "both sides changed the same lines");
    return merged;
}

static struct span merge_decoded(struct sides *sides, enum merge_kind kind,
                                 const struct span files[VERSIONS])
{
    struct encoding encodings[VERSIONS] = {0};
    struct span texts[VERSIONS] = {0};

    for (int version = BASE; version < VERSIONS; version++) {
        if (!files[version].data)
            continue;

        const char *charset =
            merge_encoding_of(&sides->merge->rules, sides->merge->path, files[version]);

        if (files[version].length > NOTE_SIZE_LIMIT ||
            error_failed(encoding_decode_as(&texts[version], &encodings[version], sides->arena,
                                            files[version], charset)))
            return merge_whole(sides, files);
    }
    agree_on_line_ends(sides, texts);

    struct encoding encoding =
        encodings[!files[FIRST].data || same_encoding(encodings[FIRST], encodings[BASE]) ? SECOND
                                                                                         : FIRST];
    struct span merged = kind == MERGE_NOTE       ? merge_notes(sides, texts)
                         : kind == MERGE_SETTINGS ? merge_yaml(sides, texts)
                                                  : merge_text(sides, texts);

    sides->merge->survivors = encoded(sides->arena, sides->merge->survivors, encoding);
    return encoded(sides->arena, merged, encoding);
}

struct span merge_file(struct merge *merge, enum merge_kind kind, const struct span files[VERSIONS])
{
    struct sides sides = {merge, merge->arena,
                          comes_first(files[OURS], files[THEIRS]) ? FIRST : SECOND, "\n"};
    struct span ordered[VERSIONS] = {files[BASE]};

    /* A side that does not exist comes first. */
    ordered[sides.ours] = files[OURS];
    ordered[other_side(sides.ours)] = files[THEIRS];
    if (!both_changed(ordered))
        return ordered[changed_side(ordered)];
    if (kind == MERGE_LEDGER)
        return merge_ledgers(merge->arena, ordered);
    if (kind != MERGE_NOTE && !ordered[FIRST].data)
        return merge_whole(&sides, ordered);
    return merge_decoded(&sides, kind, ordered);
}
