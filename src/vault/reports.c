#include "vault/reports.h"

#include "base/file.h"
#include "base/path.h"

#define PAGE_MARK "<meta name=\"generator\" content=\"doxa report\">"

enum { PAGE_SIZE_LIMIT = 1024 * MIB };

bool reports_is_site_page(const char *path)
{
    struct arena *scratch = arena_new();
    struct span page;
    bool is_marked = !error_failed(file_read(&page, scratch, path, PAGE_SIZE_LIMIT)) &&
                     strstr(page.data, PAGE_MARK);

    arena_free(scratch);
    return is_marked;
}

struct strings reports_made(struct arena *arena, const struct vault *vault)
{
    static const char *const names[] = {CONTRADICTIONS_PAGE, REPORT_FOLDER "/" SITE_PAGE,
                                        REPORT_FOLDER "/" SITE_PARTS};
    struct strings made = {0};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = path_join(arena, vault->settings.reports, names[i]);
        const char *absolute = vault_path(arena, vault, path);

        if (text_equal(path_real(arena, absolute), absolute) &&
            (!text_ends_with(path, SITE_PAGE) || reports_is_site_page(absolute)))
            ARRAY_PUSH(arena, &made, path);
    }
    return made;
}
