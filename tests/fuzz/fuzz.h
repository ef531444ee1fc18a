/* What the harnesses share. Each NAME.c defines fuzz_one, and has its seeds in inputs/NAME/. */
#pragma once

#include "base/json.h"

#include <stdint.h>

/* Runs one input, and aborts if a property fails. `input` is not terminated. */
void fuzz_one(struct arena *arena, struct span input);

#define REQUIRE(property) ((property) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #property))
_Noreturn void fuzz_fail(const char *file, int line, const char *property);
/* For a step that cannot fail. */
void fuzz_must(struct error *err);
/* Frees an error, which must have a message, and says whether there was one. */
bool fuzz_refused(struct error *err);

/* Takes the next line off `rest`; empty at the end. */
struct span fuzz_line(struct span *rest);
/* For what is made once and serves every input. Freed at exit. */
struct arena *fuzz_lasting_arena(void);
/* A private folder that is removed at exit. */
const char *fuzz_folder(void);
/* Writes a file in it, or removes the file if `bytes` is empty. Returns its path. */
const char *fuzz_file(struct arena *arena, const char *name, struct span bytes);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
