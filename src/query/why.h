/* Why a claim is held as it is. The index must be fresh. */
#pragma once

#include "query/web.h"

/* The object that doxa-why(1) describes. */
struct error *query_why(json_t **out, struct shelf *shelf, struct memory *memory);
