#!/usr/bin/env bats
# Progress output, in a real terminal and in a pipe.
# shellcheck disable=SC2016 # the quoted text is for the shell in the terminal
load ../support/helpers
load ../support/terminal

setup_case() {
    mkdir "$TEST_ROOT/signals"
    export EBLITE_SANDBOX_READ=$TEST_ROOT/signals
    unset NO_COLOR
}

# The build prints one line, a second line once the signal file `more` exists, and exits once the signal file NAME exists.
write_blocking_recipe() { # NAME [LUA...]
    write_recipe "$1" 1 "steps = { build = function(b) b:run([==[echo first of $1; $(print_wait_snippet "$TEST_ROOT/signals/more") >/dev/null
        echo second of $1; $(print_wait_snippet "$TEST_ROOT/signals/$1") >/dev/null]==]) end }" "${@:2}"
}

create_signal_files() {
    (cd "$TEST_ROOT/signals" && touch "$@")
}

@test "each running package has a line with its step, time and last output, and the summary's totals are correct" {
    write_blocking_recipe a
    write_blocking_recipe b
    write_recipe c 1 "dependencies = { { 'a', '1' }, { 'b', '1' } }"
    open_terminal 100 30
    type_line 'eb-lite c-1.eb -r; echo status $?'
    wait_for_screen_text 'a/1  0:0?  building     first of a*b/1  0:0?  building     first of b*0/3 done'
    create_signal_files more a
    wait_for_screen_text 'COMPLETED: a/1*b/1*second of b*1/3 done'
    refute_output_contains 'first of'
    create_signal_files b
    wait_for_screen_text 'status 0'
    refute_output_contains building
    refute_output_contains ' done'
    local files
    files=$(eb-lite --list-installed-software | sed -n 's/^3 installations: //p')
    [ -n "$files" ]
    [[ $output == *'[SUCCESS] a/1 ('*' secs, '*' files, '*' KiB)'*'== Installed 3 packages in '*" secs: $files"* ]]
}

@test "the l key cycles through the logs, and the terminal settings are restored on exit" {
    write_blocking_recipe a
    write_blocking_recipe b
    open_terminal 100 40
    type_line 'stty -g >before; eb-lite a-1.eb b-1.eb; stty -g >after; echo status $?'
    wait_for_screen_text 'first of a*first of b*l: follow a log'
    run_tmux send-keys l
    wait_for_screen_text $'the log of a/1:*\nfirst of a\n'
    create_signal_files more
    wait_for_screen_text $'\nfirst of a\nsecond of a\n'
    refute_output_contains $'\nsecond of b'
    run_tmux send-keys l
    wait_for_screen_text $'the log of b/1:*\nsecond of b\n'
    run_tmux send-keys l
    wait_for_screen_text 'no log is followed'
    run_tmux send-keys C-c
    wait_for_screen_text '[FAILED]  a/1 (interrupted)'
    type_line 'stty -g >after; echo over$?'
    wait_for_screen_text over0
    cmp before after
}

@test "Ctrl-Z releases the terminal, and nothing is drawn from the background" {
    write_blocking_recipe a
    open_terminal 100 30
    type_line 'eb-lite a-1.eb'
    wait_for_screen_text 'first of a'
    run_tmux send-keys C-z
    wait_for_screen_text Stopped
    refute_output_contains building
    create_signal_files more
    type_line 'bg; echo typed$?'
    wait_for_screen_text typed0
    refute_output_contains building
    type_line fg
    wait_for_screen_text 'second of a*l: follow a log'
    create_signal_files a
    wait_for_screen_text 'module load a/1'
}

@test "lines fit a narrow window and follow a resize, and a long package list is truncated" {
    local name
    for name in a b c d e-with-a-name-that-is-very-long; do
        write_blocking_recipe $name
    done
    open_terminal 36 8
    type_line 'seq 8; eb-lite . --parallel 5'
    wait_for_screen_text $'building*building*building*and 2 more\n0/5 done'
    assert_equal "$(grep -c building <<<"$output")" 3
    run_tmux resize-window -x 120 -y 20
    wait_for_screen_text 'e-with-a-name-that-is-very-long/1  0:??  building     first of e-with'
    assert_equal "$(capture_screen -S - | grep -c building)" 5
    type_line ''
    run_tmux resize-window -x 36
    wait_for_screen_text 'e-with-a-nam..'
    assert_equal "$(grep -c 'done' <<<"$output")" 1
    create_signal_files more a b c d e-with-a-name-that-is-very-long
    wait_for_screen_text 'module load'
    refute_output_contains building
}

@test "a download shows a progress bar" {
    start_server http
    head -c 2M /dev/zero >"$TEST_ROOT/www/data.bin"
    write_recipe a 1 "sources = { 'data.bin' }" "source_urls = { '$URL/half-blocked' }" \
        "checksums = { '$(get_sha256 "$TEST_ROOT/www/data.bin")' }"
    open_terminal 100 30
    type_line 'eb-lite a-1.eb'
    wait_for_screen_text 'data.bin  0:??  [==========          ] 50% of 2.0 MiB'
    run_tmux send-keys C-c
    wait_for_screen_text 'Build succeeded for 0'
}

@test "earlier builds provide a time estimate, in any prefix and for other versions" {
    write_blocking_recipe a
    write_recipe b 1 "dependencies = { { 'a', '1' } }"
    create_signal_files more a
    eb-lite b-1.eb -r --prefix "$TEST_ROOT/other" --umask 002
    assert_equal "$(stat -c %a ~/.cache/eb-lite)" 700
    assert_equal "$(sed 's/=[0-9.]*$//' ~/.cache/eb-lite/build-times | xargs)" "a/1 b/1"
    printf '%s\n' a/1=600 nonsense b/0.9=3600 c/1=-inf >~/.cache/eb-lite/build-times
    rm "$TEST_ROOT/signals/a"
    open_terminal 100 30
    type_line 'eb-lite b-1.eb -r'
    wait_for_screen_text 'a/1  0:?? of ~10:00  building*about 1:09:?? left'
    create_signal_files a
    wait_for_screen_text 'module load'
    assert_equal "$(grep -c '^a/1=' ~/.cache/eb-lite/build-times)" 1
}

@test "NO_COLOR disables colors, and a build's escape sequences never reach the terminal" {
    write_script_recipe a 1 \
        "printf '\\033]0;title\\a\\033[2Jerror: text\\302\\233 2J\\n'; $(print_wait_snippet "$TEST_ROOT/signals/more") >/dev/null; false"
    open_terminal 100 40
    type_line 'eb-lite a-1.eb'
    wait_for_screen_text 'installing*error: text'
    create_signal_files more
    wait_for_screen_text '[FAILED]'
    assert_output_contains 'eb-lite a-1.eb'
    [[ $(run_tmux display-message -p '#{pane_title}') != title ]]
    capture_screen -e | grep -q $'\033\\[[0-9;]*31m'
    type_line 'clear; NO_COLOR=1 eb-lite a-1.eb; echo status $?'
    wait_for_screen_text 'status 18'
    run -1 grep $'\033' <(capture_screen -e)
}

@test "a pipe and a dumb terminal get plain lines with timestamps" {
    write_script_recipe a 1 'touch %(installdir)s/file'
    run -0 eb-lite a-1.eb
    refute_output_contains $'\033'
    local stamp='\[[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9:]{8}\]'
    assert_equal "$(sed '/Build succeeded/,$d' <<<"$output" | grep -Ev "^$stamp == ")" ""
    assert_output_contains "== a/1: installing..." "== COMPLETED: Installation ended successfully: a/1"
    open_terminal 100 30
    type_line 'TERM=dumb eb-lite a-1.eb --rebuild'
    wait_for_screen_text '] == a/1: installing...*module load'
}

@test "type-ahead input is left for the shell" {
    write_blocking_recipe a
    open_terminal 100 30
    type_line $'sleep 0.3; eb-lite a-1.eb\necho ahead$?'
    wait_for_screen_text 'first of a'
    create_signal_files more a
    wait_for_screen_text ahead0
}

@test "--shell runs in a separate pseudo-terminal, with the failed command in its history" {
    write_recipe a 1 \
        "steps = { build = function(b) b:setenv('ANSWER', '42') b:run('test -e fixed && echo works\$ANSWER') end }"
    run -16 eb-lite a-1.eb
    open_terminal 90 30
    type_line 'stty -g >before; eb-lite a-1.eb --shell; echo status $?; stty -g >after; echo over$?'
    wait_for_screen_text 'the sandbox of the build step*(a) build$'
    type_line 'touch fixed; stty size; sleep 600'
    wait_for_screen_text '30 90'
    run_tmux send-keys C-c
    wait_for_screen_text $'^C\n(a) build$'
    run_tmux send-keys Up Up Enter
    wait_for_screen_text works42
    run_tmux resize-window -x 70 -y 25
    type_line 'until [[ $(stty size) == "25 70" ]]; do sleep 0.02; done; exit 3'
    wait_for_screen_text 'status 3*over0'
    cmp before after
}
