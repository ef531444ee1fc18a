/* What has become, since some commit, of the lines of a root that have a claim's words. Pure. */
#pragma once

#include "note/note.h"
#include "query/line_history.h"

/* Each sign is 0 where nothing has happened, and about 1 where it could hardly be plainer. */
enum drift_sign {
    DRIFT_TERM_LOST,   /* one of its rarer words stands on far fewer lines than it did */
    DRIFT_PAIR_LOST,   /* so do two of its names that stood side by side, as in `config/v2` */
    DRIFT_LINE_LOST,   /* a line that was much like it is gone, and none has the same words */
    DRIFT_NUMBER_LOST, /* such a line had one of its numbers, and no like line has */
    DRIFT_NAME_ABSENT, /* a name of several words, set apart as code, stands in no live line */
    DRIFT_FILE_MOVED,  /* a file or folder that it names has changed; set by query/drift.h */
    DRIFT_SIGNS,
};

struct drift {
    double signs[DRIFT_SIGNS];
};

/* The history must have been asked for the claim's text and context, and have read `then`. */
struct drift drift_of_claim(const struct line_history *history, const struct claim *claim,
                            moment then);
