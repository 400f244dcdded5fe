#!/bin/bash
# Times Lmod on a module tree written by eb-lite and on one written by EasyBuild, with 10, 1,000 and 10,000 modules
# (or SIZES). The trees are synthetic: each tool installs one small package from the same easyconfig, and its modulefile
# is copied under other names, with two versions per name. Run it from the project's root, with `eb` on PATH.
set -euo pipefail
export PATH=$PWD/${BUILD:-build}:$PATH LMOD_CMD=${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod} LMOD_PAGER=none
lmodrc=$PWD/engine/module/spider/lmodrc.lua
runs=${RUNS:-3}
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT
cd "$temp_directory"
mkdir home
export HOME=$temp_directory/home MODULEPATH=
unset LMOD_RC XDG_CACHE_HOME

mkdir -p sample-1.0/{bin,include,lib/pkgconfig,share/man/man1}
touch sample-1.0/{bin/sample,include/sample.h,lib/libsample.so,lib/pkgconfig/sample.pc,share/man/man1/sample.1}
tar -czf sample-1.0.tar.gz sample-1.0
cat >sample-1.0.eb <<END
easyblock = 'Tarball'
name = 'sample'
version = '1.0'
homepage = 'https://example.org/sample'
description = """A library and a program, with headers and a manual, that stand for a package of the usual kind.
 Its description is about as long as easybuild."""
toolchain = SYSTEM
sources = [SOURCE_TAR_GZ]
checksums = ['$(sha256sum <sample-1.0.tar.gz | cut -d' ' -f1)']
sanity_check_paths = {'files': ['bin/sample'], 'dirs': ['lib']}
moduleclass = 'tools'
END

run_quietly() {
    "$@" >log 2>&1 || { cat log >&2 && return 1; }
}

clone_modulefile() { # PREFIX MODULES
    perl -e 'my ($root, $count) = @ARGV;
        my $text = do { local $/; open my $in, "<", "$root/sample/1.0.lua" or die "$root: $!"; <$in> };
        for my $i (1 .. $count - 1) {
            my ($name, $version) = (sprintf("pkg%05d", ($i + 1) / 2), 1 + $i % 2 . ".0");
            mkdir "$root/$name";
            open my $out, ">", "$root/$name/$version.lua" or die "$root: $!";
            print $out $text =~ s/sample/$name/gr =~ s/SAMPLE/\U$name/gr =~ s/\b1\.0\b/$version/gr;
        }' "$1/modules/all" "$2"
}

measure_median() { # HYPERFINE-ARGUMENT...
    run_quietly hyperfine --shell=none --runs "$runs" --export-json times.json "$@"
    jq -r '"\(.results[0].median * 1000 | round) ms"' times.json
}

clear_user_cache="rm -rf $HOME/.cache $HOME/.lmod.d"
commands=(spider "spider pkg00002" avail "load pkg00002/1.0")
install="eb-lite sample-1.0.eb --prefix $temp_directory/eb-lite --buildpath $temp_directory/build --rebuild"

# shellcheck disable=SC2086 # these are lists of words
measure_commands() { # MODULES
    local command eb_lite_time cold='not measured' warm='not measured' update
    clone_modulefile "$temp_directory/eb-lite" "$1"
    sleep 1 # a file that changed in the current second is not cached
    run_quietly $install
    update=$(measure_median --prepare "sh -c 'touch eb-lite/modules/all/pkg00001/1.0.lua; sleep 1'" "$install")
    [[ ! -d easybuild ]] || clone_modulefile "$temp_directory/easybuild" "$1"
    for command in "${commands[@]}"; do
        eb_lite_time=$(MODULEPATH=$temp_directory/eb-lite/modules/all LMOD_RC=$lmodrc measure_median --prepare "$clear_user_cache" "$LMOD_CMD bash $command")
        if [[ -d easybuild ]]; then
            # Lmod itself writes the user's cache only after 2 seconds of spidering; the warm column forces one.
            cold=$(MODULEPATH=$temp_directory/easybuild/modules/all measure_median --prepare "$clear_user_cache" "$LMOD_CMD bash $command")
            [[ -d warm ]] || { mkdir warm &&
                HOME=$temp_directory/warm MODULEPATH=$temp_directory/easybuild/modules/all LMOD_SHORT_TIME=0 run_quietly "$LMOD_CMD" bash spider; }
            warm=$(HOME=$temp_directory/warm MODULEPATH=$temp_directory/easybuild/modules/all measure_median "$LMOD_CMD bash $command")
        fi
        echo "| $1 | \`module ${command/pkg00002/NAME}\` | $eb_lite_time | $cold | $warm |"
    done
    echo "| $1 | \`eb-lite --rebuild\` of one package, with the cache's update | $update | | |"
    rm -rf warm
}

# shellcheck disable=SC2086
run_quietly $install
if command -v eb >/dev/null; then
    run_quietly eb sample-1.0.eb --prefix "$temp_directory/easybuild" --buildpath "$temp_directory/build"
fi
echo "Medians of $runs runs, with $("$LMOD_CMD" --version 2>&1 | grep -o 'Version [0-9.]*' | sed 's/Version/Lmod/'). The trees contain copies of one modulefile of each tool's."
echo
echo "| Modules | Command | eb-lite's tree | EasyBuild's, after an install | EasyBuild's, with the user's cache warm |"
echo "|---|---|---|---|---|"
for size in ${SIZES:-10 1000 10000}; do
    measure_commands "$size"
done
