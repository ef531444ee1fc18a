/* Within note/: the XML-like tags that divide a prompt, such as <rules>. HTML's own are not. */
#pragma once

#include "base/text.h"

struct tag {
    struct span name, attributes;
    size_t length; /* with its brackets */
    bool closes;
};

/* False unless the text starts with a tag that opens or closes a section. */
bool tag_read(struct tag *out, struct span text);
/* The same for a closing tag that the text ends with. */
bool tag_read_last(struct tag *out, struct span text);
/* The tag in words: "never do" for <never_do>, and "step build" for <step name="build">. */
const char *tag_title(struct arena *arena, const struct tag *tag);
