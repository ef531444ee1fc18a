#include "query/minds.h"

#include "base/file.h"
#include "base/path.h"
#include "index/lookup.h"
#include "vault/settings_notes.h"

#define MINDS "minds"

char *minds_folder(struct arena *arena, const struct vault *vault)
{
    return path_join(arena, vault->settings.folder, MINDS);
}

static struct error *read_mind(struct minds *out, struct arena *arena, const struct vault *vault,
                               const char *path)
{
    struct yaml header = {0};
    struct span bytes;
    struct note note;
    struct error *err = vault_read(&bytes, arena, vault, path);

    if (err || !bytes.data ||
        error_failed(settings_read_note(&note, arena, &vault->settings, path, bytes)) ||
        json_object_get(note.stamp.keys, STAMP_HOLDER) || stamp_is_tombstone(note.stamp.keys))
        return err;
    error_free(yaml_parse(&header, arena, note.stamp.yaml));

    const char *title =
        text_or(json_get_text(header.value, "name"), note_link_name(arena, span_of(path)));

    ARRAY_PUSH(arena, out,
               (struct mind){text_plain_name(arena, title), title, path,
                             json_strings(arena, json_object_get(header.value, "aliases")),
                             json_strings(arena, json_object_get(header.value, "relationships")),
                             json_strings(arena, json_object_get(header.value, "interests")),
                             json_strings(arena, json_object_get(header.value, "gaps"))});
    return NULL;
}

struct error *query_minds(struct minds *out, struct arena *arena, const struct vault *vault)
{
    struct strings folders = {0}, names;
    struct error *err = NULL;

    *out = (struct minds){0};
    ARRAY_PUSH(arena, &folders, MINDS);
    ARRAY_PUSH(arena, &folders, minds_folder(arena, vault));
    strings_sort_unique(&folders);
    ARRAY_EACH (folder, &folders) {
        error_free(folder_list(&names, arena, vault_path(arena, vault, *folder)));
        for (size_t i = 0; !err && i < names.count; i++)
            if (index_has_note(vault->index, path_join(arena, *folder, names.items[i])))
                err = read_mind(out, arena, vault, path_join(arena, *folder, names.items[i]));
    }
    return err;
}

const struct mind *minds_find(struct arena *arena, const struct minds *minds, const char *name)
{
    const struct mind *by_alias = NULL;

    name = text_plain_name(arena, name);
    ARRAY_EACH (mind, minds) {
        if (text_equal(mind->name, name))
            return mind;
        ARRAY_EACH (alias, &mind->aliases)
            if (!by_alias && text_equal(text_plain_name(arena, *alias), name))
                by_alias = mind;
    }
    return by_alias;
}

const char *minds_resolve(struct arena *arena, const struct minds *minds, const char *name)
{
    const struct mind *mind = minds_find(arena, minds, name);

    return mind ? mind->name : text_plain_name(arena, name);
}

json_t *mind_json(struct arena *arena, const struct mind *mind)
{
    return json_own(arena,
                    json_pack("{sososOsOsOsO}", "name", json_text(mind->name), "path",
                              json_text(mind->path), "aliases", strings_json(arena, &mind->aliases),
                              "relationships", strings_json(arena, &mind->relationships),
                              "interests", strings_json(arena, &mind->interests), "gaps",
                              strings_json(arena, &mind->gaps)));
}
