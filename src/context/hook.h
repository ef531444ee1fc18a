/* What an agent program is told when it calls doxa at some moment of a conversation. */
#pragma once

#include "context/context.h"

enum hook_moment { HOOK_OTHER, HOOK_START, HOOK_PROMPT, HOOK_EDIT, HOOK_PAUSE, HOOK_COMPACTION };

/* Strings may be NULL, unless it says otherwise. */
struct hook_event {
    enum hook_moment moment;
    const char *name;   /* as the program spells it */
    const char *folder; /* never NULL */
    const char *conversation, *prompt, *transcript;
    enum agent_program program;
};

struct error *hook_read_event(struct hook_event *out, struct arena *arena, struct span input);

/* The vault that is `named` (which may be NULL), the one around the event's folder, and its
 * project's private one. Why any of them cannot be opened goes into `problems`. */
struct vaults hook_open_vaults(struct strings *problems, struct arena *arena,
                               const struct hook_event *event, const char *named);
/* The one that may learn from the conversation, or NULL. */
struct vault *hook_learning_vault(const struct vaults *vaults);

/* What this conversation has been told. */
struct conversation;

/* Takes a lock until `arena` is freed, so that calls which find a cold index do not all build it.
 */
struct error *conversation_open(struct conversation **out, struct arena *arena, struct vault *vault,
                                const struct hook_event *event, int64_t wait_ms);
/* The text for the model, or "". It refreshes the indexes; a vault that fails is left out. */
const char *conversation_answer(struct strings *problems, struct conversation *conversation,
                                const struct vaults *vaults);
/* Once the answer has been delivered. */
void conversation_save(const struct conversation *conversation);

/* The object to print, or NULL if there is nothing to say. */
json_t *hook_reply(struct arena *arena, const struct hook_event *event, const char *text,
                   const struct strings *problems);
