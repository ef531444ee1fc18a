#include "cli/help.h"

#include "cli/output.h"

void help_overview(const struct command *const *commands)
{
    static const char *const titles[] = {[GROUP_EVERYDAY] = "Every day",
                                         [GROUP_CHECKING] = "Keeping it true",
                                         [GROUP_BELIEFS] = "Reasons and conflicts",
                                         [GROUP_CONNECTING] = "Agents, editors and other machines",
                                         [GROUP_UPKEEP] = "Upkeep"};

    say("doxa keeps an AI agent's markdown memory true.\n\nusage: doxa [-C DIR] COMMAND [ARGUMENTS] [--json]\n");
    for (size_t group = 0; group < COUNT_OF(titles); group++) {
        say_in(STYLE_BOLD, "\n%s\n", titles[group]);
        for (const struct command *const *command = commands; *command; command++)
            if ((*command)->group == group)
                say("  %-11s%s\n", (*command)->name, (*command)->summary);
    }
    say("\nStart with 'doxa init'. 'doxa COMMAND --help' gives a command's flags; 'man doxa' has the rest.\n");
}

void help_command(struct arena *arena, const struct command *command)
{
    struct strings forms = text_split(arena, command->usage, '\n');
    const struct flag *flag;

    say("doxa %s: %s\n\n", command->name, command->summary);
    for (size_t i = 0; !i || i < forms.count; i++)
        say("%s doxa %s %s%s[FLAGS]\n", i ? "      " : "usage:", command->name,
            forms.count ? forms.items[i] : "", forms.count ? " " : "");
    say("\n");
    for (size_t i = 0; (flag = command_flag(command, i)); i++)
        say("  %-24s %s\n",
            arena_printf(arena, "%s--%s %s",
                         flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "", flag->name,
                         text_or(flag->value, "")),
            flag->help);
}
