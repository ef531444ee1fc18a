/* Within setup: what it does to doxa's own settings, and Claude Code's memory folder. */
#pragma once

#include "setup/setup.h"

/* Edits the text of the machine settings as the request asks. `adopted` is the folder that
 * setup_adopt must then be given, or NULL. */
struct error *setup_edit_machine(struct span *text, const char **adopted, struct arena *arena,
                                 const struct setup_request *request);
struct error *setup_adopt(struct arena *arena, const char *folder);
/* The folder that holds a program's own settings. `variable` may be NULL. */
const char *setup_user_folder(struct arena *arena, const char *variable, const char *name);
