#!/usr/bin/env bats
# Normal build behavior: under the backend in SANDBOX, a package that writes only its own files
# installs the same files as with --sandbox=none.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers
load backend

describe_installation() {
    (
        cd "$SOFTWARE/a/1" || exit
        find . -path ./easybuild -prune -o -printf '%p %y %m %g %l\n' | sort
        find . -path ./easybuild -prune -o -type f -print0 | sort -z | xargs -0r tail -vn+1
        find . -path ./easybuild -prune -o -print0 | sort -z | xargs -0 getfacl --skip-base
    )
}

# Installs a/1 with no sandbox, then under SANDBOX as a rebuild and as a first build.
assert_same_installation() {
    local expected
    eb-lite a-1.eb --sandbox=none
    expected=$(describe_installation)
    run -0 eb-lite a-1.eb --rebuild
    refute_output_contains "the sandbox denied"
    assert_equal "$(describe_installation)" "$expected"
    eb-lite --uninstall a/1 --yes
    run -0 eb-lite a-1.eb
    refute_output_contains "the sandbox denied"
    assert_equal "$(describe_installation)" "$expected"
    assert_equal "$(ls -A "$SOFTWARE/a")" 1
}

assert_result() { # TEXT
    assert_equal "$(cat "$SOFTWARE/a/1/result")" "$1"
}

# Writes a recipe that installs the output of one scenario of behavior.c.
write_scenario_recipe() { # ARGUMENTS
    cc -std=c23 -D_GNU_SOURCE -pthread "$BATS_TEST_DIRNAME/behavior.c" -o behavior
    write_script_recipe a 1 "chmod +x behavior; ./behavior $1 >%(installdir)s/result" "sources = { 'behavior' }"
}

@test "tmpfile, mkstemp, mkdtemp, O_TMPFILE, sockets and shared memory work without TMPDIR" {
    write_scenario_recipe "temporary-files ${TEST_ROOT##*/}-"
    assert_same_installation
    assert_result "done"
}

@test "common file operations work in /tmp, /var/tmp and /dev/shm" {
    cat >scratch.sh <<'END'
set -e
for directory in /tmp /var/tmp /dev/shm; do
    own=$directory/$1
    mkdir -p "$own-tree/a/b"; echo text >"$own-tree/a/b/file"; mv "$own-tree" "$own-moved"; ls -R "$own-moved" | wc -l
    echo first >"$own-file"; echo second >>"$own-file"; sed -i s/first/edited/ "$own-file"; chmod 600 "$own-file"; cat "$own-file"
    ln "$own-file" "$own-hard"; ln -s "$own-file" "$own-soft"; mkfifo "$own-fifo"; cat "$own-soft" >"$own-fifo" & cat "$own-fifo"
    echo replaced >here; mv here "$own-file"; mv "$own-hard" here; cat "$own-file" here
    cp /bin/echo "$own-program"; "$own-program" runs || [ "$directory" = /dev/shm ]
    (cd "$own-moved/a" && tar -c b | tar -x -C .. && cat ../b/file)
    rm -r "$own"-*
done
END
    write_script_recipe a 1 "bash scratch.sh ${TEST_ROOT##*/} >%(installdir)s/result" "sources = { 'scratch.sh' }"
    assert_same_installation
}

@test "a build's files in the shared temporary directories are removed, also after a failure" {
    local name=${TEST_ROOT##*/}-left last_command
    for last_command in true false; do
        write_script_recipe a 1 \
            "set -e; for d in /tmp /var/tmp /dev/shm; do mkdir -p \$d/$name-1/sub; touch \$d/$name-1/sub/f \$d/$name-2
            chmod 500 \$d/$name-1/sub; mv \$d/$name-2 \$d/$name-3; ln -s $RECIPES \$d/$name-4; done; touch created; $last_command"
        run eb-lite a-1.eb --rebuild --disable-cleanup-builddir
        marker_exists created
        assert_equal "$(find /tmp /var/tmp /dev/shm -maxdepth 1 -name "$name*")" ""
        [ -f a-1.eb ]
    done
}

@test "other programs' temporary files are inaccessible, whether created before or during the build" {
    local name=${TEST_ROOT##*/}-other directory
    cat >attempts.sh <<'END'
for file in {/tmp,/var/tmp,/dev/shm}/"$1"-{before,during,reused}; do
    grep -qs secret "$file" && echo read
    echo changed >>"$file"; chmod 777 "$file"; ln "$file" "$file-link"; mv "$file" "$file-moved"; touch own; mv own "$file"; rm -f "$file"
done 2>/dev/null
true
END
    for directory in /tmp /var/tmp /dev/shm; do echo secret >"$directory/$name-before"; done
    write_script_recipe a 1 \
        "touch {/tmp,/var/tmp,/dev/shm}/$name-reused; rm {/tmp,/var/tmp,/dev/shm}/$name-reused; touch started
        $(print_wait_snippet "$RECIPES/proceed"); bash attempts.sh $name >%(installdir)s/result" \
        "sources = { 'attempts.sh' }"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb --sandbox-read "$RECIPES"
    wait_until marker_exists started
    echo secret | tee {/tmp,/var/tmp,/dev/shm}/"$name"-{during,reused}
    touch proceed
    wait "$BACKGROUND_PID"
    run -0 bash -c 'stat -c "%a %s %h" "$@" | uniq -c; rm "$@"' - {/tmp,/var/tmp,/dev/shm}/"$name"-*
    assert_equal "$(xargs <<<"$output")" "9 644 7 1"
    [[ $SANDBOX == seccomp ]] || assert_result "" # seccomp does not check reads
}

@test "a denied access in a successful build is reported, unless it would have failed anyway" {
    write_script_recipe a 1 "touch $HOME/probe || true; touch /usr/probe || true; mkdir $HOME/__pycache__ || true"
    run -0 eb-lite a-1.eb
    assert_output_contains "NOTICE" "the sandbox denied writing $HOME/probe; the build succeeded"
    refute_output_contains /usr/probe
    refute_output_contains __pycache__
}

@test "a build can name its threads, and a non-dumpable program can write" {
    write_scenario_recipe process-settings
    assert_same_installation
    assert_result "thread name: renamed"
}

@test "an execute-only program either works, or the report identifies the sandbox as the cause" {
    write_script_recipe a 1 \
        'cp /bin/mkdir make-directory; chmod 111 make-directory; ./make-directory %(installdir)s/made'
    run eb-lite a-1.eb
    if [[ $SANDBOX == namespace ]]; then
        [ -d "$SOFTWARE/a/1/made" ]
    else
        assert_output_contains "denied:    a system call of process" "non-dumpable"
    fi
}

@test "a 32-bit program runs, and is confined" {
    [[ $(uname -m) == x86_64 ]] || skip_or_fail "the 32-bit program is for x86"
    # mkdir(argv[1], 0755); exit(-result)
    printf '%s\n' '.globl _start' '_start: movl $39, %eax' 'movl 8(%esp), %ebx' 'movl $0755, %ecx' 'int $0x80' \
        'negl %eax' 'movl %eax, %ebx' 'movl $1, %eax' 'int $0x80' | as --32 -o mkdir32.o
    ld -m elf_i386 mkdir32.o -o mkdir32
    ./mkdir32 probe || skip_or_fail "this kernel does not run 32-bit programs"
    write_script_recipe a 1 'chmod +x mkdir32; ./mkdir32 %(installdir)s/made' "sources = { 'mkdir32' }"
    assert_same_installation
    write_script_recipe a 1 "chmod +x mkdir32; ./mkdir32 $HOME/outside" "sources = { 'mkdir32' }"
    run -18 eb-lite a-1.eb --rebuild
    assert_output_contains "denied:    writing $HOME/outside"
    assert_path_absent "$HOME/outside"
}

@test "a step can remove its installation directory, and recreate it with mkdir, cp or mv" {
    local command
    for command in 'mkdir -m 750 %(installdir)s; cp tree/file %(installdir)s' 'cp -r tree %(installdir)s' \
        'mv tree %(installdir)s'; do
        write_recipe a 1 \
            "steps = { configure = function(b) b:run('rm -rf %(installdir)s; test ! -e %(installdir)s') end," \
            "install = function(b) b:run('set -e; mkdir tree; echo text >tree/file; rm -rf %(installdir)s; $command') end }"
        assert_same_installation
        assert_equal "$(cat "$SOFTWARE/a/1/file")" text
        eb-lite --uninstall a/1 --yes
    done
}

@test "a build cannot replace its installation directory with a symlink, nor modify another version" {
    write_script_recipe a 2 'echo kept >%(installdir)s/file'
    eb-lite a-2.eb
    write_script_recipe a 1 \
        "grep kept $SOFTWARE/a/2/file && ! rm $SOFTWARE/a/2/file && ! mv $SOFTWARE/a/2 %(installdir)s && ! mkdir $SOFTWARE/a/3"
    run -0 eb-lite a-1.eb
    assert_equal "$(ls -Am "$SOFTWARE/a") $(cat "$SOFTWARE/a/2/file")" "1, 2 kept"
    write_script_recipe a 1 "rmdir %(installdir)s; ln -s $RECIPES %(installdir)s"
    run ! eb-lite a-1.eb --rebuild --stop install
    assert_output_contains "replaced its install directory"
    [ -f "$SOFTWARE/a/1/easybuild/record.json" ]
}

@test "--gc does not delete a running build's files" {
    write_script_recipe a 1 "echo kept >%(installdir)s/result; touch started; $(print_wait_snippet "$RECIPES/proceed")"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb --sandbox-read "$RECIPES"
    wait_until marker_exists started
    eb-lite --gc --yes
    touch proceed
    wait "$BACKGROUND_PID"
    assert_result kept
}

@test "no system call fails with EINTR for a timer, a child or a signal from another process" {
    write_scenario_recipe signals
    assert_same_installation
    local expected
    expected=$(printf '%s: 0 interrupted\n' timer children sender; echo 'blocking calls: 2 interrupted')
    assert_result "$expected"
    test-seccomp-deny killable-waits eb-lite a-1.eb --rebuild
    assert_result "$expected"
}

@test "a debugger and job control work on a process that uses timers" {
    write_scenario_recipe debugging
    assert_same_installation
    assert_result "done"
}

@test "paths longer than PATH_MAX can be created and removed, as configure scripts do" {
    write_scenario_recipe long-paths
    assert_same_installation
    assert_result "done"
}

@test "default ACLs for another group survive cp -a, and a build can set them" {
    mkdir -p "$TEST_ROOT/b" "$PREFIX"
    setfacl -m d:g:4242:rwx "$TEST_ROOT/b"
    setfacl -m d:g:4343:r-x,d:u:4444:r-x "$PREFIX"
    write_script_recipe a 1 \
        'set -e; mkdir tree; echo text >tree/file; cp -a tree copy; cp -a copy %(installdir)s/from-build
        cd %(installdir)s; mkdir own; echo text >own/file; cp -a own own-copy; touch shared; setfacl -m g:4545:r shared'
    assert_same_installation
    run -0 getfacl -n "$SOFTWARE"/a/1/{from-build/file,own-copy/file,shared}
    assert_output_contains group:4242:rwx group:4343:r-x group:4545:r--
}

@test "a build sees the job's control groups" {
    write_script_recipe a 1 \
        'cp /proc/self/cgroup %(installdir)s/result; readlink /proc/self/ns/cgroup >%(installdir)s/namespace'
    assert_same_installation
    assert_result "$(cat /proc/self/cgroup)"
}

@test "Lmod works with its interpreter, the interpreter's libraries and its Lua modules in the home directory" {
    local lmod interpreter
    lmod=$(dirname "$(dirname "$(realpath "${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod}")")")
    interpreter=$(sed -n '1s/^#! *//p' "$lmod/libexec/lmod")
    mkdir -p ~/bin ~/lua/bin ~/libraries ~/rocks
    cp -rL "$lmod" ~/lmod
    cp "$interpreter" ~/lua/bin/lua
    ln -s ../lua/bin/lua ~/bin/lua
    cc -shared -x c /dev/null -o ~/libraries/libextra.so
    patchelf --add-needed libextra.so ~/lua/bin/lua
    patchelf --set-rpath ~/libraries ~/lua/bin/lua
    echo 'return true' >~/rocks/extra.lua
    sed -i -e "1s|.*|#!$HOME/bin/lua|" -e "s|^local sys_lua_path = \"|&$HOME/rocks/?.lua;|" \
        -e 's|^local posix  *= require("posix")|require("extra"); &|' ~/lmod/libexec/lmod
    grep -q 'require("extra")' ~/lmod/libexec/lmod
    write_script_recipe a 1 'touch %(installdir)s/file' "sanity_check_commands = { 'true' }"
    export LMOD_CMD=~/lmod/libexec/lmod
    run -0 eb-lite a-1.eb
    run -0 eb-lite --doctor

    [[ $SANDBOX != seccomp ]] || return 0 # seccomp does not restrict reads
    echo 'return true' >~/unlisted.lua
    sed -i "s|require(\"extra\")|dofile('$HOME/unlisted.lua')|" ~/lmod/libexec/lmod
    run -40 eb-lite --doctor
    assert_output_contains "Lmod does not run in the $SANDBOX sandbox" unlisted.lua --sandbox-read
    run -0 eb-lite --doctor --sandbox-read ~/unlisted.lua
}

@test "a file system that is mounted during a build is readable, and not writable" {
    require_backends namespace
    mkdir -p readable/mount
    write_script_recipe a 1 \
        "touch started; $(print_wait_snippet "$RECIPES/readable/mount/file"); cd $RECIPES/readable/mount
        cat file >%(installdir)s/result; echo changed >file; chmod 777 file; touch new; true"
    run -0 unshare -Urm --propagation shared bash -c 'eb-lite a-1.eb --sandbox-read readable &
        until compgen -G "$TEST_ROOT/b/*/*/build/started"; do kill -0 $! || exit; sleep 0.02; done
        mount -t tmpfs none readable/mount; echo kept >readable/mount/temporary; mv readable/mount/{temporary,file}
        wait $! && echo "afterwards: $(stat -c "%n %a" readable/mount/*) $(cat readable/mount/file)"'
    assert_output_contains "afterwards: readable/mount/file 644 kept" \
        "the sandbox denied writing $RECIPES/readable/mount/file"
    assert_result kept
}

@test "GPU and RDMA devices can be opened, and other devices cannot (mock devices)" {
    require_backends namespace
    local device mounts=() devices=(nvidia0 nvidiactl nvidia-uvm nvidia-caps/nvidia-cap1 kfd dri/renderD128 infiniband/uverbs0 cxi0)
    for device in "${devices[@]}" sda; do
        mounts+=(--dev-bind /dev/zero "/dev/$device")
    done
    write_script_recipe a 1 \
        "for device in ${devices[*]} sda; do test -c /dev/\$device && head -c1 0<>/dev/\$device | wc -c; done | xargs >%(installdir)s/result"
    run -0 bwrap --dev-bind / / --dev /dev "${mounts[@]}" eb-lite a-1.eb
    assert_result "1 1 1 1 1 1 1 1$([[ $SANDBOX == namespace ]] || echo ' 0')"
}
