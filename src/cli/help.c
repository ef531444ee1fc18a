#include "cli/help.h"

#include "cli/output.h"

/* What most people need, in the order in which they need it. */
static const char *const first_commands[] = {"audit",  "init",   "setup", "add",
                                             "search", "status", "cron"};

static void say_summary(const struct command *command)
{
    say("  %-11s%s\n", command->name, command->summary);
}

static bool is_among_the_first(const struct command *command)
{
    return text_position(command->name, first_commands, COUNT_OF(first_commands)) <
           COUNT_OF(first_commands);
}

void help_overview(const struct command *const *commands)
{
    static const char *const titles[] = {[GROUP_EVERYDAY] = "Every day",
                                         [GROUP_CHECKING] = "Keeping it true",
                                         [GROUP_BELIEFS] = "Reasons and conflicts",
                                         [GROUP_CONNECTING] = "Agents, editors and other machines",
                                         [GROUP_UPKEEP] = "Upkeep"};

    say("doxa keeps an AI agent's markdown memory true.\n\nusage: doxa [-C DIR] COMMAND [ARGUMENTS] [--json]\n");
    say_in(STYLE_BOLD, "\nStart here\n");
    for (size_t i = 0; i < COUNT_OF(first_commands); i++)
        for (const struct command *const *command = commands; *command; command++)
            if (text_equal((*command)->name, first_commands[i]))
                say_summary(*command);
    for (size_t group = 0; group < COUNT_OF(titles); group++) {
        say_in(STYLE_BOLD, "\n%s\n", titles[group]);
        for (const struct command *const *command = commands; *command; command++)
            if ((*command)->group == group && !is_among_the_first(*command))
                say_summary(*command);
    }
    say("\n'doxa COMMAND --help' gives a command's flags; 'man doxa-tutorial' goes through the main tasks.\n");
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
