/* The agent files in a code repository's subfolders, such as web/CLAUDE.md. `init` lists those that
 * it finds, and walking the tree for more would cost every command too much. So later ones are
 * taken from git's index. */
#pragma once

#include "vault/vault.h"

/* With `agent_files`, adds those that git tracks to the vault's `include`, in memory only. */
void nested_files_include(struct vault *vault);
