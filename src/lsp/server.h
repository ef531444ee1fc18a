/* The language server, LSP 3.17, as bytes in and bytes out. See doxa-lsp(1). */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdint.h>

struct lsp_server;

/* It lasts as long as `arena`. */
struct lsp_server *lsp_new(struct arena *arena, const char *version);
/* Takes the next bytes from the client, in pieces of any size, and appends the framed answers.
 * Whatever they are, the server lives on. Only documents in a vault make it touch a file. */
void lsp_receive(struct lsp_server *server, struct span bytes, struct buffer *output);
/* How many milliseconds of silence should pass before lsp_work is called; -1 for never. */
int lsp_patience(const struct lsp_server *server);
/* Does a short piece of the work that can wait: diagnostics, and noticing what else has changed. */
void lsp_work(struct lsp_server *server, struct buffer *output);
bool lsp_was_shut_down(const struct lsp_server *server);

/* Runs it on two descriptors, until `exit` or the end of the input. */
struct error *lsp_serve(struct lsp_server *server, int input, int output);
