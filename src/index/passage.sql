-- One struct passage. A ledger finds its memory by path or by words; the words of a whole note are
-- not kept, so while any whole note's ledger is looking for its file, every note may be the one.
SELECT path, text, words, context, line, coalesce(position, -1), since, dead,
    NOT stamped
    AND NOT EXISTS (SELECT 1 FROM trace WHERE trace.path = file.path)
    AND NOT EXISTS (SELECT 1 FROM trace WHERE trace.words = passage.words)
    AND NOT EXISTS (
        SELECT 1 FROM trace
        WHERE occurrence < 0 AND NOT trace.dead AND trace.path NOT IN (SELECT path FROM file)
    ),
    context_start, end_line, form, role, columns
FROM passage JOIN file ON file.id = passage.file
WHERE passage.id = ?
