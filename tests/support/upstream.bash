# shellcheck shell=bash

# Writes an easyconfig in EasyBuild's syntax. TOOLCHAIN is NAME/VERSION, or empty for SYSTEM.
write_upstream_recipe() { # NAME VERSION TOOLCHAIN [PYTHON...]
    local toolchain=SYSTEM
    [[ -z $3 ]] || toolchain="{'name': '${3%/*}', 'version': '${3#*/}'}"
    printf '%s\n' "# A mock." "easyblock = 'Bundle'" "name = '$1'" "version = '$2'" "homepage = 'none'" \
        "description = 'none'" "toolchain = $toolchain" "${@:4}" >"$1-$2${3:+-${3/\//-}}.eb"
}
