/* Runs a harness on the named files, with any compiler and without libFuzzer. */
#include "fuzz.h"

#include "base/file.h"

#include <stdio.h>

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        struct arena *arena = arena_new();
        struct span bytes;

        fprintf(stderr, "%s\n", paths[i]);
        fuzz_must(file_read(&bytes, arena, paths[i], MIB));
        /* A copy of the exact size, so that ASan sees a read past its end. */
        LLVMFuzzerTestOneInput(memcpy(arena_alloc(arena, bytes.length), bytes.data, bytes.length),
                               bytes.length);
        arena_free(arena);
    }
    return 0;
}
