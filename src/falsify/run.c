#include "base/clock.h"
#include "falsify/brief.h"
#include "falsify/session.h"
#include "index/index.h"
#include "query/due.h"

/* The tokens get through an agent file of 150 claims, with room to spare for qualification. */
enum { DEFAULT_TOKENS = 400000, USUAL_CLAIMS = 150, FEWEST_BURIALS = 5 };

void session_settle(struct session *session, struct target *target, const struct result *result)
{
    target->settled = true;
    session->run->report(session->run->context, result);
}

static void skip(struct session *session, struct target *target, const char *why)
{
    session_settle(session, target,
                   &(struct result){.memory = target->memory, .verdict.reason = why});
}

static void add_target(struct session *session, const struct memory *memory, bool is_due)
{
    for (size_t i = 0; session->named && i < session->targets.count; i++)
        if (session->targets.items[i].memory == memory)
            return;
    ARRAY_PUSH(session->arena, &session->targets,
               (struct target){.memory = memory, .is_due = is_due});
}

static struct error *take_named(struct session *session)
{
    struct note_cache note_cache = {.arena = session->arena, .vault = session->vault};

    ARRAY_EACH (ref, &session->run->refs) {
        struct memory *memory;
        struct error *err = find_ref(&memory, &note_cache, *ref);

        if (err)
            return err;
        if (memory->claim || memory->check || memory->dead || !memory->loaded_note->claims.count)
            add_target(session, memory, true);
        if (memory->claim || memory->dead)
            continue;
        session->only_estimates = session->run_settings->dry_run;
        ARRAY_EACH (claim, &memory->loaded_note->claims)
            if (claim->role == ROLE_FACT || claim->dispute || claim->check)
                add_target(session, claim, true);
    }
    return NULL;
}

static struct error *take_queue(struct session *session)
{
    struct due_queue queue;
    struct error *err = run_load_queue(&queue, session->run_settings);

    ARRAY_EACH (item, &queue)
        add_target(session, item->memory, item->why != NULL);
    return err;
}

static void skip_unreachable(struct session *session)
{
    ARRAY_EACH (target, &session->targets) {
        const char *why =
            brief_obstacle(session->arena, &session->run_settings->roots, target->memory);

        if (why && target->is_due)
            skip(session, target, why);
        target->settled = why != NULL;
    }
}

static void report_the_rest(struct session *session)
{
    ARRAY_EACH (target, &session->targets) {
        if (!target->settled && target->preliminary.by)
            session_settle(session, target, &target->preliminary);
        else if (!target->settled && session->named && !target->memory->claim)
            skip(session, target, "it holds no claim");
    }
}

static void complete_budget(struct budget *budget, const struct session *session)
{
    size_t expected = session->targets.count < USUAL_CLAIMS ? session->targets.count : USUAL_CLAIMS;
    size_t burials = budget->claims ? budget->claims / 2 : expected / 4;

    if (!budget->burials)
        budget->burials = burials > FEWEST_BURIALS ? burials : FEWEST_BURIALS;
    /* Whoever says how many claims to try has set the budget. */
    if (!budget->tokens)
        budget->tokens = budget->claims ? SIZE_MAX : DEFAULT_TOKENS;
    if (!budget->claims)
        budget->claims = SIZE_MAX;
}

struct error *falsify_run(struct run *run)
{
    struct run_settings *run_settings = run->run_settings;
    int64_t start = clock_elapsed_ms();
    struct session session = {.run = run,
                              .run_settings = run_settings,
                              .arena = run_settings->arena,
                              .vault = run_settings->vault,
                              .prober = prober_new(run_settings->arena, run_settings->vault,
                                                   &run_settings->roots, run_settings->vault->now),
                              .named = run->refs.count > 0,
                              .deadline_ms = start + run->budget.time_ms};
    struct error *err;

    session.only_estimates = run_settings->dry_run && !session.named;
    if ((err = index_fresh(run_settings->vault)) ||
        (err = session.named ? take_named(&session) : take_queue(&session)))
        return err;
    complete_budget(&run->budget, &session);
    skip_unreachable(&session);
    if (!(err = session_check(&session)) && !(err = session_audit(&session)))
        err = session_try(&session);
    report_the_rest(&session);
    run->usage.elapsed_ms = clock_elapsed_ms() - start;
    return err;
}
