/* What git has been told to leave out of its history. */
#pragma once

#include <stdbool.h>

/* Whether the repository that the file lies in ignores it. What such a file holds must not be
 * copied into anything that is committed. False for a tracked file, and outside a repository. It
 * runs the git program, so ask once for each file. */
bool git_ignores(const char *absolute_path);
