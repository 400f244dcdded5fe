#!/usr/bin/env bats
load languages

setup_case() {
    write_stub_tool_module Perl perl
    write_stub_tool_module R R Rscript
}

PERL="dependencies = [('Perl', '1')]"
R="dependencies = [('R', '1')]"

# Creates a Perl distribution whose only test passes if the Perl expression TEST is true.
create_perl_package() { # NAME Makefile.PL|Build.PL TEST [PATH=TEXT...]
    local module=${1//-/::} script="use ExtUtils::MakeMaker; WriteMakefile(NAME => '${1//-/::}', VERSION => 1);"
    [[ $2 == Makefile.PL ]] ||
        script="use Module::Build; Module::Build->new(module_name => '$module', dist_version => 1, dist_abstract => 'a')->create_build_script;"
    create_source_archive "$1" "$2=$script" "lib/${1//-//}.pm=package $module; sub word { '$1' } 1;" \
        "t/a.t=use Test::More tests => 1; ok($3);" "${@:4}"
}

create_r_package() { # NAME [LINES_OF_DESCRIPTION [PATH=TEXT...]]
    create_source_archive "$1" \
        "DESCRIPTION=$(printf '%s\n' "Package: $1" 'Version: 1.0' 'Title: T' 'Description: D.' 'License: MIT' 'Author: A' 'Maintainer: A <a@example.org>' "${2:-}")" \
        "NAMESPACE=export($1)" "R/a.R=$1 <- function() cat('$1')" "${@:3}"
}

@test "a PerlModule is built by MakeMaker or Module::Build, and a failing test fails the build" {
    create_perl_package Foo-Bar Makefile.PL 1
    create_perl_package Baz Build.PL 0
    write_upstream_recipe PerlModule Foo-Bar "$PERL" "sources = [SOURCE_TAR_GZ]" \
        "options = {'modulename': 'Foo::Bar'}" "sanity_check_paths = {'files': [], 'dirs': ['lib']}"
    eb-lite Foo-Bar-1.eb
    assert_equal "$(run_with_module Foo-Bar/1 'perl -MFoo::Bar -e "print Foo::Bar::word"')" Foo-Bar
    [[ $(get_module_variable Foo-Bar PERL5LIB) == ROOT/*:ROOT/*:ROOT ]] ||
        fail "PERL5LIB is $(get_module_variable Foo-Bar PERL5LIB)"

    write_recipe Baz 1 "easyblock = 'PerlModule'" "sources = { SOURCE_TAR_GZ }"
    run -17 eb-lite Baz-1.eb
    assert_output_contains "perl Build test"
    echo "runtest = false" >>Baz-1.eb
    eb-lite Baz-1.eb
    assert_equal "$(run_with_module Baz/1 'perl -MBaz -e "print Baz::word"')" Baz
}

@test "a PerlBundle tests each module against the earlier ones, checks that each loads, and supports --skip" {
    create_perl_package Foo-Bar Makefile.PL 1
    create_perl_package Baz Build.PL 'require Foo::Bar'
    create_perl_package Broken Makefile.PL 1 'lib/Broken.pm=die "it is broken";'
    local first="('Foo::Bar', '1', {'source_tmpl': 'Foo-Bar-%(version)s.tar.gz'})"
    write_upstream_recipe PerlBundle all "$PERL" "exts_list = [$first]"
    eb-lite all-1.eb
    create_perl_package Foo-Bar Makefile.PL 0
    write_upstream_recipe PerlBundle all "$PERL" "exts_list = [$first, ('Baz', '1')]"
    eb-lite all-1.eb --skip --rebuild
    assert_equal "$(run_with_module all/1 'perl -MBaz -MFoo::Bar -e "print Baz::word, Foo::Bar::word"')" BazFoo-Bar
    [[ $(get_module_variable all PERL5LIB) != *:* ]] || fail "PERL5LIB is $(get_module_variable all PERL5LIB)"

    write_upstream_recipe PerlBundle tested "$PERL" "exts_list = [$first]"
    run -17 eb-lite tested-1.eb
    assert_output_contains "make test"
    write_upstream_recipe PerlBundle broken "$PERL" "exts_list = [('Broken', '1')]"
    run -45 eb-lite broken-1.eb
    assert_output_contains "it is broken"
}

@test "in an upstream Bundle, Perl modules are untested by default, and the recipe sets PERL5LIB" {
    create_perl_package Baz Makefile.PL 0
    write_upstream_recipe Bundle all "$PERL" "exts_defaultclass = 'PerlModule'" \
        "exts_list = [('Baz', '1', {'prefix_opt': 'INSTALL_BASE'})]" "modextrapaths = {'PERL5LIB': 'lib/perl5'}" \
        "sanity_check_paths = {'files': ['lib/perl5/Baz.pm'], 'dirs': []}"
    eb-lite all-1.eb
    assert_equal "$(get_module_variable all PERL5LIB)" ROOT/lib/perl5
}

@test "a source without a Perl build script is an error" {
    create_source_archive Empty README=
    write_recipe Empty 1 "easyblock = 'PerlModule'" "sources = { SOURCE_TAR_GZ }"
    run -15 eb-lite Empty-1.eb
    assert_output_contains "neither Makefile.PL nor Build.PL"
}

@test "an RPackage with compiled code installs in its library, and must load" {
    create_r_package Ra "" "NAMESPACE=export(Ra)"$'\n'"useDynLib(Ra)" "src/a.c=int a(void) { return 1; }"
    write_upstream_recipe RPackage Ra "$R" "sources = [SOURCE_TAR_GZ]" "exts_subdir = 'library'" \
        "sanity_check_paths = {'files': ['library/Ra/libs/Ra.so'], 'dirs': []}"
    eb-lite Ra-1.eb
    assert_equal "$(run_with_module Ra/1 'Rscript -e "Ra::Ra()"') $(get_module_variable Ra R_LIBS_SITE)" \
        "Ra ROOT/library:%S"
    echo "options = {'modulename': 'absent'}" >>Ra-1.eb
    run -45 eb-lite Ra-1.eb --sanity-check-only
    assert_output_contains "there is no package called"
}

@test "R packages work as extensions in upstream and Lua recipes, and a missing import fails the build" {
    create_r_package Ra
    create_r_package Rb "Imports: Ra"
    write_upstream_recipe Bundle all "$R" "exts_defaultclass = 'RPackage'" \
        "exts_list = ['stats', ('Ra', '1'), ('Rb', '1')]" "modextrapaths = {'R_LIBS_SITE': ''}" \
        "exts_filter = ('R -q --no-save', 'library(%(ext_name)s)')" "sanity_check_paths = {'files': [], 'dirs': ['Rb']}"
    write_recipe more 1 "exts_defaultclass = 'RPackage'" "exts_list = { { 'Rb', '1' } }"
    eb-lite all-1.eb
    assert_equal "$(run_with_module all/1 'Rscript -e "Rb::Rb()"') $(get_module_variable all R_LIBS_SITE)" "Rb ROOT:%S"
    run -18 eb-lite more-1.eb
    assert_output_contains "is not available for package"
    echo "dependencies = { { 'all', '1' } }" >>more-1.eb
    eb-lite more-1.eb
    assert_equal "$(get_module_variable more R_LIBS_SITE)" "ROOT:$SOFTWARE/all/1:%S"
}

@test "--new generates working Perl and R recipes" {
    create_perl_package Foo-Bar Makefile.PL 1
    create_r_package small
    eb-lite --new Foo-Bar-1.tar.gz
    eb-lite --new small-1.tar.gz
    eb-lite Foo-Bar-1.eb small-1.0.eb
    assert_equal "$(run_with_module Foo-Bar/1 'perl -MFoo::Bar -e "print Foo::Bar::word"')" Foo-Bar
    assert_equal "$(run_with_module small/1.0 'Rscript -e "small::small()"')" small
}
