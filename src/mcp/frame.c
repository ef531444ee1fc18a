#include "mcp/frame.h"

#include "base/file.h"

#include <string.h>

/* A parsed value takes some hundred bytes, however short it was. */
enum { MOST_BYTES = 16 * MIB, DEEPEST = 64, MOST_VALUES = 100000 };

void frame_release(struct mcp_frame *frame)
{
    arena_free(frame->arena);
    *frame = (struct mcp_frame){0};
}

void frame_reset(struct mcp_frame *frame)
{
    frame_release(frame);
    frame->arena = arena_new();
    frame->line = buffer_new(frame->arena);
}

static void end_member(struct mcp_frame *frame)
{
    if (frame->member_length < FRAME_ID_SIZE) {
        frame->member[frame->member_length] = '\0';
        if (text_starts_with(frame->member, "\"id\":"))
            memcpy(frame->id, frame->member, FRAME_ID_SIZE);
    }
    frame->member_length = 0;
}

static void keep_byte(struct mcp_frame *frame, char byte)
{
    if (frame->depth == 1 && frame->member_length < FRAME_ID_SIZE)
        frame->member[frame->member_length++] = byte;
}

static void follow(struct mcp_frame *frame, char byte)
{
    if (frame->in_string) {
        keep_byte(frame, byte);
        frame->in_string = frame->escaped || byte != '"';
        frame->escaped = !frame->escaped && byte == '\\';
    } else if (byte == '{' || byte == '[') {
        frame->values++;
        if (++frame->depth > DEEPEST && !frame->excess)
            frame->excess = "is nested more than 64 deep";
    } else if (byte == '}' || byte == ']' || byte == ',') {
        if (frame->depth == 1)
            end_member(frame);
        frame->values += byte == ',';
        frame->depth -= byte != ',' && frame->depth;
    } else if (!is_space(byte)) {
        keep_byte(frame, byte);
        frame->in_string = byte == '"';
    }
}

void frame_add(struct mcp_frame *frame, struct span bytes)
{
    for (size_t i = 0; i < bytes.length; i++)
        follow(frame, bytes.data[i]);
    if (!frame->excess && frame->values > MOST_VALUES)
        frame->excess = "holds more than 100,000 values";
    if (!frame->excess && frame->line.length + bytes.length > MOST_BYTES)
        frame->excess = "is over the limit of 16 MiB";
    if (!frame->excess)
        buffer_add_span(&frame->line, bytes);
}

json_t *frame_id(struct arena *arena, const struct mcp_frame *frame)
{
    json_t *object = NULL;

    error_free(json_parse(&object, arena, span_of(arena_printf(arena, "{%s}", frame->id))));
    return json_object_get(object, "id");
}
