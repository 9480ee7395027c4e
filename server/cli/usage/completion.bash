# Bash completion for shadeline. The program reads the line and finds the candidates, so this script
# names no command or option, and nothing that is typed or found is ever evaluated.

# _shadeline_app COUNT: completes the last COUNT words up to the cursor as a command of their own.
_shadeline_app() {
    if ! declare -F _command_offset >/dev/null; then # it comes with the bash-completion package
        compopt -o default -o bashdefault
        return
    fi
    # Bash also parts words at "=" and ":", so its own count may be higher than the program's.
    local left=$1 index=$COMP_CWORD
    while ((--left > 0)); do
        while [[ ${COMP_WORDS[index]} == [=:] || ${COMP_WORDS[index - 1]} == [=:] ]]; do
            ((index--))
        done
        ((index--))
    done
    _command_offset "$index"
}

_shadeline() {
    local answer
    mapfile -d '' -t answer < <(
        "${1/#\~\//$HOME/}" complete "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null
    )
    if [[ ${answer[0]-} == app ]]; then
        _shadeline_app "${answer[1]}"
        return
    fi
    COMPREPLY=("${answer[@]:1}")
    if [[ ${answer[0]-} == files ]]; then
        compopt -o filenames
    elif [[ $2 == [\$~]* ]]; then # only bash can expand these
        compopt -o default -o bashdefault
    fi
}

complete -F _shadeline shadeline
