#pragma once

#include "vault/passed_over.h"

/* Names the first few, and counts the rest. */
void print_passed_over(struct arena *arena, const struct passed_paths *paths);
