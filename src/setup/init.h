/* Making a folder a vault. No note is changed. */
#pragma once

#include "change/change.h"
#include "setup/survey.h"

struct init_request {
    const char *folder;
    const char *treat_as; /* "notes" or "code"; NULL lets the survey decide */
    bool dry_run;
    bool own_repository; /* even if the folder lies within another */
};

struct init_result {
    struct vault *vault; /* open, with a fresh index, unless it was a dry run */
    struct survey survey;
    bool was_vault, made_repository;
    struct receipt receipt;
};

struct error *change_init(struct init_result *out, struct arena *arena,
                          const struct init_request *request);
