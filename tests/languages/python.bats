#!/usr/bin/env bats
# shellcheck disable=SC2016 # variables in single quotes are for the build's shell
load languages

setup_case() {
    write_python_module
}

PYTHON="dependencies = [('Python', '1')]"
SOURCE="sources = [SOURCE_TAR_GZ]"

write_lua_recipe() { # EASYBLOCK NAME LUA...
    write_recipe "$2" 1 "easyblock = '$1'" "dependencies = { { 'Python', '1' } }" "${@:3}"
}

@test "an upstream PythonPackage with compiled code is tested in a test installation, and runs under a long prefix" {
    use_long_prefix
    create_python_package Py-A "ext_modules=[Extension('fast', ['fast.c'])]" 'fast.c=#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", NULL, WORD};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }'
    write_upstream_recipe PythonPackage Py-A "$PYTHON" "$SOURCE" "preinstallopts = 'CFLAGS=-DWORD=-1 '" \
        "testinstall = True" "pretestopts = 'cd / &&'" "runtest = 'py_a | grep works && python -c \"import fast\"'" \
        "buildcmd = '%(python)s -V >%(builddir)s/version-output'" \
        "postinstallcmds = ['cp %(builddir)s/version-output %(installdir)s']"
    eb-lite Py-A-1.eb
    assert_equal "$(run_with_module Py-A/1 'py_a; python -c "import fast"')" "Py-A works"
    assert_equal "$(head -1 "$SOFTWARE/Py-A/1/bin/py_a")" '#!/usr/bin/env python'
    assert_equal "$(get_module_variable Py-A PYTHONPATH)" "ROOT/$SITE_PACKAGES"
    assert_equal "$(get_module_variable Py-A LIBRARY_PATH)" ""
    grep -q '^Python 3' "$SOFTWARE/Py-A/1/version-output"

    cp "$MODULES/Py-A/1.lua" before
    eb-lite Py-A-1.eb --module-only --rebuild
    diff before "$MODULES/Py-A/1.lua"
}

@test "a bundle installs archives and wheels in order, and --skip builds only what does not import" {
    create_python_package base
    create_python_package wheeled
    create_python_package top "install_requires=['base'], description=__import__('base').__name__"
    tar xf wheeled-1.tar.gz
    "$TEST_ROOT/site/tools/Python/bin/python" -m pip -q wheel --no-index --no-build-isolation ./wheeled-1
    local first="('base', '1'), ('wheeled', '1', {'source_tmpl': '%(name)s-%(version)s-py3-none-any.whl'})"
    write_upstream_recipe PythonBundle all "$PYTHON" "exts_list = [$first]"
    eb-lite all-1.eb
    create_source_archive base "setup.py=raise SystemExit('built again')"
    write_upstream_recipe PythonBundle all "$PYTHON" "exts_list = [$first, ('top', '1')]"
    eb-lite all-1.eb --skip --rebuild
    assert_equal "$(run_with_module all/1 'base; wheeled; top' | xargs)" "base works wheeled works top works"
    assert_equal "$(get_module_variable all PYTHONPATH)" "ROOT/$SITE_PACKAGES"
}

@test "a package that does not import fails, unless modulename or exts_filter specifies another check" {
    create_python_package other "py_modules=['real']" real.py=
    write_lua_recipe PythonPackage other "sources = { SOURCE_TAR_GZ }"
    run -45 eb-lite other-1.eb
    assert_output_contains "No module named 'other'" "set modulename"
    assert_path_absent "$MODULES/other/1.lua"

    write_upstream_recipe PythonPackage other "$PYTHON" "$SOURCE" "options = {'modulename': 'real'}" \
        "sanity_pip_check = False"
    eb-lite other-1.eb
    write_lua_recipe PythonPackage other "modulename = false" "sanity_pip_check = false"
    eb-lite other-1.eb --sanity-check-only
    write_lua_recipe PythonPackage other "modulename = { 'real', 'unreal' }"
    run -45 eb-lite other-1.eb --sanity-check-only
    assert_output_contains "No module named 'unreal'"
    write_lua_recipe PythonPackage other \
        "exts_filter = { 'python', 'raise SystemExit(\"%(ext_name)s is %(ext_version)s\")' }"
    run -45 eb-lite other-1.eb --sanity-check-only
    assert_output_contains "other is 1"
    write_lua_recipe PythonPackage other "options = { module = 'real' }"
    run -45 eb-lite other-1.eb --sanity-check-only
    assert_output_contains "options has the unknown key 'module'"
}

@test "pip check fails for a missing requirement, but not for a pre-existing problem" {
    mkdir "$TEST_ROOT/site/tools/Python/$SITE_PACKAGES/old-1.dist-info"
    printf '%s\n' 'Metadata-Version: 2.1' 'Name: old' 'Version: 1' 'Requires-Dist: long-gone' \
        >"$TEST_ROOT/site/tools/Python/$SITE_PACKAGES/old-1.dist-info/METADATA"
    create_python_package dependent "install_requires=['required']"
    create_python_package required
    write_lua_recipe PythonBundle dependent "exts_list = { { 'dependent', '1' } }"
    run -45 eb-lite dependent-1.eb
    assert_output_contains "pip check failed" "dependent 1 requires required"

    write_lua_recipe PythonBundle dependent "exts_list = { { 'required', '1' }, { 'dependent', '1' } }"
    run -0 eb-lite dependent-1.eb
    assert_output_contains "old 1 requires long-gone"
}

@test "the version 0.0.0 is rejected, unless the package is in unversioned_packages" {
    create_python_package bare "version='0.0.0'"
    write_upstream_recipe PythonBundle bare "$PYTHON" "exts_list = [('bare', '1')]"
    run -45 eb-lite bare-1.eb
    assert_output_contains "bare was installed with the version 0.0.0"
    write_upstream_recipe PythonBundle bare "$PYTHON" "exts_list = [('bare', '1', {'unversioned_packages': ['Bare']})]"
    eb-lite bare-1.eb
}

@test "the host's Python installs into the standard paths, whatever its layout, and must match the required version" {
    create_python_package one
    create_python_package two
    write_upstream_recipe PythonBundle hosted "exts_list = [('one', '1'), ('two', '1')]" "req_py_majver = '3'" \
        "req_py_minver = 6" "fix_python_shebang_for = []"
    eb-lite hosted-1.eb
    assert_equal "$(run_with_module hosted/1 'one; two' | xargs)" "one works two works"
    assert_equal "$(get_module_variable hosted PYTHONPATH)" "ROOT/$SITE_PACKAGES"
    test -x "$SOFTWARE/hosted/1/bin/two"

    write_upstream_recipe PythonPackage one "$SOURCE" "req_py_majver = 3" "req_py_minver = 99"
    run -14 eb-lite one-1.eb
    assert_output_contains "no Python on PATH fits" "/usr/bin/python3 is 3."
}

@test "Python packages work as extensions and components of other easyblocks, with or without pip" {
    create_python_package part
    create_python_package plain
    create_source_archive host lib/data= README=
    write_upstream_recipe Tarball host "$PYTHON" "$SOURCE" "exts_defaultclass = 'PythonPackage'" \
        "exts_list = [('plain', '1', {'use_pip': False, 'installopts': '--single-version-externally-managed --record=list'})]" \
        "sanity_check_paths = {'files': ['lib/data', 'bin/plain'], 'dirs': []}"
    write_upstream_recipe PythonBundle parent "$PYTHON" "altroot = 'Python'" \
        "components = [('part', '1', {'sources': [SOURCE_TAR_GZ], 'start_dir': 'part-1'})]"
    eb-lite host-1.eb parent-1.eb
    assert_equal "$(run_with_module host/1 plain) $(run_with_module parent/1 part)" "plain works part works"
    assert_equal "$(get_module_variable parent EBROOTPARENT)" "$TEST_ROOT/site/tools/Python"
    assert_equal "$(get_module_variable host LIBRARY_PATH) $(get_module_variable parent LIBRARY_PATH)" \
        "ROOT/lib ROOT/lib"
    run print_build_log host
    assert_output_contains "setup.py build" "setup.py install"
}

@test "CMakePythonPackage and ConfigureMakePythonPackage use their build systems, and are checked as Python packages" {
    create_source_archive viacmake "viacmake.py=" "CMakeLists.txt=cmake_minimum_required(VERSION 4.4)
project(x NONE)
install(FILES viacmake.py DESTINATION $SITE_PACKAGES)"
    create_source_archive viamake "viamake.py=" "configure.py=import sys
open('Makefile', 'w').write('all:\ninstall:\n\tinstall -D -t %s/$SITE_PACKAGES viamake.py\n' % sys.argv[1])"
    write_upstream_recipe CMakePythonPackage viacmake "$PYTHON" "$SOURCE" "sanity_pip_check = False"
    write_upstream_recipe ConfigureMakePythonPackage viamake "$PYTHON" "$SOURCE" \
        "configopts = 'configure.py %(installdir)s'" "sanity_pip_check = False"
    eb-lite viacmake-1.eb viamake-1.eb
    assert_equal "$(get_module_variable viacmake PYTHONPATH) $(get_module_variable viamake PYTHONPATH)" \
        "ROOT/$SITE_PACKAGES ROOT/$SITE_PACKAGES"
    echo "options = {'modulename': 'absent'}" >>viacmake-1.eb
    run -45 eb-lite viacmake-1.eb --sanity-check-only
    assert_output_contains "No module named 'absent'"
}

@test "Meson under pip receives the job count" {
    create_source_archive mes \
        "pyproject.toml=$(printf '%s\n' '[build-system]' 'build-backend = "mesonpy"' 'requires = []' '[project]' 'name = "mes"' 'version = "1"')" \
        mes.py= "meson.build=project('mes')
import('python').find_installation().install_sources('mes.py')"
    write_lua_recipe PythonPackage mes "sources = { SOURCE_TAR_GZ }" "maxparallel = 1" "pip_verbose = true" \
        "sanity_pip_check = false"
    eb-lite mes-1.eb
    print_build_log mes | grep -E '\+ .*(ninja|meson compile).* -j1'
}

@test "the module sets up the completion of Click programs" {
    create_python_package clicky "" "clicky.py=import click
@click.command()
def main(): pass"
    write_upstream_recipe PythonBundle clicky "$PYTHON" \
        "exts_list = ['os', ('clicky', '1', {'click_autocomplete_bins': ['clicky']})]" "sanity_pip_check = False"
    eb-lite clicky-1.eb
    run -0 run_with_module clicky/1 'complete -p clicky; module unload clicky; complete -p clicky 2>&1 || true'
    assert_output_contains "_clicky_completion" "no completion specification"
}

@test "pip's options follow the parameters, and a download without network access prints a hint" {
    create_python_package dependent "install_requires=['required']"
    write_upstream_recipe PythonPackage dependent "$PYTHON" "$SOURCE" "use_pip_extras = 'a,b'" "pip_verbose = True" \
        "pip_ignore_installed = False" "install_src = './sub'"
    run -0 eb-lite dependent-1.eb -x
    assert_output_contains "--no-build-isolation --no-deps --no-index --verbose ./sub'[a,b]'"
    refute_output_contains --ignore-installed

    write_upstream_recipe PythonPackage dependent "$PYTHON" "$SOURCE" "use_pip_for_deps = True"
    run -18 eb-lite dependent-1.eb
    assert_output_contains "the build has no network" "network = true in a Lua recipe that starts with extends"

    write_upstream_recipe PythonPackage dependent "$PYTHON" "$SOURCE" "zipped_egg = True"
    run -5 eb-lite dependent-1.eb -x
    assert_output_contains zipped_egg
}

@test "a Lua recipe enables the network for an upstream easyconfig, and download_dep_fail still detects a download" {
    create_python_package dependent "install_requires=['required']"
    create_python_package required
    start_server http
    tar xf required-1.tar.gz
    "$TEST_ROOT/site/tools/Python/bin/python" -m pip -q wheel --no-index --no-build-isolation -w \
        "$TEST_ROOT/www" ./required-1
    write_upstream_recipe PythonPackage dependent "$PYTHON" "$SOURCE" "use_pip_for_deps = True" \
        "sanity_pip_check = False" "installopts = '--index-url $URL/none --find-links $URL/required-1-py3-none-any.whl'"
    printf '%s\n' "extends 'dependent-1.eb'" "network = true" >online.eb
    eb-lite online.eb
    assert_equal "$(run_with_module dependent/1 required)" "required works"
    echo "download_dep_fail = true; pip_no_index = false" >>online.eb
    run -18 eb-lite online.eb --rebuild
    assert_output_contains "the install downloaded"
}

@test "the first error is extracted from pip's output, and --new generates a working recipe" {
    create_source_archive a "setup.py=import nothere"
    write_lua_recipe PythonPackage a "sources = { SOURCE_TAR_GZ }"
    run -18 eb-lite a-1.eb
    [[ $output =~ \>\>\ +ModuleNotFoundError ]]
    assert_output_contains "the Python module nothere is missing"
    create_python_package a "ext_modules=[Extension('fast', ['fast.c'])]" 'fast.c=#include <nothere.h>'
    run -18 eb-lite a-1.eb
    [[ $output =~ \>\>\ +fast.c:1:10 ]]
    assert_output_contains "the header nothere.h is missing"

    create_python_package Py-B "packages=['other']" other/__init__.py=
    eb-lite --new Py-B-1.tar.gz
    eb-lite Py-B-1.eb
    assert_equal "$(run_with_module Py-B/1 py_b)" "Py-B works"
}

@test "sanity_check_pip_list decides whether another name or version in pip list is an error" {
    create_python_package base
    create_python_package newer "version='2'"
    create_python_package renamed "name='other'"
    write_upstream_recipe PythonBundle all "$PYTHON" "exts_list = [('base', '1'), ('newer', '1'), ('renamed', '1')]"
    run -0 eb-lite all-1.eb
    assert_output_contains "pip list has newer 2, but the recipe says 1" "pip list has no package named renamed"
    refute_output_contains "pip list has base"
    echo "sanity_check_pip_list = True" >>all-1.eb
    run -45 eb-lite all-1.eb --sanity-check-only
    assert_output_contains "pip list has newer 2"
    echo "sanity_check_pip_list = False" >>all-1.eb
    run -0 eb-lite all-1.eb --sanity-check-only
    refute_output_contains "pip list"
}
