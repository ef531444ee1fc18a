#include "memory/recall_counts.h"

#include "base/file.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { HALF_LIFE_DAYS = 14, LOG_LIMIT = MIB };

#define RECALL_LOG VAULT_CACHE "/recalls"

void recall_note(struct arena *arena, const struct vault *vault, const struct memories *recalled)
{
    const char *path = vault_path(arena, vault, RECALL_LOG);
    struct buffer lines = buffer_new(arena);
    struct span log;

    ARRAY_EACH (memory, recalled)
        buffer_printf(&lines, "%lld %s\n", (long long)vault->today, (*memory)->text_hash);

    int fd =
        lines.length
            ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666)
            : -1;

    if (fd < 0)
        return;
    file_write_all(fd, buffer_span(&lines));
    if (lseek(fd, 0, SEEK_END) > LOG_LIMIT && !error_failed(file_read(&log, arena, path, SIZE_MAX)))
        error_free(file_replace(path, span_slice(log, log.length / 2, log.length), false));
    close(fd);
}

struct map recall_load(struct arena *arena, const struct vault *vault)
{
    struct map recalls = {0};
    struct span log = {0}, line;

    error_free(
        file_read_if_present(&log, arena, vault_path(arena, vault, RECALL_LOG), 4 * LOG_LIMIT));
    while (span_next_line(&line, &log)) {
        char *words;
        double age = (double)vault->today - strtod(span_copy(arena, line), &words);

        if (*words++ != ' ' || !(age >= 0))
            continue;
        *(double *)map_ensure(&recalls, arena, words, sizeof(double)) +=
            exp2(-age / (double)HALF_LIFE_DAYS);
    }
    return recalls;
}
