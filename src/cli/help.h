#pragma once

#include "cli/command.h"

/* `commands` ends in NULL. */
void help_overview(const struct command *const *commands);
void help_command(struct arena *arena, const struct command *command);
