#!/usr/bin/env bats
# The man page, bash and zsh completion in a real terminal, and the Lua definitions for editors.
load ../support/helpers
load ../support/terminal

assert_completion() { # TYPED EXPECTED
    run_tmux send-keys C-u
    run_tmux send-keys -l "eb-lite $1"
    run_tmux send-keys Tab
    wait_for_screen_text "eb-lite $2"
}

assert_all_completions() {
    export LANG=C.UTF-8
    assert_completion --sanity-check-o --sanity-check-only
    assert_completion --disable-rp --disable-rpath
    assert_completion --sandbox=la --sandbox=landlock
    assert_completion '--stop conf' '--stop configure'
    assert_completion '-r osu-micro-benchmarks-7.3-go' '-r OSU-Micro-Benchmarks-7.3-gompi-host.eb'
    assert_completion GTK+ GTK+-3.eb
    assert_completion ./loc ./local-1.eb
    assert_completion --prefix=some --prefix=somewhere/
    assert_completion '--uninstall inst' '--uninstall installed/1'
}

prepare_recipes() {
    write_recipe GTK+ 3
    write_recipe installed 1
    eb-lite installed-1.eb
    mkdir -p "$TEST_ROOT/here/somewhere"
    cd "$TEST_ROOT/here" || return
    touch local-1.eb local.txt something
    EBLITE_ROBOT_PATHS+=:
}

@test "bash completes flags, values, recipes and modules" {
    prepare_recipes
    eb-lite --completion=bash >"$HOME/.bashrc"
    echo "PS1='$ '" >>"$HOME/.bashrc"
    open_terminal 120 20 bash --rcfile "$HOME/.bashrc"
    assert_all_completions
}

@test "zsh completes flags, values, recipes and modules" {
    prepare_recipes
    mkdir "$HOME/functions"
    eb-lite --completion=zsh >"$HOME/functions/_eb-lite"
    echo "fpath=(~/functions \$fpath); autoload compinit; compinit -u; bindkey -e; PS1='$ '" >"$HOME/.zshrc"
    open_terminal 120 20 zsh --no-globalrcs
    assert_all_completions
}

@test "the man page passes mandoc's lint, and it and both completion scripts list every option" {
    local flag flags
    eb-lite --man-page >eb-lite.1
    mandoc -T lint -W error eb-lite.1
    mandoc -T ascii -O width=200 eb-lite.1 | sed 's/.\x08//g' >manual
    eb-lite --completion=bash >bash
    eb-lite --completion=zsh >zsh
    mapfile -t flags < <(eb-lite --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')
    ((${#flags[@]} > 100))
    for flag in "${flags[@]}"; do
        assert_equal "$(grep -lw -e "$flag" manual bash zsh | xargs)" "manual bash zsh"
    done
}

prepare_editor() {
    [[ -n ${LUA_LANGUAGE_SERVER:-} ]] || skip_or_fail "LUA_LANGUAGE_SERVER is not set"
    cp "$PROJECT/easyconfigs/"{.luarc.json,eb-lite.d.lua} .
}

@test "eb-lite.d.lua is up to date, and lua-language-server accepts the bundled recipes and reports typos" {
    eb-lite --lua-definitions | diff - "$PROJECT/easyconfigs/eb-lite.d.lua"
    prepare_editor
    cp "$PROJECT"/easyconfigs/*/*/*.eb .
    printf '%s\n' "sources = { SOURCE_TAR_GX }" "---@type RecipeSteps" \
        "steps = { build = function(b) b:rnu('make') end }" >wrong.eb
    run "$LUA_LANGUAGE_SERVER" --check=. --checklevel=Warning --logpath="$TEST_ROOT/log" --metapath="$TEST_ROOT/meta"
    assert_output_contains SOURCE_TAR_GX rnu "2 problems in 1 files"
}

@test "lua-language-server completes parameters with their help text, easyblocks and build API methods" {
    prepare_editor
    get_editor_completions() { # TEXT, with a | at the cursor
        python3 "$PROJECT/tests/support/complete.py" "$LUA_LANGUAGE_SERVER" "$TEST_ROOT" "$@"
    }
    run -0 get_editor_completions 'sanity_check_p|' "easyblock = |" \
        $'---@type RecipeSteps\nsteps = { after_install = function(b) b:sym| end }'
    assert_output_contains sanity_check_paths "that the installation must contain" '"CMakeNinja"' Build.symlink
}
