/* A vocabulary is read, and a text split by it. The lines are tokenizer.json, tokenizer_config.json
 * and vocab.txt, with a space for each line end. The rest is the text. */
#include "fuzz.h"

#include "encoder/checkpoint.h"

enum { WORDS = 256, FEW = 3, MANY = 512 };

static struct tokenizer table_of(struct arena *arena, const struct checkpoint *checkpoint)
{
    const struct tokenizer_rules *rules = &checkpoint->vocabulary.rules;
    struct tokenizer table = tokenizer_at(arena_alloc(arena, tokenizer_size(rules)), rules);

    tokenizer_fill(&table, &checkpoint->vocabulary);
    return table;
}

static void split(struct arena *arena, const struct tokenizer *table, struct span text)
{
    uint32_t *few = arena_array(arena, FEW, sizeof *few);
    uint32_t *many = arena_array(arena, MANY, sizeof *many);
    size_t count = tokenizer_split(many, MANY, table, text);

    for (size_t i = 0; i < count; i++)
        REQUIRE(many[i] < table->rules.piece_count);
    /* A limit cuts the pieces short, and changes none. */
    count = count < FEW ? count : FEW;
    REQUIRE(tokenizer_split(few, FEW, table, text) == count);
    REQUIRE(memcmp(few, many, count * sizeof *few) == 0);
}

void fuzz_one(struct arena *arena, struct span input)
{
    struct checkpoint checkpoint = {.arena = arena, .folder = fuzz_folder(), .shape.words = WORDS};

    fuzz_file(arena, "tokenizer.json", fuzz_line(&input));
    fuzz_file(arena, "tokenizer_config.json", fuzz_line(&input));

    struct span pieces = fuzz_line(&input);
    char *lines = span_copy(arena, pieces);

    for (char *at = lines; (at = strchr(at, ' '));)
        *at = '\n';
    fuzz_file(arena, "vocab.txt", (struct span){lines, pieces.length});
    if (fuzz_refused(checkpoint_read_vocabulary(&checkpoint)))
        return;

    struct tokenizer table = table_of(arena, &checkpoint);

    split(arena, &table, input);
}
