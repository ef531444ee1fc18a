#pragma once

#include "index/index.h"

/* Builds the index in a new file, where no free page or log holds what was deleted. The claims keep
 * the ages that git's history gave them. */
struct error *index_renew(struct vault *vault);
