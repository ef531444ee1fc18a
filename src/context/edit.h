/* What an agent is told after it has changed files: the lines of its memory that are now false. */
#pragma once

#include "context/hook.h"

/* The text for the model, or "". Each line is told once. It looks at the notes of `vaults`, and at
 * the agent files of the repository around the event's folder if that has no vault. As long as no
 * anchor has moved, it only compares the times of the files that they rest on. What keeps it from
 * looking goes into `problems`. */
const char *edit_answer(struct strings *problems, struct arena *arena,
                        const struct hook_event *event, const struct vaults *vaults);
/* Keeps an answer that came too late to be heard, so that the next one brings it. */
void edit_keep_untold(struct arena *arena, const struct hook_event *event,
                      const struct vaults *vaults, const char *text);
