/* Within history/: making many files and folders durable at once. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Files, and folders' lists of names, in no particular order. All are on one file system. */
struct error *sync_together(struct strings paths);
