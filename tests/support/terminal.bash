# shellcheck shell=bash
# Runs a shell in a real terminal, through a private tmux server.

run_tmux() {
    tmux -u -S "$TEST_ROOT/tmux" -f /dev/null "$@"
}

open_terminal() { # COLUMNS ROWS [SHELL...]
    local shell=("${@:3}")
    ((${#shell[@]})) || shell=(bash --norc)
    SHELL=/bin/sh run_tmux new-session -d -x "$1" -y "$2" env 'PS1=$ ' LANG=C.UTF-8 "${shell[@]}" 3>&-
    CLEANUP_PIDS+=("$(run_tmux display-message -p '#{pid}')")
    wait_for_screen_text '$'
}

# Prints the screen without blank lines. The option `-S -` adds the scrollback, and -e the color codes.
capture_screen() {
    run_tmux capture-pane -p "$@" | sed '/^$/d'
}

type_line() { # LINE
    run_tmux send-keys -l "$1"
    run_tmux send-keys Enter
}

screen_matches() {
    output=$(capture_screen -S 0)
    # shellcheck disable=SC2053 # it is a pattern
    [[ $output == *$1* ]]
}

# Waits until the screen contains TEXT, in which * and ? are wildcards. Stores the screen in $output.
wait_for_screen_text() { # TEXT
    local pattern=${1//[/\\[}
    wait_until screen_matches "${pattern//(/\\(}" || fail "$output"
}
