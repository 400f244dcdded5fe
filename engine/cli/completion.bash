# Completion of eb-lite for bash, from `eb-lite --completion=bash`.

# Adds the output of compgen to the completions.
_eb_lite_add_generated() { # COMPGEN-ARGUMENT...
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

# Adds the lines of standard input that start with PREFIX, in any letter case, to the completions.
# compgen -W would expand special characters in them.
_eb_lite_add_matching() { # PREFIX
    local candidate
    while IFS= read -r candidate; do
        [[ ${candidate,,} != "${1,,}"* ]] || COMPREPLY+=("$candidate")
    done
}

# Completes the value of an option. KIND is :module, :directory, :file, :text or a list of choices.
_eb_lite_complete_value() { # KIND PREFIX
    case $1 in
    :module) _eb_lite_add_matching "$2" < <("$program" --list-installed-software --offline 2>/dev/null | awk '$1 == "*" { print $2 }') ;;
    :directory) compopt -o filenames && _eb_lite_add_generated -d -- "$2" ;;
    :file) compopt -o filenames && _eb_lite_add_generated -f -- "$2" ;;
    :text) ;;
    *) _eb_lite_add_generated -W "$1" -- "$2" ;;
    esac
}

_eb_lite() {
    local -A kinds=(
        # OPTIONS
    )
    local program=${1/#\~/$HOME} word=$2 previous=${3:-none} flag
    COMPREPLY=()
    # bash splits --flag=value into three words.
    if [[ ${COMP_WORDS[COMP_CWORD]} == = || $previous == = ]]; then
        flag=$previous
        [[ $previous != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}
        flag=${kinds[$flag]:-:text}
        _eb_lite_complete_value "${flag#\?}" "${word#=}"
    elif [[ ${kinds[$previous]-} == [^?]* ]]; then
        _eb_lite_complete_value "${kinds[$previous]}" "$word"
    elif [[ $word == -* ]]; then
        _eb_lite_add_generated -W "${!kinds[*]}" -- "$word"
    elif [[ " ${COMP_WORDS[*]} " == *' --verify '* ]]; then
        _eb_lite_complete_value :module "$word"
    else
        compopt -o filenames
        _eb_lite_add_generated -d -- "$word"
        _eb_lite_add_generated -f -X '!*.eb' -- "$word"
        [[ $word == */* ]] ||
            _eb_lite_add_matching "$word" < <("$program" --search-filename "^${word//[^[:alnum:]-]/.}.*eb$" --terse --offline 2>/dev/null)
    fi
}

complete -F _eb_lite eb-lite
