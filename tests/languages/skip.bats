#!/usr/bin/env bats
# --skip compares the recipe with the extension versions that are installed.
# shellcheck disable=SC2016 # the quoted text is for other programs
load languages

setup_case() {
    write_python_module
    write_stub_tool_module Perl perl
    write_stub_tool_module R R Rscript
}

# Each write_*_source function writes NAME-VERSION.tar.gz, with a file that only this version has.
write_python_source() { # NAME VERSION
    create_archive "$1-$2.tar.gz" "$1-$2/$1/__init__.py=version = '$2'" "$1-$2/$1/only$2.py=" \
        "$1-$2/setup.py=from setuptools import setup; setup(name='$1', version='$2', packages=['$1'])"
}

write_perl_source() { # NAME VERSION
    create_archive "$1-$2.tar.gz" "$1-$2/lib/$1.pm=package $1;"$'\n'"our \$VERSION = '$2';"$'\n1;' \
        "$1-$2/lib/$1/only$2.pm=1;" \
        "$1-$2/Makefile.PL=use ExtUtils::MakeMaker; WriteMakefile(NAME => '$1', VERSION => '$2');"
}

write_r_source() { # NAME VERSION
    create_archive "$1-$2.tar.gz" "$1/NAMESPACE=" "$1/inst/only$2=" \
        "$1/DESCRIPTION=$(printf '%s\n' "Package: $1" "Version: $2.0" 'Title: T' 'Description: D.' 'License: MIT' 'Author: A' 'Maintainer: A <a@example.org>')"
}

write_bundle() { # NAME EXTENSIONS [DEPENDENCY]
    write_upstream_recipe "$EASYBLOCK" "$1" "dependencies = [('$LANGUAGE', '1'), ${3:-}]" "exts_list = [$2]" \
        "${EXTRA_LINES[@]}"
}

list_versioned_files() { # NAME
    find "$SOFTWARE/$1/1/" -name 'only*' -printf '%f\n' | cut -d. -f1 | sort -u | xargs
}

assert_skip_follows_versions() { # WRITE_SOURCE PRINT_VERSION
    local version
    "$1" alpha 1
    "$1" alpha 2
    write_bundle all "('alpha', '1')"
    eb-lite all-1.eb
    for version in 2 1; do
        write_bundle all "('alpha', '$version')"
        eb-lite all-1.eb --skip --rebuild
        assert_equal "$(run_with_module all/1 "$2") $(list_versioned_files all)" "$version only$version"
    done
    eb-lite all-1.eb --skip --rebuild
    [[ $(print_build_log all) == *"skipping extension alpha 1"* ]] || fail "an unchanged extension was built again"

    # A dependency's copy of the same version does not count.
    "$1" beta 3
    write_bundle top "('beta', '3')" "('all', '1')"
    eb-lite top-1.eb
    write_bundle top "('beta', '3'), ('alpha', '1')" "('all', '1')"
    eb-lite top-1.eb --skip --rebuild
    assert_equal "$(list_versioned_files top)" "only1 only3"
}

# An installation by EasyBuild or eb-lite 0.1.0 has no list of its extensions.
assert_skip_falls_back_to_metadata() {
    rm "$SOFTWARE/top/1/easybuild/extensions.tsv"
    write_bundle top "('beta', '3'), ('alpha', '2')" "('all', '1')"
    eb-lite top-1.eb --skip --rebuild
    output=$(print_build_log top) assert_output_contains "skipping extension beta 3" "installing extension alpha 2"
}

@test "--skip replaces another version of a Python extension" {
    EASYBLOCK=PythonBundle LANGUAGE=Python EXTRA_LINES=("sanity_pip_check = False")
    assert_skip_follows_versions write_python_source \
        'python -c "import alpha, importlib.metadata as m; assert m.version(\"alpha\") == alpha.version; print(alpha.version)"'
    assert_skip_falls_back_to_metadata
}

@test "--skip replaces another version of a Perl extension" {
    EASYBLOCK=PerlBundle LANGUAGE=Perl EXTRA_LINES=()
    assert_skip_follows_versions write_perl_source 'perl -Malpha -e "print alpha->VERSION"'
    assert_skip_falls_back_to_metadata
}

@test "--skip replaces another version of an R extension" {
    EASYBLOCK=Bundle LANGUAGE=R EXTRA_LINES=("exts_defaultclass = 'RPackage'" "modextrapaths = {'R_LIBS_SITE': ''}")
    assert_skip_follows_versions write_r_source 'Rscript -e "cat(packageVersion(\"alpha\")[[1, 1]])"'
}
