#include "ingest/records.h"

#include "base/encoding.h"
#include "base/file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RECORD_LIMIT = 16 * MIB, CHUNK = 64 * KIB, HIGH_SURROGATE = 0xd8, SURROGATE_MASK = 0xfc };

static void release(void *resource)
{
    struct records *records = resource;

    fclose(records->file);
    free(records->bytes);
}

/* One chunk of UTF-16, which ends on a whole character. */
static struct error *copy_wide_chunk(FILE *to, FILE *from, const char *mark, char *chunk)
{
    size_t length = fread(chunk + 2, 1, CHUNK, from) & ~(size_t)1;
    char high = chunk[length + (*mark == '\xff')];
    struct arena *arena = arena_new();
    struct span text;

    if (length && (high & SURROGATE_MASK) == HIGH_SURROGATE)
        length = fread(chunk + 2 + length, 1, 2, from) == 2 ? length + 2 : length - 2;
    memcpy(chunk, mark, 2);

    struct error *err = encoding_decode(&text, NULL, arena, (struct span){chunk, length + 2});

    if (!err)
        fwrite(text.data, 1, text.length, to);
    arena_free(arena);
    return err;
}

/* `mark` is the byte order mark of the UTF-16 that is to be converted, or NULL. */
static struct error *spool(struct records *records, struct arena *arena, const char *mark)
{
    char *chunk = arena_alloc(arena, CHUNK + 4);
    FILE *from = records->file, *to = tmpfile();
    struct error *err = NULL;

    if (!to)
        return error_new(ERROR_SYSTEM, "cannot make a temporary copy of %s", records->name);
    while (!err && !feof(from) && !ferror(from) && !ferror(to))
        if (mark)
            err = error_context(copy_wide_chunk(to, from, mark, chunk), "%s", records->name);
        else
            fwrite(chunk, 1, fread(chunk, 1, CHUNK, from), to);
    err = error_first(err, records_error(records));
    if (!err && (fflush(to) != 0 || ferror(to)))
        err = error_errno("cannot make a temporary copy of %s", records->name);
    fclose(from);
    records->file = to;
    records_seek(records, (struct position){0, 1});
    return err;
}

static const char *wide_mark(struct span head)
{
    if (span_starts_with(head, "\xff\xfe") ||
        (head.length == 4 && head.data[0] && !head.data[1] && head.data[2] && !head.data[3]))
        return "\xff\xfe";
    if (span_starts_with(head, "\xfe\xff") ||
        (head.length == 4 && !head.data[0] && head.data[1] && !head.data[2] && head.data[3]))
        return "\xfe\xff";
    return NULL;
}

struct error *records_open(struct records **out, struct arena *arena, FILE *file, const char *name)
{
    struct records *records = *out = arena_alloc(arena, sizeof *records);
    struct stat status;
    struct error *err;

    *records = (struct records){.file = file, .name = name};
    arena_defer(arena, release, records);
    if (fstat(fileno(file), &status) != 0)
        return error_errno("cannot read %s", name);
    if (S_ISDIR(status.st_mode))
        return error_new(ERROR_INPUT, "%s is a folder; name one conversation in it", name);
    /* A device that does not end at once may never, and its copy would fill the disk. */
    if ((S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) && !isatty(fileno(file)) &&
        getc(file) != EOF)
        return error_new(ERROR_INPUT, "%s is a device, not a conversation", name);
    if (!S_ISREG(status.st_mode) && (err = spool(records, arena, NULL)))
        return err;

    const char *mark = wide_mark(records_peek(arena, records, 0, 4));

    records_seek(records, (struct position){0, 1});
    return mark ? spool(records, arena, mark) : NULL;
}

void records_seek(struct records *records, struct position position)
{
    records->at = position;
    fseeko(records->file, position.offset, SEEK_SET);
}

struct span records_peek(struct arena *arena, struct records *records, int64_t offset,
                         size_t length)
{
    char *bytes = arena_alloc(arena, length + 1);
    ssize_t count = pread(fileno(records->file), bytes, length, offset);

    return (struct span){bytes, count > 0 ? (size_t)count : 0};
}

static int next_byte(struct records *records)
{
    int byte = getc_unlocked(records->file);

    records->at.offset += byte != EOF;
    records->at.line += byte == '\n';
    return byte;
}

static void keep_byte(struct records *records, int byte)
{
    if (records->length == records->capacity && records->capacity < RECORD_LIMIT) {
        records->capacity = records->capacity ? 2 * records->capacity : CHUNK;
        records->bytes = memory_or_abort(realloc(records->bytes, records->capacity));
    }
    if (records->length < records->capacity)
        records->bytes[records->length] = (char)byte;
    records->length++;
}

static struct transcript_record kept(const struct records *records, struct position start)
{
    struct span text = {records->length ? records->bytes : "", records->length};

    return (struct transcript_record){records->length > RECORD_LIMIT ? (struct span){0} : text,
                                      start, start.offset + (int64_t)records->length};
}

bool records_line(struct transcript_record *out, struct records *records)
{
    struct position start = records->at;
    int byte;

    records->length = 0;
    while ((byte = next_byte(records)) != EOF && byte != '\n' && byte != '\r')
        keep_byte(records, byte);
    if (byte == '\r') {
        int next = getc_unlocked(records->file);

        records->at.line++;
        if (next == '\n')
            records->at.offset++;
        else
            ungetc(next, records->file);
    }
    *out = kept(records, start);
    return byte != EOF || records->length;
}

bool records_object(struct transcript_record *out, struct records *records)
{
    bool quoted = false, escaped = false;
    size_t depth = 1;
    int byte;

    while ((byte = next_byte(records)) != '{')
        if (byte == EOF || byte == ']')
            return false;

    struct position start = {records->at.offset - 1, records->at.line};

    records->length = 0;
    keep_byte(records, byte);
    while (depth && (byte = next_byte(records)) != EOF) {
        keep_byte(records, byte);
        /* No string holds a line's end, so a missing quote spoils only its own line. */
        if (byte == '\n' || (byte == '"' && !escaped))
            quoted = byte == '"' && !quoted;
        else if (!quoted && (byte == '{' || byte == '}'))
            depth = byte == '{' ? depth + 1 : depth - 1;
        escaped = quoted && !escaped && byte == '\\';
    }
    *out = kept(records, start);
    return true;
}

struct error *records_error(const struct records *records)
{
    return ferror(records->file) ? error_errno("cannot read %s", records->name) : NULL;
}
