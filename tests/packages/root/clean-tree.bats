#!/usr/bin/env bats
# The archive and the Debian package, used by an unprivileged user of a fresh Debian without network access.
# shellcheck disable=SC2016 # the quoted text is for the shell in the tree
load ../../support/helpers

setup_file() {
    ((EUID == 0)) || skip_or_fail "debootstrap requires root"
    export TREE=$BATS_FILE_TMPDIR/tree
    # shellcheck source=/dev/null
    /usr/sbin/debootstrap --variant=minbase --include=lmod,gcc,libc6-dev \
        "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$TREE" \
        "$("$PROJECT/tests/support/debian-mirror.sh")" >"$BATS_FILE_TMPDIR/log"
    install -d -o nobody "$TREE/project"
    cp "$PROJECT"/build/eb-lite{-*.tar.gz,_*.deb} "$TREE/project"
}

# Uses pivot_root, because a process in a chroot cannot create a user namespace.
run_in_tree() { # ROOT COMMAND...
    unshare --mount --pid --fork bash -ec \
        'mount --rbind "$0" "$0"; cd "$0"; mount --rbind /dev dev; mount -t proc proc proc
        pivot_root . mnt; umount -l /mnt; exec "$@"' "$@"
}

run_as_user() { # SHELL-TEXT
    run_in_tree "$TREE" unshare --net setpriv --reuid=65534 --regid=65534 \
        --clear-groups env -i HOME=/project PATH=/usr/bin bash -ec "
        . /usr/share/lmod/lmod/init/bash; cd /project; export LMOD_PAGER=none; $1"
}

LOAD_ARCHIVE='tar -xf eb-lite-*.tar.gz; module use eb-lite-*/modules; module load eb-lite'

install_packages() {
    cp -r /etc/resolv.conf /etc/hosts "$TREE/etc"
    run_in_tree "$TREE" env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends \
        "$@" </dev/null >/dev/null
}

@test "with only Lmod and a compiler, the archive builds in its own sandbox, with its own make and patch" {
    assert_path_absent "$TREE"/usr/bin/{bwrap,make,patch,patchelf,python3}
    create_archive "$TREE/project/app-1.0.tar.xz" 'app/app.c=#include <stats.h>
int main(void) { return 1; }' \
        $'app/Makefile=LDLIBS = -Wl,--no-as-needed -ldemo-stats\napp:\ninstall:\n\tinstall -D app $(PREFIX)/bin/app'
    printf '%s\n' '--- a/app.c' '+++ b/app.c' '@@ -2 +2 @@' '-int main(void) { return 1; }' \
        '+int main(void) { return 0; }' >"$TREE/project/fix.patch"
    run -0 run_as_user "$LOAD_ARCHIVE"'
        eb-lite --doctor
        eb-lite --new app-1.0.tar.xz
        echo "patches = { \"fix.patch\" } dependencies = { { \"demo-stats\", \"1.0\" } }" >>app-1.0.eb
        eb-lite app-1.0.eb -r
        module use ~/.local/easybuild/modules/all
        module spider app
        module load app/1.0
        app'
    assert_output_contains "0 problems" "sandbox: namespace" "[SUCCESS] app/1.0"
}

@test "the archive trusts the host's certificates, where Debian, RHEL or SLES keeps them, and no others" {
    local bundle
    start_server https
    create_archive "$TEST_ROOT/www/a-1.0.tar.gz" a/file=
    tar -xf "$TREE"/project/eb-lite-*.tar.gz -C "$TREE/opt"
    fetch_over_https() {
        run_in_tree "$TREE" env -i HOME=/root bash -c \
            "cd /root; /opt/eb-lite-*/bin/eb-lite --force --new $URL/files/a-1.0.tar.gz"
    }
    rm -rf "$TREE"/etc/{ssl,pki}
    run -41 fetch_over_https
    for bundle in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem; do
        install -D "$TEST_ROOT/certificate.pem" "$TREE$bundle"
        fetch_over_https
        rm "$TREE$bundle"
    done
}

@test "the archive runs on glibc 2.28 itself" {
    local root=$TEST_ROOT/old
    mkdir -p "$root"/{proc,tmp,opt,dev}
    cp -a "$PROJECT"/build/dist/objects/conda/*/sysroot/{lib64,usr} "$root"
    tar -xf "$PROJECT"/build/eb-lite-*.tar.gz -C "$root/opt" --strip-components=1
    create_archive "$root/tmp/a-1.0.tar.xz" a/configure=
    run_on_old_glibc() {
        bwrap --bind "$root" / --proc /proc --dev /dev --chdir /tmp --unshare-net --clearenv --setenv LD_BIND_NOW 1 "$@"
    }
    run -0 run_on_old_glibc /lib64/libc.so.6
    assert_output_contains "version 2.28"
    run_on_old_glibc /opt/bin/eb-lite --new a-1.0.tar.xz
    run_on_old_glibc /opt/bin/eb-lite a-1.0.eb --fetch
    run_on_old_glibc /opt/bin/eb-lite --library site
    run -0 run_on_old_glibc /opt/bin/eb-lite OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.0.eb -Dr
    assert_output_contains "(module: UCX/1.15.0)"
    run -2 run_on_old_glibc /opt/bin/libexec/eb-lite-worker
    run_on_old_glibc /opt/bin/libexec/eb-lite-supervisor checks=sockets -- /opt/bin/libexec/tools/bwrap --version
}

@test "the Debian package installs its dependencies, and both it and the archive build the demo" {
    local load_command
    install_packages "/project/$(basename "$PROJECT"/build/eb-lite_*.deb)" libopenmpi-dev openmpi-bin
    for load_command in "$LOAD_ARCHIVE" true; do
        run -0 run_as_user "$load_command"'
            export EBLITE_PREFIX=$(mktemp -d /project/prefix.XXX)
            command -v eb-lite
            eb-lite demo-pingpong-1.0.eb -r
            module use $EBLITE_PREFIX/modules/all
            module spider demo-pingpong'
        assert_output_contains "sandbox: namespace" "Installed 3 packages" "Measures the latency between two MPI ranks"
    done
    assert_output_contains /usr/bin/eb-lite
    [ -f "$TREE/usr/share/zsh/vendor-completions/_eb-lite" ]
    run_in_tree "$TREE" dpkg --purge eb-lite
    assert_path_absent "$TREE/usr/lib/eb-lite"
}
