/* Other people's text inside a prompt or a transcript. */
#pragma once

#include "base/buffer.h"

/* Adds "label:" and the text, masked, in a code fence that the text cannot close. NULL text adds
 * nothing. */
void fence_add(struct buffer *buffer, const char *label, const char *text);
