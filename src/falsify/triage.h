/* Sets instructions and opinions aside with one question for a whole note. */
#pragma once

#include "net/model.h"

enum { TRIAGE_BATCH = 40 };

/* `set_aside` has a place for each claim. An answer that is not usable sets nothing aside. */
struct error *triage_ask(bool *set_aside, struct arena *arena, struct model *model,
                         const struct strings *claims);
