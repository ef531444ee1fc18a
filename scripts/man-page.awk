# Turns a page of man/ into roff: awk -v version=0.2.0 -f scripts/man-page.awk man/doxa.1.md
# It knows the markdown that the manual uses, and lays out options and tables for 80 columns.

BEGIN {
    WIDTH = 70
    GAP = 2
}

# Text as roff reads it. In code, signs must stay the ones that a shell takes.
function escaped(text, is_code,    out, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        if (c == "\\") c = "\\e"
        else if (c == "-") c = "\\-"
        else if (c == "\"") c = "\\(dq"
        else if (c == "`") c = "\\(ga"
        else if (c == "^") c = "\\(ha"
        else if (c == "~") c = "\\(ti"
        else if (c == "'" && is_code) c = "\\(aq"
        out = out c
    }
    return out
}

# Bold, but in a synopsis the capitals that stand for a value are italic.
function code(text, is_synopsis,    out) {
    while (is_synopsis && match(text, /[][ =|][A-Z]+/)) {
        out = out escaped(substr(text, 1, RSTART), 1) "\\fI" substr(text, RSTART + 1, RLENGTH - 1) "\\fB"
        text = substr(text, RSTART + RLENGTH)
    }
    return "\\fB" out escaped(text, 1) "\\fR"
}

# Code spans, emphasis, links and escapes. Leaves the text that a reader sees in `seen`.
function inline(text, is_synopsis,    out, mark, end, inner, font) {
    seen = ""
    while (match(text, /`+|\*\*?|\\[^A-Za-z0-9 ]|\[[^]`]+\]\([^)]+\)/)) {
        mark = substr(text, RSTART, RLENGTH)
        seen = seen substr(text, 1, RSTART - 1)
        out = out escaped(substr(text, 1, RSTART - 1))
        text = substr(text, RSTART + RLENGTH)
        inner = ""
        if (mark ~ /^`/ && (end = index(text, mark))) {
            inner = substr(text, 1, end - 1)
            text = substr(text, end + length(mark))
            if (inner ~ /^ .* $/) inner = substr(inner, 2, length(inner) - 2)
            out = out code(inner, is_synopsis) font
        } else if (mark ~ /^\*/ && (font != "" || (text !~ /^ / && index(text, mark)))) {
            font = font != "" ? "" : mark == "*" ? "\\fI" : "\\fB"
            out = out (font != "" ? font : "\\fR")
        } else {
            inner = mark
            if (mark ~ /^\\/) inner = substr(mark, 2)
            else if (mark ~ /\]\(http/) sub(/\]\(/, " (", inner)
            else sub(/\].*/, "", inner)
            if (mark ~ /^\[/) inner = substr(inner, 2)
            out = out escaped(inner)
        }
        seen = seen inner
    }
    seen = seen text
    return out escaped(text)
}

# A line that starts with a dot or a quote would be a request.
function line(text) {
    print (text ~ /^[.']/ ? "\\&" : "") text
}

function end_paragraph(    tag) {
    if (text == "") return
    if (marker == "-" && match(text, /^(`[^`]+`(,| or| and)? )*`[^`]+`: /)) {
        tag = substr(text, 1, RLENGTH - 2)
        text = substr(text, RLENGTH + 1)
        print ".TP"
        line(inline(tag, 1))
    } else if (marker != "") {
        print ".IP " (marker == "-" ? "\\(bu 2" : marker " 4")
    } else if (is_indented) {
        print ".IP"
    } else if (section == "SYNOPSIS") {
        print ".br\n.in +4n\n.ti -4n"
    } else if (!after_heading) {
        print ".PP"
    }
    line(inline(text, section == "SYNOPSIS"))
    if (section == "SYNOPSIS" && marker == "" && !is_indented) print ".in"
    text = marker = after_heading = ""
}

function nest(wanted) {
    for (; depth < wanted; depth++) print ".RS"
    for (; depth > wanted; depth--) print ".RE"
}

function add_row(row,    parts, words, i, n) {
    gsub(/\\\|/, "\001", row)
    sub(/^\| */, "", row)
    sub(/ *\| *$/, "", row)
    n = split(row, parts, / *\| */)
    if (!rows++) columns = n
    for (i = 1; i <= columns; i++) {
        gsub(/\001/, "|", parts[i])
        cell[rows, i] = inline(parts[i])
        size[rows, i] = length(seen)
        if (rows == 1) widest[i] = width[i] = 0
        if (length(seen) > widest[i]) widest[i] = length(seen)
        for (n = split(seen, words, " "); n; n--)
            if (length(words[n]) > width[i]) width[i] = length(words[n])
    }
}

# About how many lines fewer a column would take, if it were one character wider.
function gain(column,    row, saved) {
    for (row = 1; row <= rows; row++)
        if (size[row, column] > width[column]) saved += size[row, column]
    return saved / (width[column] * width[column] + 1)
}

# Each column starts as wide as its longest word. False if even that does not fit.
function share_width(    spare, i, best) {
    spare = WIDTH - GAP * (columns - 1)
    for (i = 1; i <= columns; i++) spare -= width[i]
    for (; spare > 0; spare--) {
        best = 1
        for (i = 2; i <= columns; i++)
            if (gain(i) > gain(best)) best = i
        if (!gain(best)) break
        width[best]++
    }
    return spare >= 0
}

function print_records(    row, i) {
    for (row = 2; row <= rows; row++) {
        print ".TP"
        line(cell[1, 1] (size[1, 1] ? ": " : "") cell[row, 1])
        for (i = 2; i <= columns; i++)
            if (size[row, i]) line(cell[1, i] (size[1, i] ? ": " : "") cell[row, i] "\n.br")
    }
}

function print_grid(    row, i, head, body, cells) {
    for (i = 1; i <= columns; i++) {
        head = head " lbw(" width[i] "n)" (i < columns ? GAP : "")
        body = body " l"
    }
    # A terminal's page then grows to hold the table, where it would else break inside it.
    print ".PP\n.if n .ne " 6 * rows "\n.TS\n" substr(head, 2) "\n" substr(body, 2) "."
    for (row = 1; row <= rows; row++) {
        cells = ""
        for (i = 1; i <= columns; i++)
            cells = cells (i > 1 ? "\t" : "") \
                (size[row, i] > width[i] ? "T{\n.na\n\\&" cell[row, i] "\nT}" : "\\&" cell[row, i])
        print cells (row == 1 ? "\n_" : "")
    }
    print ".TE"
}

function end_block() {
    end_paragraph()
    if (rows && share_width()) print_grid()
    else if (rows) print_records()
    if (rows) rows = after_heading = 0
    if (in_indented_code) print ".EE\n.in"
    in_indented_code = 0
}

function start_code(is_in_item) {
    end_block()
    print (is_in_item ? ".IP" : ".PP") "\n.in +2n\n.EX"
    after_heading = 0
}

NR == 1 {
    split($2, title, /[()]/)
    print "'\\\" t"
    print ".TH " toupper(escaped(title[1])) " " title[2] " \"\" \"doxa " version "\" \"doxa manual\""
    # No hyphenation, which would cut flags and paths, and no stretched lines.
    print ".nr HY 0\n.nh\n.ds AD l\n.ad l"
    next
}

fence != "" && $1 == fence && NF == 1 {
    print ".EE\n.in"
    fence = ""
    next
}

fence != "" {
    line(escaped(substr($0, fence_indent), 1))
    next
}

match($0, /^ *```+[a-z]*$/) {
    fence_indent = index($0, "`")
    start_code(fence_indent > 1)
    fence = $1
    sub(/[a-z]+$/, "", fence)
    next
}

/^ *$/ {
    end_block()
    next
}

/^    / && text == "" && !in_list {
    if (!in_indented_code) start_code()
    in_indented_code = 1
    line(escaped(substr($0, 5), 1))
    next
}

/^##+ / {
    end_block()
    nest(in_list = 0)
    heading = substr($0, length($1) + 2)
    if ($1 == "##") section = heading
    inline(heading)
    after_heading = 1
    print ($1 == "##" ? ".SH " : ".SS ") escaped(seen)
    next
}

/^\|/ {
    end_paragraph()
    nest(in_list = 0)
    if ($0 !~ /^[-|: ]+$/) add_row($0)
    next
}

/^ *(-|[0-9]+\.) / && (text == "" || in_list || $1 == "-") {
    end_block()
    nest($0 ~ /^ /)
    in_list = 1
    marker = $1
    sub(/^ *[^ ]+ +/, "")
    text = $0
    next
}

{
    if (text == "" && !(is_indented = $0 ~ /^[ >]/)) nest(in_list = 0)
    sub(/^ *(> )?/, "")
    text = text (text == "" ? "" : " ") $0
}

END {
    end_block()
}
