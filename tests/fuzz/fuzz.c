#include "fuzz.h"

#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct arena *lasting;

void fuzz_fail(const char *file, int line, const char *property)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, property);
    abort();
}

void fuzz_must(struct error *err)
{
    if (err)
        fuzz_fail(__FILE__, __LINE__, err->message);
}

bool fuzz_refused(struct error *err)
{
    REQUIRE(!err || *err->message);
    return error_failed(err);
}

struct span fuzz_line(struct span *rest)
{
    struct span line = span_of("");

    span_next_line(&line, rest);
    return line;
}

static void free_lasting(void)
{
    arena_free(lasting);
}

struct arena *fuzz_lasting_arena(void)
{
    if (!lasting) {
        lasting = arena_new();
        atexit(free_lasting);
    }
    return lasting;
}

const char *fuzz_folder(void)
{
    static const char *folder;

    if (!folder)
        fuzz_must(scratch_folder(&folder, fuzz_lasting_arena()));
    return folder;
}

const char *fuzz_file(struct arena *arena, const char *name, struct span bytes)
{
    const char *path = path_join(arena, fuzz_folder(), name);

    unlink(path);
    if (bytes.length) {
        fuzz_must(folder_make(path_parent(arena, path)));
        fuzz_must(file_write(path, bytes, 0600, false));
    }
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_new();

    fuzz_one(arena, (struct span){(const char *)data, size});
    arena_free(arena);
    return 0;
}
