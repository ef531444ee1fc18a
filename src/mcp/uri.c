#include "mcp/uri.h"

#include "base/path.h"
#include "note/link.h"

#include <strings.h>

char *uri_to_path(struct arena *arena, const char *uri)
{
    static const char *const openings[] = {"file://localhost/", "file:///", "file:/"};

    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        size_t length = strlen(openings[i]);

        if (strncasecmp(uri, openings[i], length) == 0)
            return uri[length] == '/' || strstr(uri, "%00")
                       ? NULL
                       : path_normalize(arena, percent_decode(arena, span_of(uri + length - 1)));
    }
    return NULL;
}
