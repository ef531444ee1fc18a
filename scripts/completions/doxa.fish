# Completion for doxa(1). The program works out the candidates from its own tables.

function __doxa_complete
    set -l words (commandline -opc | string replace -r '^~/' "$HOME/")
    set -l typed (commandline -ct)
    set -l flag (string match -r -- '^--[^=]*=' "$typed")
    set -l plain (string unescape -- "$typed")
    set -l lines ($words[1] --complete $words[2..] "$plain" 2>/dev/null)
    set -l value (string replace -r -- '^--[^=]*=' '' "$typed")

    switch "$lines[1]"
        case files
            set -a lines (complete -C"__doxa_no_such_command $value")
        case folders
            set -a lines (__fish_complete_directories "$value" '')
    end
    for line in $lines[2..]
        printf '%s%s\n' "$flag" $line
    end
end

complete -c doxa -f -a '(__doxa_complete)'
