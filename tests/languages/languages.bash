# shellcheck shell=bash
# These tests run the host's real tools on generated packages.
load ../support/helpers

# Writes a stub site module NAME/1 that only has symlinks to host programs. A LINK may be NAME=PROGRAM.
write_stub_tool_module() { # NAME LINK...
    local root=$TEST_ROOT/site/tools/$1 link
    mkdir -p "$root/bin"
    for link in "${@:2}"; do
        ln -s "/usr/bin/${link#*=}" "$root/bin/${link%=*}"
    done
    write_site_module "$1/1.lua" "setenv('EBROOT${1^^}', '$root')" "setenv('EBVERSION${1^^}', '1')" \
        "prepend_path('PATH', '$root/bin')"
    export EBLITE_SANDBOX_READ=$TEST_ROOT/site
}

# Writes NAME-1.eb in EasyBuild's syntax. The Python comment makes the file invalid as Lua.
write_upstream_recipe() { # EASYBLOCK NAME LINE...
    printf '%s\n' "easyblock = '$1'  # upstream" "name = '$2'" "version = '1'" "homepage = 'https://example.org'" \
        "description = 'A test.'" "toolchain = SYSTEM" "${@:3}" >"$2-1.eb"
}

# Creates NAME-1.tar.gz, with the files in NAME-1/.
create_source_archive() { # NAME PATH=TEXT...
    local entries=("${@:2}")
    create_archive "$1-1.tar.gz" "${entries[@]/#/$1-1/}"
}

# Creates the source of a Python module and a program, both named after the package, that print "NAME works".
create_python_package() { # NAME [ARGUMENTS_OF_SETUP [PATH=TEXT...]]
    local module=${1,,}
    module=${module//-/_}
    create_source_archive "$1" "$module.py=def main(): print('$1 works')" "setup.py=from setuptools import *
setup(**{**dict(name='$1', version='1', py_modules=['$module'], entry_points={'console_scripts': ['$module=$module:main']}), **dict(${2:-})})" \
        "${@:3}"
}

# A site's Python has its own prefix and the standard layout. A virtual environment simulates that.
write_python_module() {
    local root=$TEST_ROOT/site/tools/Python
    write_stub_tool_module Python
    /usr/bin/python3 -m venv --without-pip --system-site-packages "$root"
    SITE_PACKAGES=$(cd "$root" && echo lib/python*/site-packages)
    export SITE_PACKAGES
}

# Switches to a prefix that is longer than the kernel's limit for a shebang line.
use_long_prefix() {
    PREFIX=$TEST_ROOT/$(printf 'long%.0s' {1..40})/$(printf 'path%.0s' {1..40})
    export EBLITE_PREFIX=$PREFIX SOFTWARE=$PREFIX/software MODULES=$PREFIX/modules/all
    MODULEPATH+=:$MODULES
}

# Prints the value that the module NAME/1 gives to VARIABLE, with its installation directory replaced by ROOT.
get_module_variable() { # NAME VARIABLE
    (unset "$2" && run_with_module "$1/1" "echo \"\$$2\"") | sed "s#$SOFTWARE/$1/1#ROOT#g"
}

print_build_log() { # NAME
    cat "$SOFTWARE/$1/1"/easybuild/*.log
}
