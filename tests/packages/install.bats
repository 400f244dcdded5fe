#!/usr/bin/env bats
# The demo build, outside the checkout, with each installation method. The commands come from the docs.
# shellcheck disable=SC2016 # the quoted text is for other shells
load ../support/helpers
load ../support/doc_examples

setup_case() {
    unset EBLITE_ROBOT_PATHS BUILD
    PATH=${PATH#*:}
    mkdir "$TEST_ROOT/outside"
    cd "$TEST_ROOT/outside" || return
}

assert_demo_works() { # SHELL (a script that puts eb-lite on PATH)
    run -0 bash -ec "$1"'
        eb-lite demo-pingpong-1.0.eb -r --rebuild
        eb-lite --library site
        module spider demo-pingpong
        module load demo-pingpong/1.0
        bash $PINGPONG_EXAMPLES/two-ranks.sh'
    assert_output_contains "[SUCCESS] demo-pingpong/1.0" "Measures the latency between two MPI ranks" "latency (us)"
}

extract_archive() {
    tar -xf "$PROJECT"/build/eb-lite-*-linux-*.tar.gz
    TREE=$(echo "$PWD"/eb-lite-*/)
}

@test "eb-lite works from a git clone, and from make install and a staged tree after the clone is moved" {
    git init -q "$TEST_ROOT/origin"
    (cd "$PROJECT" && git --git-dir="$TEST_ROOT/origin/.git" add . &&
        git_as_test_user --git-dir="$TEST_ROOT/origin/.git" commit -qm all)
    git clone -q "file://$TEST_ROOT/origin" "$TEST_ROOT/clone"
    cd "$TEST_ROOT/clone"
    export MAKEFLAGS=-j2
    open_page README.md
    run_block 's/^make test/make -n test/'
    assert_output_contains "latency (us)"
    open_page docs/how-to/install-eb-lite.md
    read_block sh # unpacks the archive, which the next test covers
    read_block sh # installs system packages
    run_block
    dpkg-deb --info build/eb-lite_*.deb
    make install DESTDIR="$TEST_ROOT/stage" PREFIX=/opt/x
    cd "$TEST_ROOT/outside"
    assert_demo_works "module use $TEST_ROOT/clone/modules; module load eb-lite"

    mv "$TEST_ROOT/clone" "$TEST_ROOT/moved"
    assert_demo_works 'PATH=~/.local/bin:$PATH'
    assert_demo_works "module use $TEST_ROOT/stage/opt/x/lib/eb-lite/modules; module load eb-lite"
    mandoc -T ascii ~/.local/share/man/man1/eb-lite.1 | grep -q EB-LITE
    bash -c 'source ~/.local/share/bash-completion/completions/eb-lite; complete -p eb-lite'
    make -C "$TEST_ROOT/moved" uninstall PREFIX=~/.local
    assert_equal "$(find ~/.local ! -type d)" ""
}

@test "eb-lite works from the archive, also after a move, and with other libraries on LD_LIBRARY_PATH" {
    cp "$PROJECT"/build/eb-lite-*-linux-*.tar.gz .
    open_page docs/how-to/install-eb-lite.md
    read_block sh
    assert_demo_works "$BLOCK"
    mkdir "$TEST_ROOT/project" "$TEST_ROOT/lib"
    mv eb-lite-*/ "$TEST_ROOT/project/tools"
    echo junk | tee "$TEST_ROOT"/lib/{liblua.so.5.4,libcrypto.so.3,libarchive.so.13}
    assert_demo_works "export EBU_USER_PREFIX=$TEST_ROOT/project/EasyBuild; unset EBLITE_PREFIX
        module use $TEST_ROOT/project/tools/modules; module load eb-lite-user
        eb-lite() { LD_LIBRARY_PATH=$TEST_ROOT/lib command eb-lite \"\$@\"; }"
    [ -d "$TEST_ROOT/project/EasyBuild/software/demo-pingpong/1.0" ]
}

@test "the archive depends only on glibc 2.28, and contains no path of the build host" {
    local file needed
    extract_archive
    assert_equal "$(find "$TREE/bin" -type f -exec objdump -T {} + | grep -o 'GLIBC_[0-9A-Z_.]*' | cat - <(echo GLIBC_2.28) | sort -V | tail -1)" GLIBC_2.28
    while read -r file; do
        for needed in $(readelf -d "$file" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
            [[ -f $TREE/bin/libexec/lib/$needed || $needed =~ ^(ld-linux|lib(c|m|dl|rt|pthread|resolv|util)\.so) ]] ||
                fail "$file needs $needed"
        done
    done < <(find "$TREE/bin" -type f)
    run -1 grep -r dist/objects "$TREE/bin"
    [ -x "$TREE/bin/libexec/tools/bwrap" ]
    grep -q '^openssl ' "$TREE/share/licenses/README"
}
