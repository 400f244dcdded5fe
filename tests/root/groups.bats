#!/usr/bin/env bats
# A user with a supplementary group, which only root can set up.
load ../support/helpers

@test "a build can chgrp its files to the user's supplementary group, under every backend" {
    ((EUID == 0)) || skip_or_fail "only root can give a user another group"
    require_backends namespace landlock seccomp
    share_project
    install -d -o 64001 "$HOME" "$PREFIX"
    write_script_recipe a 1 \
        'cd %(installdir)s; touch file; chgrp 64000 file && install -g 64000 file copy && ! chgrp 64002 file'
    local backend
    for backend in namespace landlock seccomp; do
        setpriv --reuid=64001 --regid=64001 --groups=64000 eb-lite a-1.eb --rebuild --sandbox=$backend
        assert_equal "$(stat -c %g "$SOFTWARE"/a/1/{file,copy} | xargs)" "64000 64000"
    done
}
