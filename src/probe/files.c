/* The probes list, read and stat. */
#include "base/clock.h"
#include "base/path.h"
#include "probe/prober.h"
#include "world/secret.h"

#include <inttypes.h>

struct error *probe_list(struct probing *probing)
{
    struct buffer names = buffer_new(probing->arena);
    struct places children;
    struct place folder;
    size_t notes = 0;
    struct error *err;

    if ((err = probing_find_place(&folder, probing)))
        return err;
    if (!folder.exists)
        return probe_fail("%s does not exist; stat can show that", folder.path);
    if (!S_ISDIR(folder.status.st_mode))
        return probe_fail("%s is not a folder", folder.path);
    if ((err = place_children(&children, probing->arena, &probing->prober->world, &folder)))
        return err;
    ARRAY_EACH (child, &children) {
        notes += child->access == ACCESS_MEMORY;
        if (access_is_hidden(child->access))
            continue;
        buffer_printf(&names, "%s%s\n",
                      text_printable(probing->arena, path_name(child->path), false),
                      S_ISDIR(child->status.st_mode) ? "/" : "");
        ARRAY_PUSH(probing->arena, &probing->seen->paths, child->path);
    }
    if (notes && !names.length)
        return probe_refuse("%s holds only the memory's own notes, which are never evidence",
                            place_name(&folder));
    if (notes)
        probing_remark(probing, "The memory's own notes are left out.");
    probing_found(probing, buffer_span(&names), "Use stat on one path.");
    return NULL;
}

static int64_t count_lines(struct span text)
{
    int64_t count = 0;

    for (struct span line; span_next_line(&line, &text);)
        count++;
    return count;
}

static struct span pick_lines(struct arena *arena, struct span text, int64_t first, int64_t last)
{
    struct buffer picked = buffer_new(arena);
    struct span line;

    for (int64_t number = 1; number <= last && span_next_line(&line, &text); number++) {
        if (number < first)
            continue;
        buffer_add_span(&picked, line);
        buffer_add_char(&picked, '\n');
        if (picked.length > PROBE_OUTPUT_LIMIT)
            break;
    }
    return buffer_span(&picked);
}

struct error *probe_read(struct probing *probing)
{
    struct place file;
    struct span text;
    struct error *err;

    if ((err = probing_find_place(&file, probing)) ||
        (err = place_read(&text, probing->arena, &file)))
        return err;
    if (!text.data)
        return probe_fail("%s is not text", file.path);

    int64_t total = count_lines(text), first = probing_integer(probing, "from", 1);
    int64_t wanted = probing_integer(probing, "lines", total);

    if (first < 0)
        first += total + 1;
    if (first < 1)
        first = 1;
    if (total && (first > total || wanted < 1))
        return probe_fail("those lines are not in %s, which has %" PRId64, file.path, total);

    int64_t last = first + wanted - 1 < total ? first + wanted - 1 : total;

    if (first > 1 || last < total)
        probing_remark(probing, "Lines %" PRId64 " to %" PRId64 " of %" PRId64 ".", first, last,
                       total);
    ARRAY_PUSH(probing->arena, &probing->seen->paths, file.path);
    probing->seen->first_line = (size_t)first;
    /* Masking comes first: a range may begin in the middle of a key. */
    text = pick_lines(probing->arena, secret_mask(probing->arena, text), first, last);
    probing_found(
        probing, text,
        arena_printf(probing->arena, "Read some of its %" PRId64 " lines, or use grep.", total));
    /* Blank lines among others show no absence. */
    if (probing->seen->state == OBSERVATION_EMPTY && (first > 1 || last < total))
        probing->seen->state = OBSERVATION_COMPLETE;
    return NULL;
}

struct error *probe_stat(struct probing *probing)
{
    struct buffer facts = buffer_new(probing->arena);
    struct place place;
    struct error *err;

    if ((err = probing_find_place(&place, probing)))
        return err;
    if (place.exists) {
        mode_t mode = place.status.st_mode;
        int64_t age = probing->prober->world.now - place.status.st_mtime;

        buffer_printf(&facts, "path: %s\ntype: %s\n",
                      text_printable(probing->arena, place_name(&place), false),
                      S_ISDIR(mode)   ? "folder"
                      : S_ISREG(mode) ? "file"
                                      : "special");
        if (S_ISREG(mode))
            buffer_printf(&facts, "size: %jd bytes\n", (intmax_t)place.status.st_size);
        buffer_printf(
            &facts, "mode: %04o\nmodified: %s\nage: %s\n", mode & 07777,
            clock_format(probing->arena, place.status.st_mtime),
            text_count(probing->arena, age > 0 ? (size_t)age / SECONDS_PER_DAY : 0, "day"));
        ARRAY_PUSH(probing->arena, &probing->seen->paths, place.path);
    } else {
        probing_remark(probing, "There is no such file or folder.");
    }
    probing_found(probing, buffer_span(&facts), "");
    return NULL;
}
