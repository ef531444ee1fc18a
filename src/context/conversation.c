/* The state of a conversation is kept in git's folder, where a cloned vault cannot plant any. It
 * holds hashes of the lines that were given, never their words. */
#include "base/environment.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/state_file.h"
#include "context/hook.h"
#include "index/index.h"

#include <unistd.h>

extern const char data_context_hook_preface_txt[];

enum {
    MOST_BYTES = 10000,
    KEY_DIGITS = 16,
    KEPT_DAYS = 7,
    /* After this many prompts a line has drifted far back, and is worth giving again. */
    LINE_LASTS = 20,
    WARNING_LASTS = 5,
};

struct conversation {
    struct arena *arena;
    const struct hook_event *event;
    const char *path; /* NULL if nothing can be kept */
    json_t *until;    /* by the hash of a line, the prompt at which it is due again */
    json_int_t prompts;
    bool start_owed; /* the text for its start has not got through yet */
};

static void load(struct conversation *conversation)
{
    const json_t *state = state_file_read(conversation->arena, conversation->path, MIB);

    if (!state)
        return;
    conversation->prompts = json_integer_value(json_object_get(state, "prompts")) % INT32_MAX;
    conversation->start_owed = json_get_flag(state, "start_owed", false);
    json_object_update(conversation->until, json_object_get(state, "until"));
}

void conversation_save(const struct conversation *conversation)
{
    struct arena *arena = conversation->arena;
    json_t *until = json_object(), *due;
    const char *key;

    json_object_foreach (conversation->until, key, due)
        if (json_integer_value(due) > conversation->prompts)
            json_object_set(until, key, due);

    json_t *state =
        json_own(arena, json_pack("{sIsbso}", "prompts", conversation->prompts, "start_owed",
                                  conversation->start_owed, "until", until));

    if (conversation->path)
        error_free(file_replace(conversation->path, span_of(json_format(arena, state)), false));
}

struct error *conversation_open(struct conversation **out, struct arena *arena, struct vault *vault,
                                const struct hook_event *event, int64_t wait_ms)
{
    const char *folder = vault_state_path(arena, vault, "conversations");
    bool writable = folder && !error_failed(folder_make(folder)) && access(folder, W_OK) == 0;
    struct conversation *conversation = *out = arena_alloc(arena, sizeof *conversation);
    struct error *err = NULL;

    *conversation = (struct conversation){arena, event, .until = json_new_object(arena)};
    if (writable && event->conversation)
        conversation->path =
            path_join(arena, folder, hash_hex(arena, span_of(event->conversation), KEY_DIGITS));
    /* The model starts with nothing, or is about to keep only a summary. */
    if (event->moment != HOOK_PROMPT) {
        conversation->start_owed = true;
        conversation_save(conversation);
    }
    if (writable && event->moment == HOOK_START)
        state_files_expire(arena, folder, KEPT_DAYS);
    if (writable && event->moment != HOOK_COMPACTION)
        err = file_lock(arena, vault_state_path(arena, vault, "hook.lock"), wait_ms);
    if (event->moment == HOOK_PROMPT) {
        load(conversation);
        conversation->prompts++;
    }
    return err;
}

static const char *key_of(const struct conversation *conversation, const struct context_line *line)
{
    return hash_hex(conversation->arena, span_of(line->text), KEY_DIGITS);
}

static bool is_known(const struct context_line *line, const void *context)
{
    const struct conversation *conversation = context;

    return json_integer_value(json_object_get(conversation->until, key_of(conversation, line))) >
           conversation->prompts;
}

static const char *preface(struct arena *arena, const struct vaults *vaults, const char *text)
{
    return arena_printf(arena, "%s%s\n", data_context_hook_preface_txt,
                        context_legend(arena, vaults, text));
}

/* Appends the context for a message, or for NULL that of the start. */
static void tell(struct buffer *text, struct strings *problems, struct conversation *conversation,
                 const struct vaults *vaults, const char *message, size_t room)
{
    struct arena *arena = conversation->arena;
    struct context_request request = {
        .message = message,
        .threshold = -1,
        .with = json_get_text(json_object_get(vaults->items[0]->machine, "ingest"), "user"),
        .most_bytes = room,
        .agent = {true, conversation->event->program,
                  path_real(arena, text_or(environment_get("CLAUDE_PROJECT_DIR"),
                                           conversation->event->folder))},
        .is_known = is_known,
        .asker = conversation};
    struct prompt_context context;
    struct error *err = query_joint_context(&context, arena, vaults, &request);

    if (err) {
        ARRAY_PUSH(arena, problems, error_take(arena, err));
        return;
    }
    ARRAY_EACH (line, &context)
        json_object_set_new(
            conversation->until, key_of(conversation, line),
            json_integer(conversation->prompts +
                         (line->section == SECTION_WARNINGS ? WARNING_LASTS : LINE_LASTS)));
    if (context.count)
        buffer_printf(text, "%s%s", text->length ? "\n" : "", context.text);
}

const char *conversation_answer(struct strings *problems, struct conversation *conversation,
                                const struct vaults *vaults)
{
    struct arena *arena = conversation->arena;
    bool is_prompt = conversation->event->moment == HOOK_PROMPT;
    struct buffer text = buffer_new(arena);
    struct vaults fresh = {0};

    ARRAY_EACH (vault, vaults) {
        struct error *err = index_fresh(*vault);

        if (err)
            ARRAY_PUSH(arena, problems, error_take(arena, err));
        else
            ARRAY_PUSH(arena, &fresh, *vault);
    }

    size_t room = MOST_BYTES - strlen(preface(arena, &fresh, NULL)) - 1;

    if (is_prompt && conversation->start_owed)
        room /= 2;
    if (fresh.count && conversation->start_owed)
        tell(&text, problems, conversation, &fresh, NULL, room);
    if (fresh.count && is_prompt)
        tell(&text, problems, conversation, &fresh, text_or(conversation->event->prompt, ""), room);
    conversation->start_owed = false;
    if (!text.length)
        return "";
    return arena_printf(arena, "%s%s", preface(arena, &fresh, text.data), text.data);
}
