#include "encoder/mapping.h"

#include "base/hash.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void unmap(void *mapping)
{
    const struct span *bytes = mapping;

    munmap((void *)bytes->data, bytes->length);
}

static struct error *map_descriptor(struct span *out, struct arena *arena, int fd, const char *path)
{
    struct span *mapping = arena_alloc(arena, sizeof *mapping);
    struct stat status;

    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return error_new(ERROR_INPUT, "%s: not a regular file", path);
    *out = span_of("");
    if (!(mapping->length = (size_t)status.st_size))
        return NULL;
    if ((mapping->data = mmap(NULL, mapping->length, PROT_READ, MAP_SHARED, fd, 0)) == MAP_FAILED)
        return error_errno("cannot map %s", path);
    arena_defer(arena, unmap, mapping);
    *out = *mapping;
    return NULL;
}

struct error *mapping_open(struct span *out, struct arena *arena, const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0)
        return error_errno("cannot read %s", path);

    struct error *err = map_descriptor(out, arena, fd, path);

    close(fd);
    return err;
}

/* Fletcher's two running sums, over eight columns of 64-bit words. */
uint64_t mapping_checksum(struct span bytes)
{
    typedef uint64_t words __attribute__((vector_size(16)));
    words sums[2][4] = {0};
    size_t at = 0;

    for (; at + sizeof sums[0] <= bytes.length; at += sizeof sums[0]) {
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            words next;

            memcpy(&next, bytes.data + at + i * sizeof next, sizeof next);
            sums[0][i] += next;
            sums[1][i] += sums[0][i];
        }
    }
    return hash_quick(span_slice(bytes, at, bytes.length),
                      hash_quick((struct span){(const char *)sums, sizeof sums}, at));
}
