/* The user's variables and folders. */
#pragma once

#include "base/arena.h"

/* NULL if it is unset or empty. */
const char *environment_get(const char *name);
/* $HOME, else the account's own folder. */
const char *environment_home(void);
/* The folder that an XDG variable names, else `fallback` within the home folder. */
char *environment_folder(struct arena *arena, const char *variable, const char *fallback);
/* With a leading `~` as the home folder. */
const char *environment_expand(struct arena *arena, const char *path);
