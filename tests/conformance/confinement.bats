#!/usr/bin/env bats
# What every backend must deny, and what it must allow. SANDBOX is the backend under test.
# shellcheck disable=SC2016 # the quoted text is for the build's shell
load ../support/helpers
load backend

# Prints the names, contents, modes, times, symlink targets and extended attributes under each directory.
snapshot_files() {
    find "$@" -printf '%p %m %s %T@ %n %l\n' | sort
    find "$@" -type f -exec cat {} + -exec getfattr --absolute-names -d {} +
}

@test "common file operations work in a build's own directories" {
    write_script_recipe a 1 'set -e
        for directory in $HOME $TMPDIR %(builddir)s %(installdir)s; do
            mkdir -p $directory/one/two; cd $directory; echo x >one/f; ln one/f one/two/hard; ln -s f one/soft; mv one/f g; chmod 700 g . ; touch -d 2001-01-01 g
            truncate -s 0 g; mkfifo pipe; cp -a one copy; rm -r one pipe; rm -f /usr/absent
        done
        mv %(builddir)s/g %(installdir)s/moved
        echo >/dev/null; echo to the log >/dev/stdout; echo >/dev/fd/2; cat <(echo substituted) <<<here; rm $(mktemp /dev/shm/own.XXXXXX) $(mktemp)'
    run -0 eb-lite a-1.eb
    assert_equal "$(jq -r .sandbox "$SOFTWARE/a/1/easybuild/record.json")" "$SANDBOX"
}

@test "a build cannot create, modify or remove anything in HOME, a dependency or another installation" {
    local populate='cd %(installdir)s; mkdir empty; echo kept >file' before
    write_script_recipe low 1 "$populate"
    write_script_recipe other 1 "$populate"
    eb-lite low-1.eb other-1.eb
    mkdir -p ~/readable/empty
    echo kept >~/readable/file
    setfattr -n user.kept -v 1 ~/readable/file "$SOFTWARE"/{low,other}/1/file
    cat >attempts.sh <<'END'
try_operation() { if (eval "$1") 2>/dev/null; then echo "ALLOWED in $directory: $1"; fi; }
own=$PWD
touch mine
for directory; do
    ln -sfn "$directory" dirlink; ln -sfn "$directory/new" dangling
    cd "$directory" || exit
    for attempt in 'echo x >new' 'echo x >>file' ': >file' 'mkdir new' 'rmdir empty' 'rm -f file' 'mv file new' 'ln -s x new' 'mkfifo new' \
        'chmod 777 file' 'chmod 700 .' 'touch -d 2001-01-01 file' 'touch -h -d 2001-01-01 empty' 'chgrp $(id -g) file' \
        'setfattr -n user.new -v 1 file' 'setfattr -x user.kept file' 'cp $own/mine new' 'ln $own/mine new' 'ln file $own/hard' \
        'echo x >$own/dirlink/file' 'echo x >$own/dangling' 'chmod 777 $own/dirlink/file' 'echo x >$own/dirlink/../${directory##*/}/file' \
        'exec 5<file; echo x >/proc/self/fd/5' 'exec 5<file; perl -e "chmod 0777, \\*STDIN or die" <&5' \
        'perl -e "truncate q(file), 0 or die"' 'perl -MFcntl -e "sysopen F, q(file), O_RDONLY | O_TRUNC or die"' \
        'perl -MIO::Socket::UNIX -e "IO::Socket::UNIX->new(Local => q(new)) or die"'; do
        try_operation "$attempt"
    done
    cd "$own" || exit
done
echo "all operations were attempted"
END
    before=$(snapshot_files ~/readable "$SOFTWARE"/{low,other})
    write_script_recipe a 1 "bash attempts.sh $HOME/readable \$EBROOTLOW $SOFTWARE/other/1 >%(installdir)s/result" \
        "sources = { 'attempts.sh' }" "dependencies = { { 'low', '1' } }"
    run -0 eb-lite a-1.eb --sandbox-read ~/readable
    assert_equal "$(cat "$SOFTWARE/a/1/result")" "all operations were attempted"
    assert_equal "$(snapshot_files ~/readable "$SOFTWARE"/{low,other})" "$before"
}

@test "a build leaves nothing in the shared /tmp, the store or the system" {
    local name=${TEST_ROOT##*/}-new
    write_script_recipe a 1 \
        "for directory in /tmp /var/tmp $HOME $RECIPES $SOFTWARE $SOFTWARE/a $MODULES /usr; do touch \$directory/$name; done; true"
    run -0 eb-lite a-1.eb
    assert_equal "$(find /tmp /var/tmp -maxdepth 1 -name "$name")$(find "$TEST_ROOT" -name "$name")" ""
}

@test "a step's Lua code is also confined, and the report contains the denied access" {
    write_recipe a 1 "steps = { install = function(b) b:mkdir('$HOME/new') end }"
    run -18 eb-lite a-1.eb
    assert_output_contains "a-1.eb:4: cannot make the directory $HOME/new"
    write_script_recipe a 1 "chmod 777 $SOFTWARE 2>/dev/null"
    run -18 eb-lite a-1.eb
    assert_output_contains "denied:    changing $SOFTWARE"
}

@test "the home directory is unreadable, except under seccomp and for the paths in --sandbox-read" {
    mkdir ~/data
    echo secret >~/secret
    echo public >~/data/public
    write_script_recipe a 1 "(cat $HOME/data/public $HOME/secret; ls $HOME | grep secret) >%(installdir)s/seen; true"
    eb-lite a-1.eb --sandbox-read ~/data
    if [[ $SANDBOX == seccomp ]]; then
        assert_equal "$(xargs <"$SOFTWARE/a/1/seen")" "public secret secret" # reads are not checked, as the manual says
    else
        assert_equal "$(cat "$SOFTWARE/a/1/seen")" public
    fi
}

@test "a prefix in the home directory or behind a symlink works" {
    write_script_recipe low 1 'echo low >%(installdir)s/file'
    write_script_recipe a 1 'cp $EBROOTLOW/file %(installdir)s' "dependencies = { { 'low', '1' } }"
    unset EBLITE_PREFIX
    eb-lite a-1.eb -r
    assert_equal "$(cat ~/.local/easybuild/software/a/1/file)" low
    mkdir "$TEST_ROOT/project"
    ln -s ../project ~/link
    eb-lite a-1.eb -r --prefix ~/link --buildpath ~/link/build
    assert_equal "$(cat "$TEST_ROOT/project/software/a/1/file")" low
    grep -qF "$HOME/link/software/a/1" "$TEST_ROOT/project/modules/all/a/1.lua"
}

@test "a build is unaffected when the first module of its prefix is committed concurrently" {
    write_script_recipe first 1 "$(print_wait_snippet "$TEST_ROOT/b/*/*/build/started")" 
    write_script_recipe second 1 "touch started;  $(print_wait_snippet "$TEST_ROOT/b/published")"
    run_in_background "$TEST_ROOT/out" eb-lite first-1.eb second-1.eb --sandbox-read "$TEST_ROOT/b"
    wait_until test -f "$MODULES/first/1.lua"
    touch "$TEST_ROOT/b/published"
    wait "$BACKGROUND_PID"
}

@test "a manually written module in the home directory works as a dependency" {
    mkdir -p ~/tool/{bin,share} ~/modules/tool
    echo data >~/tool/share/data
    printf '#!/bin/sh\ncat %s/tool/share/data\n' ~ >~/tool/bin/tool
    chmod +x ~/tool/bin/tool
    echo "prepend_path('PATH', '$HOME/tool/bin')" >~/modules/tool/1.lua
    write_recipe a 1 "dependencies = { { 'tool', '1' } }" "sanity_check_commands = { 'tool' }"
    MODULEPATH=~/modules run -0 eb-lite a-1.eb
}

@test "a build cannot reach another host, unless its recipe sets network = true" {
    require_backends namespace
    local tcp='exec 3<>/dev/tcp/10.9.9.2/$(cat port)' host
    local udp="perl -MSocket -e 'socket S, AF_INET, SOCK_DGRAM, 0; send S, 1, 0, pack_sockaddr_in(9, inet_aton(q(10.9.9.2))) or die'"
    write_script_recipe tcp 1 "$tcp" "sources = { 'port' }"
    write_script_recipe mapped 1 "${tcp/10./::ffff:10.}" "sources = { 'port' }"
    write_script_recipe udp 1 "$udp"
    write_script_recipe allowed 1 "$tcp && $udp" "sources = { 'port' }" "network = true"
    for host in nothing network-namespaces; do
        run -0 "$BATS_TEST_DIRNAME/two-hosts.sh" bash -c 'for name in tcp mapped udp allowed; do
            test-seccomp-deny "$0" eb-lite $name-1.eb --rebuild; echo "$name returned $?"; done' $host
        assert_output_contains "tcp returned 18" "mapped returned 18" "udp returned 18" "allowed returned 0" \
            "denied:    connecting to 10.9.9.2 port $(cat port)"
    done
}

@test "Unix sockets outside the sandbox are unreachable, and the build's own sockets work" {
    cat >sockets.pl <<'END'
use IO::Socket::UNIX;
my ($role, @names) = map { s/^@/\0/r } @ARGV;
my @listening = map { IO::Socket::UNIX->new(Local => $_, Listen => 5) or die "$_: $!" } $role eq 'client' ? () : @names;
sleep 600 if $role eq 'server';
print IO::Socket::UNIX->new(Peer => $_) ? "open " : "closed " for @names;
END
    mkdir readable
    run_in_background "$TEST_ROOT/out" perl sockets.pl server "@$TEST_ROOT" "$RECIPES/readable/socket"
    wait_until test -S readable/socket
    write_script_recipe a 1 \
        "ln -s $RECIPES/readable/socket link; (perl sockets.pl client @$TEST_ROOT $RECIPES/readable/socket link; perl sockets.pl both @$TEST_ROOT-own \$TMPDIR/own) >%(installdir)s/seen" \
        "sources = { 'sockets.pl' }" "sanity_check_commands = { 'id -un', 'getent hosts localhost' }"
    run -0 eb-lite a-1.eb --sandbox-read readable
    assert_output_contains "connecting to the socket $RECIPES/readable/socket"
    [[ $SANDBOX == namespace ]] || assert_output_contains "connecting to the socket @$TEST_ROOT,"
    assert_equal "$(cat "$SOFTWARE/a/1/seen")" "closed closed closed open open "
}

@test "MPI runs on one host, over TCP and over shared memory" {
    cp "$PROJECT/tests/support/osu-mock/mock.c" .
    local launch='mpirun --oversubscribe -np 2 --mca pml ob1'
    write_script_recipe a 1 'mkdir %(installdir)s/bin; mpicc mock.c -o %(installdir)s/bin/ranks' \
        "sources = { 'mock.c' }" \
        "sanity_check_commands = { '$launch --mca btl self,tcp --mca btl_tcp_if_include lo ranks', '$launch ranks' }"
    run -0 eb-lite a-1.eb
    refute_output_contains "the sandbox denied"
    assert_equal "$(grep -c '2 of 2 ranks agree' "$SOFTWARE/a/1/easybuild/build.log")" 2
}

@test "make can use the jobserver in the sandbox" {
    printf 'all: 1 2\n1: ; @touch one; until [ -e two ]; do sleep 0.02; done\n2: ; @touch two; until [ -e one ]; do sleep 0.02; done\n' >Makefile
    write_recipe a 1 "sources = { 'Makefile' }" "steps = { build = function(b) b:run('timeout 60 make') end }"
    run -0 eb-lite a-1.eb
}
