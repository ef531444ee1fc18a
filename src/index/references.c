#include "index/references.h"

struct strings index_notes_linking_to(struct arena *arena, struct index *index, const char *name)
{
    return db_first_column(arena, &index->db,
                           db_query(&index->db,
                                    "SELECT path FROM link JOIN file ON file.id = link.file "
                                    "WHERE link.name = ? AND NOT dead ORDER BY path",
                                    "s", name));
}

struct strings index_buried_texts(struct arena *arena, struct index *index)
{
    return db_first_column(arena, &index->db,
                           db_query(&index->db,
                                    "SELECT words FROM file CROSS JOIN passage "
                                    "ON passage.file = file.id WHERE dead AND words NOT NULL",
                                    ""));
}
