/* What only some systems have, each with a fallback in POSIX. `make PORTABLE=1` takes the fallbacks
 * on Linux too. A descriptor that is returned closes on exec; -1 means failure, with errno set. */
#pragma once

#include "base/buffer.h"

#include <sys/types.h>

#if defined(__linux__) && !defined(DOXA_PORTABLE)
#define SYSTEM_LINUX 1
#endif

/* Gives freed memory back to the system, where the allocator would otherwise keep it. */
void system_return_memory(void);

int system_pipe(int ends[2]);
/* An empty file without a name. */
int system_nameless_file(void);
/* For looking at the names in a folder, not for listing them. */
int system_open_folder(const char *path);
/* Follows no link on the way where the system can promise that, and else no final one. */
int system_open_without_links(const char *path, int flags);
/* Safe between fork and exec. */
void system_close_from(int first);

/* A stream socket of the local kind. */
int system_socket(void);
int system_accept(int listener);

/* Asks that this process be killed when its parent dies. Only Linux can. */
void system_die_with_parent(void);
/* Becomes readable when the child exits. Where it is -1, the caller must keep asking. */
int system_exit_descriptor(pid_t child);
/* How many this process may run on. */
size_t system_processors(void);

/* Under a cap on address space, keeps threads from reserving it for heaps of their own. */
void system_spare_address_space(void);

/* Called first, with argv[0]: where the system does not say which program runs, that tells. */
void system_note_invocation(const char *name);
/* The running program's absolute path, or NULL. */
char *system_own_program(struct arena *arena);
