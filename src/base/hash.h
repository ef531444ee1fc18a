#pragma once

#include "base/buffer.h"

#include <stdint.h>

enum { HASH_BYTES = 32, HASH_DIGITS = 64, HASH_SHA1_BYTES = 20 };

struct sha256_ctx;

/* Ends a hash that was fed through Nettle, whose own call for this differs between versions. */
void hash_sha256_finish(uint8_t out[HASH_BYTES], struct sha256_ctx *state);
void hash_sha256(uint8_t out[HASH_BYTES], struct span bytes);
/* The SHA-1 of two spans, one after the other. Only for formats that demand it, such as git's. */
void hash_sha1(uint8_t out[HASH_SHA1_BYTES], struct span first, struct span second);
char *hash_format(struct arena *arena, const uint8_t digest[HASH_BYTES], size_t digits);
/* The first `digits` hexadecimal digits of the SHA-256. For anything that is stored in a vault. */
char *hash_hex(struct arena *arena, struct span bytes, size_t digits);
/* Fast, and not the same on every machine: for tables and the cache only. */
uint64_t hash_quick(struct span bytes, uint64_t seed);
