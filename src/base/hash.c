#include "base/hash.h"

#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <string.h>

void hash_sha256_finish(uint8_t out[HASH_BYTES], struct sha256_ctx *state)
{
#if NETTLE_VERSION_MAJOR >= 4
    sha256_digest(state, out);
#else
    sha256_digest(state, HASH_BYTES, out);
#endif
}

void hash_sha256(uint8_t out[HASH_BYTES], struct span bytes)
{
    struct sha256_ctx state;

    sha256_init(&state);
    if (bytes.length)
        sha256_update(&state, bytes.length, (const uint8_t *)bytes.data);
    hash_sha256_finish(out, &state);
}

void hash_sha1(uint8_t out[HASH_SHA1_BYTES], struct span first, struct span second)
{
    struct sha1_ctx state;

    sha1_init(&state);
    if (first.length)
        sha1_update(&state, first.length, (const uint8_t *)first.data);
    if (second.length)
        sha1_update(&state, second.length, (const uint8_t *)second.data);
#if NETTLE_VERSION_MAJOR >= 4
    sha1_digest(&state, out);
#else
    sha1_digest(&state, HASH_SHA1_BYTES, out);
#endif
}

char *hash_format(struct arena *arena, const uint8_t digest[HASH_BYTES], size_t digits)
{
    char *hex = arena_alloc(arena, digits + 1);

    for (size_t i = 0; i < digits; i++)
        hex[i] = "0123456789abcdef"[(digest[i / 2] >> (i % 2 ? 0 : 4)) & 0xf];
    return hex;
}

char *hash_hex(struct arena *arena, struct span bytes, size_t digits)
{
    uint8_t digest[HASH_BYTES];

    hash_sha256(digest, bytes);
    return hash_format(arena, digest, digits);
}

static uint64_t mix(uint64_t value)
{
    value *= 0x9e3779b97f4a7c15U;
    return value ^ (value >> 29);
}

uint64_t hash_quick(struct span bytes, uint64_t seed)
{
    uint64_t hash = mix(seed ^ mix(bytes.length));
    size_t at = 0;

    /* A copy of fixed size is one instruction, so the last few bytes are taken apart. */
    for (uint64_t word; at + sizeof word <= bytes.length; at += sizeof word) {
        memcpy(&word, bytes.data + at, sizeof word);
        hash = mix(hash ^ word);
    }
    if (at < bytes.length) {
        uint64_t word = 0;

        memcpy(&word, bytes.data + at, bytes.length - at);
        hash = mix(hash ^ word);
    }
    return mix(mix(hash));
}
