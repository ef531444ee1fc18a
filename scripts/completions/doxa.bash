# shellcheck shell=bash
# Completion for doxa(1). The program works out the candidates from its own tables.

_doxa() {
    local words=() word line adds kind i
    # Bash cuts --flag=value at the sign, and keeps quotes and backslashes as they were typed.
    for ((i = 1; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]//[\\\'\"]/}
        if [[ $word == = && ${COMP_WORDS[i - 1]} == --* ]]; then
            ((i == COMP_CWORD)) || continue
            word=
        fi
        words+=("${word/#\~\//$HOME/}")
    done

    COMPREPLY=()
    {
        read -r adds
        while IFS= read -r line; do
            COMPREPLY+=("${line%%$'\t'*}")
        done
    } < <("${1/#\~\//$HOME/}" --complete "${words[@]}" 2>/dev/null)

    if [[ $adds == files || $adds == folders ]]; then
        [[ $adds == files ]] && kind=-f || kind=-d
        while IFS= read -r line; do
            COMPREPLY+=("$line")
        done < <(compgen "$kind" -- "$word")
        compopt -o filenames
    elif [[ ${COMPREPLY[*]} == *.[mM][dD]* ]]; then
        compopt -o filenames # so that a note's name is quoted
    fi
}

complete -F _doxa doxa
