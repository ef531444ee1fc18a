/* `doxa-full`: every command. `doxa` runs it for those that need git or the network. */
#include "cli/exhaustion.h"
#include "cli/front.h"
#include "history/txn.h"
#include "index/models.h"
#include "net/embeddings.h"
#include "sync/driver.h"

#define COMMAND(name) extern const struct command command_##name;
#include "all_commands.def"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "all_commands.def"
    NULL,
};

int main(int argc, char **argv)
{
    exhaustion_report();
    models_allow_servers(embedding_server_open);
    return front_main(
        &(struct front){commands, .recover = txn_recover, .after_commit = driver_offer_to_clone},
        argc, argv);
}
