/* `doxa`: the commands that only read. It loads neither libgit2 nor libcurl, so it starts fast. */
#include "base/path.h"
#include "base/system.h"
#include "cli/exhaustion.h"
#include "cli/front.h"

#include <unistd.h>

#define COMMAND(name) extern const struct command command_##name;
#include "light_commands.def"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "light_commands.def"
    NULL,
};

static struct error *hand_over(struct arena *arena, char **argv)
{
    static const char *const places[] = {"doxa-full", "../libexec/doxa/doxa-full"};
    const char *folder = path_parent(arena, text_or(system_own_program(arena), argv[0]));

    for (size_t i = 0; i < COUNT_OF(places); i++)
        execv(path_join(arena, folder, places[i]), argv);
    return error_new(ERROR_SYSTEM,
                     "cannot run doxa-full from %s or its libexec folder; install doxa again",
                     folder);
}

int main(int argc, char **argv)
{
    exhaustion_report();
    return front_main(&(struct front){commands, .hand_over = hand_over}, argc, argv);
}
