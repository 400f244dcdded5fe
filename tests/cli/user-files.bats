#!/usr/bin/env bats
# eb-lite never deletes a file that it did not install.
load ../support/helpers

setup_case() {
    INSTALLATION=$SOFTWARE/a/1 SAVED=$SOFTWARE/a/.1~saved-1
}

write_package() { # SHELL [LUA...]
    write_script_recipe a 1 "cd %(installdir)s; mkdir -p etc; $1" "${@:2}"
}

@test "a rebuild preserves added files and their modes, under each sandbox backend" {
    require_backends namespace landlock seccomp
    write_package 'mkdir gone; echo old | tee etc/settings gone/file'
    eb-lite a-1.eb
    (cd "$INSTALLATION" && mkdir -m 700 private && echo mine |
        tee private/key etc/license gone/notes easybuild/notes $'odd\377' &&
        chmod 600 etc/license && ln -s nowhere link)
    write_package 'echo new >etc/settings'
    local sandbox
    for sandbox in namespace landlock seccomp none; do
        run -0 eb-lite a-1.eb --rebuild --sandbox=$sandbox
        assert_output_contains "kept the files that eb-lite did not install: easybuild/notes, etc/license"
        assert_equal "$(cd "$INSTALLATION" && cat etc/settings private/key etc/license gone/* easybuild/notes odd* | xargs)" \
            "new mine mine mine mine mine"
        assert_equal "$(cd "$INSTALLATION" && stat -c %a private etc/license | xargs) $(readlink "$INSTALLATION/link")" \
            "700 600 nowhere"
    done
    assert_equal "$(ls -A "$SOFTWARE/a")" 1
    eb-lite --uninstall a/1 --yes
    assert_equal "$(find "$INSTALLATION" ! -type d | wc -l)" 6
}

@test "a conflicting or edited file is moved to a backup directory and reported" {
    write_package 'echo old | tee etc/settings etc/emptied'
    eb-lite a-1.eb
    (cd "$INSTALLATION" && mkdir data && echo mine | tee etc/settings same-name directory data/file &&
        echo new >identical && : >etc/emptied)
    write_package 'mkdir directory; echo new | tee etc/settings etc/emptied same-name directory/file data identical'
    run -0 eb-lite a-1.eb --rebuild
    assert_output_contains "to $SAVED: data, directory, etc/settings, same-name"
    assert_equal "$(cd "$SAVED" && grep -r . | sort | xargs)" \
        "data/file:mine directory:mine etc/settings:mine same-name:mine"
    run -0 eb-lite --verify
    echo again >"$INSTALLATION/same-name"
    eb-lite a-1.eb --rebuild
    assert_equal "$(cat "$SOFTWARE"/a/.1~saved-{1,2}/same-name | xargs)" "mine again"
}

@test "a symlink in the new installation cannot redirect a preserved file outside it" {
    mkdir "$TEST_ROOT/outside"
    write_package 'mkdir data; touch data/file'
    eb-lite a-1.eb
    echo mine >"$INSTALLATION/data/notes"
    write_package "ln -s $TEST_ROOT/outside data"
    eb-lite a-1.eb --rebuild --sandbox-read "$TEST_ROOT/outside"
    assert_equal "$(<"$SAVED/data/notes")" mine
    assert_path_absent "$TEST_ROOT/outside/notes"
}

@test "a third-party installation and its modulefile are moved to a backup in full" {
    mkdir -p "$INSTALLATION/lib" "$MODULES/a"
    echo external >"$INSTALLATION/lib/libold.so"
    echo 'setenv("EXTERNAL", "1")' >"$MODULES/a/1.lua"
    write_package 'touch etc/new'
    run -0 eb-lite a-1.eb --rebuild
    assert_output_contains "moved the old installation to $SAVED" "did not write as $SAVED.lua"
    assert_path_absent "$INSTALLATION/lib"
    assert_equal "$(cat "$SAVED/lib/libold.so" "$SAVED.lua")" $'external\nsetenv("EXTERNAL", "1")'
}

@test "--skip and keeppreviousinstall do not record added files as installed" {
    local flag
    for flag in --skip --rebuild; do
        rm -rf "$PREFIX"
        write_package 'echo 1 >etc/settings' "keeppreviousinstall = true"
        eb-lite a-1.eb
        (cd "$INSTALLATION" && mkdir -m 700 private && echo mine | tee private/key etc/license)
        eb-lite a-1.eb $flag
        assert_equal "$(stat -c %a "$INSTALLATION/private")" 700
        eb-lite --uninstall a/1 --yes
        assert_equal "$(cd "$SOFTWARE/a" && find . -type f | sort | xargs)" "./1/etc/license ./1/private/key"
    done
}

@test "a removal leaves an edited file, but not a rewritten bytecode cache" {
    write_package 'mkdir __pycache__; echo 1 | tee etc/settings etc/other __pycache__/a.pyc'
    eb-lite a-1.eb
    echo 2 | tee "$INSTALLATION"/{etc/settings,__pycache__/a.pyc}
    run -0 eb-lite --uninstall a/1 --yes
    assert_output_contains "or that were edited"
    assert_equal "$(find "$INSTALLATION" -type f)" "$INSTALLATION/etc/settings"
}

@test "a read-only installation keeps added files too" {
    write_package 'echo 1 >etc/settings'
    eb-lite a-1.eb --read-only-installdir
    chmod u+w "$INSTALLATION/etc" && echo mine >"$INSTALLATION/etc/license" && chmod u-w "$INSTALLATION/etc"
    eb-lite a-1.eb --read-only-installdir --rebuild
    assert_equal "$(<"$INSTALLATION/etc/license") $(ls -A "$SOFTWARE/a") $(find "$INSTALLATION" -perm /222)" "mine 1 "
}

@test "--set-gid-bit and --sticky-bit apply only to the directories that the run creates" {
    write_package 'touch file'
    eb-lite a-1.eb
    write_recipe b 1
    eb-lite a-1.eb b-1.eb --rebuild --set-gid-bit --sticky-bit
    assert_equal "$(stat -c %a "$SOFTWARE" "$SOFTWARE/a" "$MODULES/a" "$INSTALLATION" "$SOFTWARE/b" "$MODULES/b" | xargs)" \
        "755 755 755 3755 3755 3755"
}
