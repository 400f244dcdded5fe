#!/bin/bash
# Prints how each action's time and file operations scale with the number of installations, recipes or files.
# Run it from the project's root. RUNS is the number of timed runs, of which the median is shown.
# SIZES selects the columns, and INPUTS selects the rows: the input NAME runs the function measure_NAME.
#
# The large prefixes are synthetic: a few packages are really installed, and then copied under other names,
# with hard links for their files. Their records and modulefiles list the new dependencies.
set -euo pipefail
export PATH=$PWD/${BUILD:-build}:$PATH LC_ALL=C
read -ra sizes <<<"${SIZES:-10 1000 10000}"
runs=${RUNS:-3}
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT
export HOME=$temp_directory EBLITE_BUILDPATH=$temp_directory/build
unset MODULEPATH
labels=()
declare -A cells

add_thousands_separators() {
    sed -E ':a; s/([0-9])([0-9]{3})([ ,])/\1,\2\3/; ta'
}

# A file operation is a system call that takes a path, queries a file's status, or lists a directory.
# BEFORE is a command that is run, untimed, before each run.
measure_action() { # LABEL ARGUMENT...
    local label=$1 run start times=() median operations
    shift
    for ((run = 0; run < runs; run++)); do
        ${BEFORE:-}
        start=${EPOCHREALTIME/./}
        eb-lite "$@" >/dev/null 2>"$temp_directory/errors" || { cat "$temp_directory/errors" >&2 && return 1; }
        times+=($((${EPOCHREALTIME/./} - start)))
    done
    ${BEFORE:-}
    strace -fc --seccomp-bpf -e trace=%file,%fstat,getdents64 -o "$temp_directory/calls" eb-lite "$@" &>/dev/null
    median=$(printf '%s\n' "${times[@]}" | sort -n |
        awk -v middle=$(((runs + 1) / 2)) 'NR == middle { printf $1 < 1e5 ? "%.1f" : "%.0f", $1 / 1000 }')
    operations=$(awk '$NF == "total" { print $4 }' "$temp_directory/calls")
    [[ -v cells[$label] ]] || labels+=("$label")
    cells[$label]+=$(add_thousands_separators <<<" $median ms | $operations |")
}

enter_workspace() { # NAME
    cd "$temp_directory"
    rm -rf "$1"
    mkdir -p "$1/recipes"
    cd "$1/recipes"
    export EBLITE_PREFIX=$temp_directory/$1/prefix EBLITE_ROBOT_PATHS=$PWD
}

write_recipe() { # NAME LUA
    echo "easyblock = 'Bundle' name = '$1' version = '1' toolchain = SYSTEM $2" >"$1-1.eb"
}

write_archive_recipe() { # NAME FILES
    mkdir -p ../tree/{0..19} ../sources
    seq "$2" | awk '{ path = "../tree/" $1 % 20 "/file-" $1; printf "%1000d", $1 >path; close(path) }'
    tar -czf "../sources/$1.tar.gz" -C .. tree
    rm -r ../tree
    write_recipe "$1" "easyblock = 'Tarball' sources = { '$1.tar.gz' }"
    export EBLITE_SOURCEPATH=${PWD%/*}/sources
}

# Copies the installations `small`, `medium` and `large` to p<FIRST>...p<LAST>, with their recipes. Each depends on
# the toolchain, on its predecessor in a chain of ten, and on the package at a tenth of its number. With
# `records`, each copy is only a modulefile and the record of `large`.
copy_installations() { # FIRST LAST PREFIX requested|dependencies|records
    python3 - "$EBLITE_PREFIX" "$@" <<'PYTHON'
import hashlib, json, os, sys

prefix, first, last, target, kind = sys.argv[1:]
digest = lambda text: hashlib.sha256(text.encode()).hexdigest()

def write_file(path, text):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, 'w') as file:
        file.write(text)

for i in range(int(first), int(last) + 1):
    name = f'p{i}'
    template = 'large' if i % 1000 == 500 or kind == 'records' else 'medium' if i % 50 == 7 else 'small'
    old, new = f'{prefix}/software/{template}/1', f'{target}/software/{name}/1'
    dependencies = ['toolchain'] + [f'p{j}' for j in sorted({i - 1 if i % 10 else 0, i // 10} - {0})]
    module = open(f'{prefix}/modules/all/{template}/1.lua').read().replace(template, name).replace(template.upper(), name.upper())
    write_file(f'{target}/modules/all/{name}/1.lua', module + ''.join(f'depends_on("{dependency}/1")\n' for dependency in dependencies))
    os.makedirs(f'{new}/easybuild')
    if kind == 'records':
        os.link(f'{old}/easybuild/record.json', f'{new}/easybuild/record.json')
        continue
    record = json.load(open(f'{old}/easybuild/record.json'))
    for directory in {os.path.dirname(file) for file in record['files']}:
        os.makedirs(f'{new}/{directory}', exist_ok=True)
    for file in record['files']:
        os.link(f'{old}/{file}', f'{new}/{file}')
    recipe = open(f'{template}-1.eb').read().replace(f"'{template}'", f"'{name}'")
    recipe += 'dependencies = { %s }\n' % ', '.join(f"{{ '{dependency}', '1' }}" for dependency in dependencies)
    write_file(f'./{name}-1.eb', recipe)
    record.update(module=f'{name}/1', name=name, requested=kind == 'requested', dependencies=[f'{dependency}/1' for dependency in dependencies],
                  recipe=os.path.abspath(f'{name}-1.eb'), recipe_hash=digest(digest(recipe)))
    write_file(f'{new}/easybuild/record.json', json.dumps(record, indent=1) + '\n')
PYTHON
}

install_templates() {
    write_recipe toolchain ""
    write_archive_recipe small 1
    write_archive_recipe medium 200
    write_archive_recipe large 2000
    eb-lite ./*.eb >/dev/null
}

restore_garbage() { cp -al ../garbage/. "$EBLITE_PREFIX"; }
install_new_package() { eb-lite new-1.eb >/dev/null; }
remove_new_package() { rm -rf "$EBLITE_PREFIX"/{software,modules/*}/new; }

# One package in 50 has 200 files, one in 1,000 has 2,000, and the others have one. --gc can remove the last tenth.
measure_installs() {
    local requested_count=$(($1 * 9 / 10))
    enter_workspace installs
    install_templates
    copy_installations 1 $requested_count "$EBLITE_PREFIX" requested
    copy_installations $((requested_count + 1)) "$1" ../garbage dependencies
    eb-lite --uninstall small medium large --yes >/dev/null
    write_recipe new "dependencies = { { 'p2', '1' } }"
    BEFORE=restore_garbage measure_action "Installs: \`--gc\`, removing a tenth" --gc --yes
    restore_garbage
    measure_action "Installs: \`--gc -D\`" --gc -D
    BEFORE=remove_new_package measure_action "Installs: one more" new-1.eb
    BEFORE=install_new_package measure_action "Installs: \`--uninstall\` one" --uninstall new/1 --yes
    measure_action "Installs: \`--list-installed-software\`" --list-installed-software
    measure_action "Installs: \`--why\`, for the toolchain under all" --why toolchain
    measure_action "Installs: \`--sbom\` for one" --sbom p7/1
    measure_action "Installs: \`--outdated\`" --outdated
    measure_action "Installs: \`--verify\` all" --verify
    measure_action "Installs: \`--verify\` one, of 200 files" --verify p7/1
    measure_action "Installs: \`--module-only\` for one" p2-1.eb --module-only --rebuild
    measure_action "Installs: \`--sanity-check-only\` for one" p2-1.eb --sanity-check-only
    measure_action "Installs: nothing to do for one" p7-1.eb -r
    measure_action "Installs: \`-Dr\` for one" p7-1.eb -Dr
    write_recipe all "dependencies = { $(seq -f "{ 'p%g', '1' }," "$1") }"
    measure_action "Installs: \`-Mr\` for what needs them all" all-1.eb -Mr
}

measure_large_records() {
    enter_workspace installs
    install_templates
    copy_installations 1 "$1" "$EBLITE_PREFIX" records
    measure_action "Installs of 2,000 files: \`--list-installed-software\`" --list-installed-software
}

# A plan's dependency chains are limited to 5,000 packages.
measure_recipes() {
    local i
    enter_workspace recipes
    write_recipe p0 ""
    for ((i = 1; i < $1; i++)); do
        write_recipe "p$i" "dependencies = { { 'p$((i > 3 ? i - 3 : 0))', '1' }, { 'p$((i / 2))', '1' } }"
    done
    write_recipe top "dependencies = { $(seq -f "{ 'p%g', '1' }," $(($1 - 3)) $(($1 - 1))) }"
    printf '%s\n' "easyblock = 'Bundle'" "name = 'upstream'" "version = '1'" "toolchain = SYSTEM" \
        "description = 'version %s' % version # Python" >upstream-1.eb
    measure_action "Recipes: \`-Dr\` for all" top-1.eb -Dr
    measure_action "Recipes: \`--dep-graph\` for all" top-1.eb -r --dep-graph ../graph.dot
    measure_action "Recipes: \`--evaluate\` all" --evaluate .
    measure_action "Recipes: \`--check\` all" --check .
    measure_action "Recipes: \`--library\` for all" --library ../site
    measure_action "Recipes: \`-S\`" -S '^p7-'
    measure_action "Recipes: \`--convert\` one" --convert upstream-1.eb
    measure_action "Recipes: \`-x\` for one" p0-1.eb -x
}

# Each package has three versions, and the newest version of every tenth package is unsatisfiable.
measure_ranges() {
    local i version dependencies count=$((($1 + 2) / 3))
    enter_workspace recipes
    for ((i = 1; i <= count; i++)); do
        for version in 1 2 3; do
            dependencies="{ 'p$((i - 1))', '>=1' }, { 'p$((i / 2))', '<4' }, { 'p0', '>=$((i % 10 || version < 3 ? 1 : 2))' }"
            echo "name = 'p$i' version = '$version' toolchain = SYSTEM dependencies = { $dependencies }" >"p$i-$version.eb"
        done
    done
    write_recipe p0 ""
    write_recipe top "dependencies = { { 'p$count', '>=1' } }"
    measure_action "Recipes: \`-Dr\` with ranges over three versions" top-1.eb -Dr
}

measure_recipe_lines() {
    enter_workspace recipes
    write_recipe a "$(seq -f "modextravars.V%g = '%%(version)s'" "$1")"
    seq -f "local_v%g = '%%s' %% version" "$1" | sed -E 's/local_(v[0-9]+)/modextravars["\1"]/' |
        cat <(printf '%s\n' "name = 'b'" "version = '1'" "toolchain = SYSTEM" "modextravars = {} # Python") - >b-1.eb
    measure_action "Lines of a recipe: \`--evaluate\`" --evaluate a-1.eb
    measure_action "Lines of a recipe: \`--convert\`" --convert b-1.eb
}

measure_files() {
    enter_workspace installs
    write_archive_recipe a "$1"
    measure_action "Files of 1 kB: \`--rebuild\`" a-1.eb --rebuild
    measure_action "Files of 1 kB: \`--verify\`" --verify
}

measure_bytes() {
    enter_workspace installs
    head -c $(($1 * 32))K /dev/urandom | split -b $(($1 * 8))K - part-
    tar --remove-files -cf ../data.tar part-*
    write_recipe a "easyblock = 'Tarball' sources = { 'data.tar' }"
    export EBLITE_SOURCEPATH=${PWD%/*}
    measure_action "Blocks of 32 KiB in four files: \`--rebuild\`" a-1.eb --rebuild
    measure_action "Blocks of 32 KiB in four files: \`--verify\`" --verify
}

for input in ${INPUTS:-installs large_records recipes ranges recipe_lines files bytes}; do
    for size in "${sizes[@]}"; do
        "measure_$input" "$size"
    done
done
echo "| What grows: the action |$(printf ' Time at %s | File operations |' "${sizes[@]}" | add_thousands_separators)"
echo "|---|$(printf -- '--:|--:|%.0s' "${sizes[@]}")"
for label in "${labels[@]}"; do
    echo "| $label |${cells[$label]}"
done
