#include "index/note_rows.h"

#include "base/path.h"
#include "index/outline.h"
#include "vault/agent_files.h"

enum { LONGEST_TITLE = 200 };

struct age {
    int64_t since, file;
    bool dated;
};

struct row_writer {
    struct db *db;
    struct arena *arena;
    int64_t file;
    const char *path;
    const struct note *note;
    int64_t written; /* the age of words that the index has not seen before */
    const struct remembered_ages *ages;
    const char *scope; /* the subfolder that an agent file speaks for, or NULL */
    struct outline outline;
};

static const char *age_key(struct arena *arena, int64_t file, const char *text_hash)
{
    return arena_printf(arena, "%lld %s", (long long)file, text_hash);
}

void note_rows_remember_ages(struct remembered_ages *ages, struct arena *arena, struct db *db,
                             int64_t file)
{
    sqlite3_stmt *row = db_query(
        db, "SELECT words, since, dated FROM passage WHERE file = ? AND words NOT NULL", "i", file);

    while (db_next(db, row)) {
        struct age *age = arena_alloc(arena, sizeof *age);
        const char *text_hash = db_text(arena, row, 0);

        *age = (struct age){sqlite3_column_int64(row, 1), file, sqlite3_column_int(row, 2)};
        map_put(&ages->by_words, arena, text_hash, age);
        map_put(&ages->by_words, arena, age_key(arena, file, text_hash), age);
    }
}

static void add_terms(struct db *db, const char *text, const char *context)
{
    db_run(db, "INSERT INTO passage_terms (rowid, text, context) VALUES (?, ?, ?)", "iss",
           (int64_t)sqlite3_last_insert_rowid(db->handle), text, context);
}

static void add_context(struct row_writer *writer, size_t line, const char *text, bool has_vector)
{
    db_run(writer->db, "INSERT INTO passage (file, line, text, context) VALUES (?, ?, ?, '')",
           "iis", writer->file, (int64_t)line, text);
    add_terms(writer->db, text, "");
    outline_add(&writer->outline, writer->arena, text, false, false, has_vector ? text : NULL);
}

/* A code block with its claims and their comments blanked out, so that nothing is found twice.
 * `next` is the first claim that may be in it, and is moved on. */
static const char *unclaimed_code(const struct row_writer *writer, const struct context *code,
                                  const struct claim **next)
{
    const struct claim *end = writer->note->claims.items + writer->note->claims.count;
    struct buffer left = buffer_new(writer->arena);
    struct span line, rest = span_of(code->text);

    for (size_t number = code->line; span_next_line(&line, &rest); number++) {
        while (*next < end && (*next)->end_line < number)
            (*next)++;

        const struct claim *claim = *next < end && claim_is_code(*next) ? *next : NULL;
        bool is_its_comment = claim && claim->line == number + 1 && rest.length &&
                              span_starts_with(span_trim(line), "#");

        if (!claim || (claim->line > number && !is_its_comment))
            buffer_add_span(&left, line);
        buffer_add_char(&left, '\n');
    }
    return left.data;
}

/* Code, tasks and links are found by their words alone. */
static void add_contexts(struct row_writer *writer)
{
    const struct note *note = writer->note;
    const struct claim *next = note->claims.items;

    ARRAY_EACH (context, &note->contexts) {
        const char *text = context->text;

        if (context->form == CONTEXT_CODE && note->claims.count > note->prose_count)
            text = unclaimed_code(writer, context, &next);
        if (span_trim(span_of(text)).length)
            add_context(writer, context->line, text,
                        context->form == CONTEXT_ABOUT || context->form == CONTEXT_HEADING);
    }
}

static void add_holder(const struct row_writer *writer, int64_t position, const struct stamp *stamp,
                       const char *text_hash)
{
    const char *id = json_get_text(stamp->keys, STAMP_ID);

    if (id)
        db_run(
            writer->db, "INSERT INTO holder VALUES (?, ?, ?, ?)", "siib", id, writer->file,
            position,
            text_equal(text_or(json_get_text(stamp->keys, STAMP_TEXT_HASH), text_hash), text_hash));
}

/* What is searched beside a claim's words: its note's title, and then its context. */
static const char *title_and_context(const struct row_writer *writer, const struct claim *claim)
{
    const char *title = writer->note->title;

    if (!title || text_starts_with(claim->context, title))
        return claim->context;
    title = text_shorten(writer->arena, title, LONGEST_TITLE);
    return *claim->context ? arena_printf(writer->arena, "%s > %s", title, claim->context) : title;
}

/* An agent file in a subfolder is about that folder, which its lines seldom say. */
static const char *with_scope(const struct row_writer *writer, const char *context)
{
    return writer->scope ? arena_printf(writer->arena, "%s > %s", writer->scope, context) : context;
}

/* Puts "alice believes" before the context of a state, whose words seldom say whose it is. */
static const char *with_holder(const struct row_writer *writer, const struct claim *claim,
                               const char *context)
{
    const json_t *keys = claim->stamp.keys;

    if (!json_get_text(keys, STAMP_HOLDER))
        keys = writer->note->stamp.keys;

    const char *holder = json_get_text(keys, STAMP_HOLDER), *kind = json_get_text(keys, STAMP_KIND);
    const char *verb = "believes";

    if (!holder || text_equal(holder, "self"))
        return context;
    if (text_equal(kind, "desire"))
        verb = "wants";
    else if (text_equal(kind, "intention"))
        verb = "intends";
    else if (text_equal(kind, "preference"))
        verb = "prefers";
    return arena_printf(writer->arena, "%s %s > %s", holder, verb, context);
}

static void add_claim(struct row_writer *writer, const struct claim *claim)
{
    const struct map *ages = &writer->ages->by_words;
    const struct age *age = map_get(ages, age_key(writer->arena, writer->file, claim->text_hash));
    const char *context =
        with_holder(writer, claim, with_scope(writer, title_and_context(writer, claim)));
    int64_t position = claim - writer->note->claims.items;

    if (!age)
        age = map_get(ages, claim->text_hash);
    db_run(writer->db,
           "INSERT INTO passage (file, line, position, words, since, dated, text, context, "
           "context_start, end_line, form, role, columns) "
           "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           "iiisibssiiiis", writer->file, (int64_t)claim->line, position, claim->text_hash,
           age ? age->since : writer->written, age && age->dated && age->file == writer->file,
           claim->text, context, (int64_t)(strlen(context) - strlen(claim->context)),
           (int64_t)claim->end_line, (int64_t)claim->form, (int64_t)claim->role, claim->columns);
    add_terms(writer->db, claim->text, context);
    add_holder(writer, position, &claim->stamp, claim->text_hash);

    const char *vector_text =
        outline_vector_text(writer->arena, writer->path, claim->context, claim->text);

    /* Code alone means nothing to the model. */
    if (claim_is_code(claim) && vector_text == claim->text)
        vector_text = NULL;
    outline_add(&writer->outline, writer->arena, claim->text, true,
                position && text_equal(claim[-1].headings, claim->headings), vector_text);
}

/* Whether a live ledger last saw these words in this note, or in one that has gone since. */
static bool is_on_record(struct db *db, const char *path, const char *text_hash)
{
    return db_run(db,
                  "SELECT 1 FROM trace WHERE words = ? AND occurrence >= 0 AND NOT dead AND "
                  "(path = ? OR path NOT IN (SELECT path FROM file))",
                  "ss", text_hash, path);
}

/* A ledger about a whole note would lose it, if too few claims were left to make it one. */
static bool needs_every_block(struct db *db, const char *path, const struct note *note)
{
    return note->prose_count < 2 && note->prose_blocks.count >= 2 &&
           db_run(db, "SELECT 1 FROM trace WHERE path = ? AND occurrence < 0 AND NOT dead", "s",
                  path);
}

static void keep_recorded_blocks(struct db *db, struct arena *arena, int64_t file,
                                 struct note *note, const char *path)
{
    struct map *kept = arena_alloc(arena, sizeof *kept);
    struct strings hashes = {0};
    bool keeps_all = needs_every_block(db, path, note);

    ARRAY_EACH (block, &note->prose_blocks) {
        const char *text_hash = block->is_one_claim ? NULL : text_hash_of(arena, block->text);

        if (text_hash && (keeps_all || is_on_record(db, path, text_hash))) {
            map_put(kept, arena, text_hash, block);
            ARRAY_PUSH(arena, &hashes, text_hash);
        }
    }
    if (!hashes.count)
        return;
    note_keep_whole(note, arena, kept);
    note_assign_roles(note, path);
    db_run(db, "UPDATE file SET kept = ? WHERE id = ?", "si", strings_join(arena, &hashes, " "),
           file);
}

/* What a note is found by, beside its words. Many agent files have one name, and only their folders
 * tell them apart. */
static const char *searchable_name(const struct row_writer *writer)
{
    struct arena *arena = writer->arena;
    const char *name = path_name(writer->path), *extension = strrchr(name, '.');

    if (text_equal(name, "SKILL.md"))
        name = path_name(path_parent(arena, writer->path));
    else if (extension)
        name = arena_strndup(arena, name, (size_t)(extension - name));
    return text_valid(arena, span_of(with_scope(writer, name)));
}

void note_rows_add(struct db *db, struct arena *arena, int64_t file, struct note *note,
                   const char *path, int64_t written, const struct remembered_ages *ages)
{
    keep_recorded_blocks(db, arena, file, note, path);

    const char *scope = agent_file_scope(arena, path);
    struct row_writer writer = {db,   arena,   file, path,
                                note, written, ages, .scope = scope && *scope ? scope : NULL};
    const json_t *keys = note->stamp.keys;
    const char *whole_hash = note_text_hash(arena, note);
    bool stamped = json_object_size(keys) > 0;

    add_context(&writer, 1, searchable_name(&writer), false);

    int64_t first = sqlite3_last_insert_rowid(db->handle);

    add_contexts(&writer);
    ARRAY_EACH (claim, &note->claims) {
        add_claim(&writer, claim);
        stamped |= claim->stamp.yaml.data || claim->stamp.keys;
    }
    outline_store(db, first, &writer.outline);
    if (json_object_get(keys, STAMP_ID))
        add_holder(&writer, -1, &note->stamp, whole_hash);
    ARRAY_EACH (link, &note->links)
        db_run(db, "INSERT OR IGNORE INTO link VALUES (?, ?)", "is", file, *link);
    db_run(db, "UPDATE file SET claims = ?, stamped = ?, dead = ?, whole_hash = ? WHERE id = ?",
           "ibbsi", (int64_t)note->claims.count, stamped, stamp_is_tombstone(keys), whole_hash,
           file);
}
