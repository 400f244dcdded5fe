#compdef eb-lite
# Completion of eb-lite for zsh, from `eb-lite --completion=zsh`.

_eb-lite-modules() {
    local -a installed_modules=(${(f)"$($program --list-installed-software --offline 2>/dev/null | awk '$1 == "*" { print $2 }')"})
    compadd "$@" -a installed_modules
}

_eb-lite-recipes() {
    if ((${words[(I)--verify]})); then
        _eb-lite-modules "$@"
        return
    fi
    local -a recipes
    [[ $PREFIX == */* ]] ||
        recipes=(${(f)"$($program --search-filename "^${PREFIX//[^[:alnum:]-]/.}.*eb$" --terse --offline 2>/dev/null)"})
    _alternative 'recipes:recipe:compadd -M "m:{a-zA-Z}={A-Za-z}" -a recipes' 'files:file:_files -g "*.eb"'
}

_eb-lite() {
    local program=${~words[1]}
    local -a flags=(
        # OPTIONS
    )
    _arguments -s $flags '*:recipe:_eb-lite-recipes'
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _eb-lite "$@"
else
    compdef _eb-lite eb-lite
fi
