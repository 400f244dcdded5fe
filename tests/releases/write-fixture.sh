#!/bin/bash
# Writes an archive of what a release stores: installations, a lockfile, cache entries and a queued
# job. tests/cli/releases.bats opens it with the current version. Paths in it start with @ROOT@.
# Usage: write-fixture.sh CHECKOUT ARCHIVE, where CHECKOUT is a checkout of the release.
set -euo pipefail
checkout=$(realpath "$1") archive=$(realpath -m "$2")
root=$(mktemp -d /tmp/fixture.XXXXXX)
trap 'rm -rf "$root"' EXIT
make -s -C "$checkout" install PREFIX="$root/tool"
mkdir "$root"/{recipes,home,mocks,cache,output}
cd "$root/recipes"

write_recipe() { # NAME VERSION LUA...
    printf '%s\n' "easyblock = 'Bundle'" "name = '$1'; version = '$2'" "toolchain = SYSTEM" "${@:3}" >"$1-$2.eb"
}
echo one >data
printf '%s\n' '--- data' '+++ data' '@@ -1 +1 @@' '-one' '+two' >fix.patch
write_recipe tool 1 "postinstallcmds = { 'echo tool >%(installdir)s/file' }"
write_recipe low 1.2 "sources = { 'data' }" "patches = { { 'fix.patch', 0 } }" \
    "steps = { install = function(b) b:run('cp data %(installdir)s') end }"
write_recipe low 1 "easyblock = 'ModuleRC'" "dependencies = { { 'low', '1.2' } }"
write_recipe app 1 "dependencies = { { 'low', '1' } }" "builddependencies = { { 'tool', '1' } }" \
    "postinstallcmds = { 'cp \$EBROOTLOW/data %(installdir)s' }"
write_recipe queued 1 "dependencies = { { 'app', '1' } }" "postinstallcmds = { 'cp \$EBROOTAPP/data %(installdir)s' }"

# Mocks of Slurm's commands: the job stays queued.
printf '#!/bin/sh\ncat >/dev/null; echo 1\n' >"$root/mocks/sbatch"
printf '#!/bin/sh\n' | tee "$root/mocks/squeue" >"$root/mocks/sinfo"
chmod +x "$root"/mocks/*
openssl genpkey -algorithm ed25519 -out "$root/home/private.pem"
openssl pkey -in "$root/home/private.pem" -pubout -out public.pem

run_release() {
    env -i PATH="$root/mocks:/usr/bin:/bin" HOME="$root/home" \
        "$root/tool/bin/eb-lite" --prefix "$root/prefix" --buildpath "$root/b" "$@"
}
run_release app-1.eb -r --lock app.lock --cache-push "$root/cache" --cache-key "$root/home/private.pem"
run_release queued-1.eb -r --job --job-output-dir "$root/output"

cd "$root"
grep -rlZ "$root" prefix recipes | xargs -0 sed -i "s|$root|@ROOT@|g"
tar -czf "$archive" --owner=0 --group=0 --numeric-owner --sort=name prefix recipes cache output
