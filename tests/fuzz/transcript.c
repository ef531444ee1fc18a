/* A conversation in any format is read into turns, and each turn through the patterns. */
#include "fuzz.h"

#include "ingest/findings.h"
#include "ingest/ground.h"
#include "ingest/lasting.h"
#include "ingest/transcript.h"

static void find_states(struct findings *findings, struct arena *arena, struct map *cast,
                        struct turn *turn)
{
    const struct scene scene = states_scene(arena, findings->grammar, cast, turn);
    struct prose prose = prose_open(arena, scene.grammar, turn->text);
    struct spoken_sentence sentence;
    struct items items = {0};

    map_put(cast, arena, turn->speaker, turn->speaker);
    map_put(cast, arena, turn->listener, turn->listener);
    while (prose_next(&sentence, arena, &prose))
        lasting_find(&items, arena, &scene, &sentence);
    ground_find(&items, arena, &scene, turn);
    ARRAY_EACH (item, &items) {
        REQUIRE(strstr(turn->text, item->excerpt));
        REQUIRE(*item->text && !strchr(item->text, '\n'));
        findings_add(findings, arena, turn, item);
    }
}

void fuzz_one(struct arena *arena, struct span input)
{
    static struct grammar *grammar;
    struct map cast = {0};
    struct turn turn;

    if (!input.length)
        return;
    grammar = grammar ? grammar : grammar_load(fuzz_lasting_arena());

    struct transcript transcript = {.grammar = grammar, .name = "chat", .user = "dana"};
    struct findings findings = {.grammar = grammar, .waiting = json_new_object(arena)};
    FILE *file = fopen(fuzz_file(arena, "chat", input), "rb");

    REQUIRE(file);
    if (fuzz_refused(records_open(&transcript.records, arena, file, "chat")) ||
        fuzz_refused(transcript_start(&transcript, arena)))
        return;
    map_put(&cast, arena, "sam", "sam");
    for (size_t turns = 0; transcript_next(&turn, arena, &transcript); turns++) {
        REQUIRE(turns <= input.length);
        if (!turn.speaker)
            continue;
        REQUIRE(turn.listener && turn.key && turn.evidence);
        if (turn.time == NO_TIME)
            transcript_set_time(&turn, 0);
        REQUIRE(!strchr(transcript_line(arena, &turn), '\n'));
        find_states(&findings, arena, &cast, &turn);
    }
}
