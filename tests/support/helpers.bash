# shellcheck shell=bash
# The default setup and teardown, and helpers that generate recipes. A test file extends setup by defining setup_case.
load "$(dirname "${BASH_SOURCE[0]}")/common"

setup() {
    setup_test_root "$(mktemp -d /tmp/ebt.XXXXXX)"
    export EBLITE_ROBOT_PATHS=$RECIPES EBLITE_PARALLEL=2
    log_sanitizer_reports "$BATS_TEST_TMPDIR"
    CLEANUP_PIDS=()
    ! declare -F setup_case >/dev/null || setup_case
}

teardown() {
    teardown_test_root
}

teardown_test_root() {
    local report_status=0
    kill "${CLEANUP_PIDS[@]}" 2>/dev/null || true
    chmod -R u+rwX "$TEST_ROOT"
    assert_no_sanitizer_report || report_status=$?
    rm -rf "$TEST_ROOT"
    return "$report_status"
}

# A sanitizer error aborts, so that its status differs from eb-lite's own, and is logged in DIRECTORY for teardown.
log_sanitizer_reports() { # DIRECTORY
    SANITIZER_LOG=$1/sanitizer
    export ASAN_OPTIONS=abort_on_error=1:handle_abort=1:log_path=$SANITIZER_LOG
    export UBSAN_OPTIONS=abort_on_error=1:log_path=$SANITIZER_LOG
}

# Detects a crash whose exit status the test does not see, as in a pipeline, a command substitution or `run !`.
assert_no_sanitizer_report() {
    local report
    for report in "$SANITIZER_LOG".*; do
        [[ ! -s $report ]] || fail "$(cat "$report")" || return
    done
}

# Writes NAME-VERSION.eb. The LUA arguments start on line 4, and may override the parameters above them.
write_recipe() { # NAME VERSION [LUA...]
    local name=$1 version=$2
    shift 2
    printf '%s\n' "easyblock = 'Bundle'" "name = '$name'; version = '$version'" "toolchain = SYSTEM" \
        "$@" >"$name-$version.eb"
}

# Writes a recipe whose install step runs the script SHELL.
write_script_recipe() { # NAME VERSION SHELL [LUA...]
    write_recipe "$1" "$2" "steps = { install = function(b) b:run([==[$3]==]) end }" "${@:4}"
}

# Writes a recipe to FILE, for file names that include a toolchain or a version suffix.
write_named_recipe() { # FILE NAME VERSION [LUA...]
    (cd "$TEST_ROOT" && write_recipe "${@:2}" && mv "$2-$3.eb" "$RECIPES/$1")
}

get_planned_modules() {
    local -
    set -o pipefail
    eb-lite "$@" -D -r --json | jq -r 'map(.module) | join(" ")'
}

# Writes empty recipes for the gompi toolchain, and for `app` built with it.
write_gompi_recipes() { # [LUA...]
    write_recipe GCCcore 13 "moduleclass = 'compiler'"
    write_named_recipe binutils-2-GCCcore-13.eb binutils 2 "toolchain = { name = 'GCCcore', version = '13' }"
    write_recipe GCC 13 "dependencies = { { 'GCCcore', '13' }, { 'binutils', '2', '', { 'GCCcore', '13' } } }" \
        "moduleclass = 'compiler'"
    write_named_recipe OpenMPI-4-GCC-13.eb OpenMPI 4 "toolchain = { name = 'GCC', version = '13' }" \
        "moduleclass = 'mpi'"
    write_recipe gompi 2023b "dependencies = { { 'GCC', '13' }, { 'OpenMPI', '4', '', { 'GCC', '13' } } }"
    write_named_recipe zlib-1-GCCcore-13.eb zlib 1 "toolchain = { name = 'GCCcore', version = '13' }"
    write_named_recipe app-1-gompi-2023b.eb app 1 "toolchain = { name = 'gompi', version = '2023b' }" \
        "dependencies = { { 'zlib', '1' } }" "$@"
}

# Writes a site modulefile, and adds the site's directory to MODULEPATH.
write_site_module() { # FILE LINE...
    mkdir -p "$(dirname "$TEST_ROOT/site/$1")"
    printf '%s\n' "${@:2}" >"$TEST_ROOT/site/$1"
    [[ $MODULEPATH == *"$TEST_ROOT/site"* ]] || MODULEPATH+=:$TEST_ROOT/site
}

# Creates ARCHIVE from PATH=TEXT pairs. A file that starts with #! is executable.
create_archive() { # ARCHIVE PATH=TEXT...
    local archive=$1 entry tree
    shift
    tree=$(mktemp -d "$TEST_ROOT/tree.XXXXXX")
    for entry; do
        mkdir -p "$(dirname "$tree/${entry%%=*}")"
        printf '%s\n' "${entry#*=}" >"$tree/${entry%%=*}"
        [[ ${entry#*=} != '#!'* ]] || chmod +x "$tree/${entry%%=*}"
    done
    tar -caf "$archive" -C "$tree" .
}

# Prints a shell snippet that builds libNAME.so in the current directory.
print_library_snippet() { # NAME
    echo "echo 'int answer(void) { return 42; }' | cc -shared -fPIC -x c - -Wl,-soname,lib$1.so -o lib$1.so"
}

# Prints a shell snippet that links bin/app with FLAGS in the installation directory.
print_program_snippet() { # FLAGS
    echo "mkdir -p %(installdir)s/bin; echo 'int main(void) {}' | cc -x c - -Wl,--no-as-needed $1 -o %(installdir)s/bin/app"
}

# Applies the jq FILTER to the evaluated recipe.
query_recipe() { # FILE FILTER
    eb-lite --evaluate "$1" | jq -rc "$2"
}

git_as_test_user() { # ARGUMENT...
    git -c user.name=test -c user.email=test@example.org -c protocol.file.allow=always "$@"
}

get_sha256() {
    sha256sum <"$1" | cut -d' ' -f1
}

wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "timed out waiting for: $*" || return
        sleep 0.02
    done
}

run_in_background() { # LOG COMMAND...
    "${@:2}" >"$1" 2>&1 3>&- &
    BACKGROUND_PID=$!
    CLEANUP_PIDS+=("$BACKGROUND_PID")
}

# Serves $TEST_ROOT/www, and sets URL and PORT. Requests are logged in $TEST_ROOT/http.log or https.log.
start_server() { # http|https
    local tls=()
    mkdir -p "$TEST_ROOT/www"
    if [[ $1 == https ]]; then
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost \
            -addext subjectAltName=IP:127.0.0.1 -keyout "$TEST_ROOT/key.pem" -out \
            "$TEST_ROOT/certificate.pem" 2>/dev/null
        tls=("$TEST_ROOT/certificate.pem" "$TEST_ROOT/key.pem")
        export CURL_CA_BUNDLE=$TEST_ROOT/certificate.pem
    fi
    rm -f "$TEST_ROOT/$1.log"
    run_in_background "$TEST_ROOT/$1.log" test-server "$TEST_ROOT/www" "${tls[@]}"
    wait_until test -s "$TEST_ROOT/$1.log"
    PORT=$(head -1 "$TEST_ROOT/$1.log")
    [[ $PORT =~ ^[0-9]+$ ]] || fail "test-server did not start: $PORT" || return
    export URL=$1://127.0.0.1:$PORT PORT
}

# Tests for a marker file in any build directory. Other builds see such files if they have --sandbox-read.
marker_exists() { # NAME
    compgen -G "$TEST_ROOT/b/*/*/build/$1" >/dev/null
}

# Prints a shell snippet that waits until a path matches PATTERN.
print_wait_snippet() { # PATTERN
    echo "for i in \$(seq 3000); do compgen -G '$1' >/dev/null && break; sleep 0.02; done; compgen -G '$1'"
}

# Writes the recipe a-1.eb, whose installed files and modulefile all contain LABEL.
write_labeled_recipe() { # LABEL [SHELL [LUA...]]
    write_script_recipe a 1 "echo $1 >%(installdir)s/label; touch %(installdir)s/only-$1; ${2:-}" \
        "modextravars = { LABEL = '$1' }" "${@:3}"
}

# Asserts that the files and the modulefile of a/1 all come from the build with LABEL, and that no others remain.
assert_install_complete() { # LABEL
    # shellcheck disable=SC2016 # for the shell that has the module loaded
    assert_equal "$(run_with_module a/1 'echo $LABEL $(cat $EBROOTA/label) $(ls $EBROOTA)')" \
        "$1 $1 easybuild label only-$1"
    assert_equal "$(ls -A "$MODULES/a") $(ls -A "$SOFTWARE/a")" "1.lua 1"
}

# Writes old/a-1.eb and new/a-1.eb. Each installs the files 1, 2 and d/3, and sets LABEL, with its own label.
write_old_and_new_recipes() {
    local label
    for label in old new; do
        mkdir "$label"
        (cd "$label" && write_script_recipe a 1 \
            "cd %(installdir)s; mkdir d; for f in 1 2 d/3; do echo $label >\$f; done" \
            "modextravars = { LABEL = '$label' }")
    done
}

# Prints a shell snippet that blocks, with a grandchild process that has left the process group.
print_hang_snippet() {
    echo "setsid bash -c 'touch hanging; exec -a $TEST_ROOT/grandchild sleep 600' & wait"
}

no_test_process_exists() {
    ! pgrep -f "^$TEST_ROOT/" >/dev/null
}

locks_are_closed() {
    no_test_process_exists && ! find /proc/[0-9]*/fd -lname "$SOFTWARE/.locks/*" 2>/dev/null | grep -q .
}

# Installs a/1 with the label `old`, starts a rebuild, and kills eb-lite and its installer during the build.
# eb-lite is stopped first, so that it cannot roll back.
install_and_kill_rebuild() {
    write_labeled_recipe old
    eb-lite a-1.eb
    write_labeled_recipe new "$(print_hang_snippet)"
    run_in_background "$TEST_ROOT/out" eb-lite a-1.eb --rebuild --sandbox=none
    wait_until marker_exists hanging
    kill -STOP "$BACKGROUND_PID"
    kill -KILL "$(pgrep -P "$BACKGROUND_PID")" "$BACKGROUND_PID"
    wait_until locks_are_closed
}

# Runs COMMAND, and kills it with SIGKILL after CHANGE_COUNT changes to the file system.
run_with_kill_at() { # CHANGE_COUNT COMMAND...
    KILL_AT=$1 LD_PRELOAD=$PROGRAMS/fault-injection.so ASAN_OPTIONS=verify_asan_link_order=0 "${@:2}"
}

host_supports_backend() { # BACKEND
    local status=0
    mkdir "$TEST_ROOT/probe"
    (cd "$TEST_ROOT/probe" && write_recipe probe 1 &&
        eb-lite probe-1.eb --sandbox="$1" --prefix . --buildpath . --stop extract &>/dev/null) || status=$?
    rm -rf "$TEST_ROOT/probe"
    ((status != 40))
}

require_backends() { # BACKEND...
    local backend
    for backend; do
        host_supports_backend "$backend" || skip_or_fail "this host does not support the $backend sandbox" || return
    done
}

# Runs COMMAND under strace, and writes the SYSCALLS to ./calls.
run_with_strace() { # SYSCALLS COMMAND...
    strace -o /dev/null true || skip_or_fail "strace does not work on this host" || return
    ASAN_OPTIONS=detect_leaks=0 strace -fqqy -e trace="$1" -o calls "${@:2}"
}

# Prints the path of the program NAME on a build's PATH.
find_host_program() { # NAME
    PATH=/usr/local/bin:/usr/bin command -v "$1"
}

# Makes TEST_ROOT accessible to other users, and copies the programs into it.
share_project() {
    chmod 755 "$TEST_ROOT"
    mkdir -m 1777 "$TEST_ROOT/b" "$TEST_ROOT/reports"
    log_sanitizer_reports "$TEST_ROOT/reports"
    # Other users may not have access to the project's directory.
    mkdir "$TEST_ROOT/project"
    (cd "$PROJECT" && tar -c --exclude=objects --exclude=debian-sources engine toolchains tests/support \
        "${BUILD:-build}") | tar -x -C "$TEST_ROOT/project"
    chmod -R a+rX "$TEST_ROOT/project"
    export PATH=$TEST_ROOT/project/${BUILD:-build}:$PATH LSAN_OPTIONS=${LSAN_OPTIONS/$PROJECT/$TEST_ROOT/project}
}
