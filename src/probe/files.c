/* The probes list, read and stat. */
#include "base/clock.h"
#include "base/path.h"
#include "base/secret.h"
#include "probe/place.h"

#include <inttypes.h>

struct error *probe_list(struct call *call)
{
    struct buffer names = buffer_new(call->arena);
    struct places children;
    struct place folder;
    size_t notes = 0;
    struct error *err;

    if ((err = place_of_call(&folder, call)))
        return err;
    if (!folder.exists)
        return probe_fail("%s does not exist; stat can show that", folder.path);
    if (!S_ISDIR(folder.status.st_mode))
        return probe_fail("%s is not a folder", folder.path);
    if ((err = place_children(&children, call->arena, call->prober, &folder)))
        return err;
    ARRAY_EACH (child, &children) {
        notes += child->access == ACCESS_MEMORY;
        if (access_is_hidden(child->access))
            continue;
        buffer_printf(&names, "%s%s\n", text_printable(call->arena, path_name(child->path), false),
                      S_ISDIR(child->status.st_mode) ? "/" : "");
        ARRAY_PUSH(call->arena, &call->seen->paths, child->path);
    }
    if (notes && !names.length)
        return probe_refuse("%s holds only the memory's own notes, which are never evidence",
                            place_name(&folder));
    if (notes)
        call_remark(call, "The memory's own notes are left out.");
    call_found(call, buffer_span(&names), "Use stat on one path.");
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

struct error *probe_read(struct call *call)
{
    struct place file;
    struct span text;
    struct error *err;

    if ((err = place_of_call(&file, call)) || (err = place_read(&text, call->arena, &file)))
        return err;
    if (!text.data)
        return probe_fail("%s is not text", file.path);

    int64_t total = count_lines(text), first = call_integer(call, "from", 1);
    int64_t wanted = call_integer(call, "lines", total);

    if (first < 0)
        first += total + 1;
    if (first < 1)
        first = 1;
    if (total && (first > total || wanted < 1))
        return probe_fail("those lines are not in %s, which has %" PRId64, file.path, total);

    int64_t last = first + wanted - 1 < total ? first + wanted - 1 : total;

    if (first > 1 || last < total)
        call_remark(call, "Lines %" PRId64 " to %" PRId64 " of %" PRId64 ".", first, last, total);
    ARRAY_PUSH(call->arena, &call->seen->paths, file.path);
    call->seen->first_line = (size_t)first;
    /* Masking comes first: a range may begin in the middle of a key. */
    text = pick_lines(call->arena, secret_mask(call->arena, text), first, last);
    call_found(
        call, text,
        arena_printf(call->arena, "Read some of its %" PRId64 " lines, or use grep.", total));
    /* Blank lines among others show no absence. */
    if (call->seen->state == OBSERVATION_EMPTY && (first > 1 || last < total))
        call->seen->state = OBSERVATION_COMPLETE;
    return NULL;
}

struct error *probe_stat(struct call *call)
{
    struct buffer facts = buffer_new(call->arena);
    struct place place;
    struct error *err;

    if ((err = place_of_call(&place, call)))
        return err;
    if (place.exists) {
        mode_t mode = place.status.st_mode;
        int64_t age = call->prober->now - place.status.st_mtime;

        buffer_printf(&facts, "path: %s\ntype: %s\n",
                      text_printable(call->arena, place_name(&place), false),
                      S_ISDIR(mode)   ? "folder"
                      : S_ISREG(mode) ? "file"
                                      : "special");
        if (S_ISREG(mode))
            buffer_printf(&facts, "size: %jd bytes\n", (intmax_t)place.status.st_size);
        buffer_printf(&facts, "mode: %04o\nmodified: %s\nage: %s\n", mode & ALLPERMS,
                      clock_format(call->arena, place.status.st_mtime),
                      text_count(call->arena, age > 0 ? (size_t)age / SECONDS_PER_DAY : 0, "day"));
        ARRAY_PUSH(call->arena, &call->seen->paths, place.path);
    } else {
        call_remark(call, "There is no such file or folder.");
    }
    call_found(call, buffer_span(&facts), "");
    return NULL;
}
