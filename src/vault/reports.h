/* What doxa makes in the reports' folder. Git keeps none of it, and all can be made again. */
#pragma once

#include "vault/vault.h"

#define CONTRADICTIONS_PAGE "contradictions.md"
#define REPORT_FOLDER "site"
/* Within a report's folder. */
#define SITE_PAGE "index.html"
#define SITE_PARTS "doxa-parts"

/* Whether the file is the page of a report, and not someone's own of that name. */
bool reports_is_site_page(const char *path);
/* The paths of those that exist, but for any that is reached through a link. */
struct strings reports_made(struct arena *arena, const struct vault *vault);
