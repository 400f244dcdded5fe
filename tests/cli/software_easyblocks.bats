#!/usr/bin/env bats
# Software-specific easyblocks: their dry-run commands, and the wrapper around the host's OpenSSL.
# `make test-bootstrap` runs the real builds.
# shellcheck disable=SC2016 # the quoted text is as a dry run shows it
load ../support/helpers

write_easyconfig() { # NAME VERSION PYTHON...
    printf '%s\n' "# Python" "name = '$1'" "version = '$2'" "toolchain = SYSTEM" "${@:3}" >"$1-$2.eb"
}

@test "GCC's offload compilers cause a warning with -x and an error in a build, and an option disables them" {
    write_easyconfig GCCcore 13.2.0 "easyblock = 'EB_GCC'" "languages = ['c', 'fortran']" "withnvptx = True"
    run -0 eb-lite GCCcore-13.2.0.eb -x
    assert_output_contains WARNING withnvptx "--enable-languages=c,fortran"
    run -2 eb-lite GCCcore-13.2.0.eb
    assert_output_contains "GPU offload compilers (withnvptx)" "--set GCCcore:offload=false"
    assert_path_absent "$SOFTWARE/GCCcore"
    run -0 eb-lite GCCcore-13.2.0.eb -x --set GCCcore:offload=false
    refute_output_contains WARNING
}

@test "Open MPI uses its dependencies and not the host's libraries, and the recipe's configopts take precedence" {
    write_recipe hwloc 2
    write_easyconfig OpenMPI 5.0.7 "dependencies = [('hwloc', '2')]" \
        "configopts = '--without-ucx --with-pmix=/opt/pmix'"
    run -0 eb-lite OpenMPI-5.0.7.eb -xr
    assert_output_contains "--with-hwloc='\$EBROOTHWLOC'" --with-libevent=internal --with-ofi=no --with-prrte=internal \
        --with-pmix=/opt/pmix
    refute_output_contains --with-ucx= --with-pmix=internal verbs
}

@test "FFTW is configured for each precision, with vector instructions only where they apply" {
    write_easyconfig FFTW 3.3.10 "auto_detect_cpu_features = False" "use_sse = True" "use_avx = True" \
        "with_quad_prec = False"
    run -0 eb-lite FFTW-3.3.10.eb -x
    local common='--enable-openmp --enable-shared --enable-threads'
    assert_output_contains "--enable-single $common --enable-avx --enable-sse\"" "3.3.10 $common --enable-avx\"" \
        "--enable-long-double $common\""
    refute_output_contains quad
}

write_openssl_wrapper_recipe() { # PYTHON...
    write_easyconfig OpenSSL 3 "easyblock = 'EB_OpenSSL_wrapper'" "$@" \
        "components = [('mock', '1', {'easyblock': 'Binary', 'sources': ['mock'], 'install_cmd': 'echo built it; false'})]"
    echo text >mock
}

@test "the OpenSSL wrapper links the host's OpenSSL if it is recent enough, and otherwise builds its component" {
    write_openssl_wrapper_recipe "minimum_openssl_version = '3.99'"
    run -18 eb-lite OpenSSL-3.eb
    assert_output_contains "built it"
    write_openssl_wrapper_recipe "wrap_system_openssl = False"
    run -18 eb-lite OpenSSL-3.eb
    assert_output_contains "built it"
    write_openssl_wrapper_recipe "minimum_openssl_version = '3.0.0'"
    run -0 eb-lite OpenSSL-3.eb
    assert_output_contains "wrapping the host's OpenSSL 3."
    [[ $SOFTWARE/OpenSSL/3/lib/libssl.so -ef $(pkg-config --variable=libdir libssl)/libssl.so ]]
    [[ $(PKG_CONFIG_PATH=$SOFTWARE/OpenSSL/3/lib/pkgconfig pkg-config --modversion openssl) == $(pkg-config --modversion openssl) ]]
}

@test "the bootstrap binutils keeps the host's C++ library when GCCcore's is loaded" {
    mkdir -p mock older bin site
    cat >mock/configure <<'END'
#!/bin/sh
echo 'int main() { try { throw 0; } catch (int) {} }' | $CXX $LDFLAGS -x c++ - -o ld.gold
printf 'all:\ninstall:\n\tinstall -D ld.gold %s/bin/ld.gold\n' "${1#--prefix=}" >Makefile
END
    chmod +x mock/configure
    tar -cf mock.tar mock
    echo | cc -shared -x c - -o older/libstdc++.so.6
    write_easyconfig binutils 2.40 "sources = ['mock.tar']" "builddependencies = [('host', EXTERNAL_MODULE)]" \
        "sanity_check_paths = {'files': ['bin/ld.gold'], 'dirs': []}" "sanity_check_commands = []"
    ln -s "$(command -v g++-12)" bin/g++ # a distribution's, which adds no RPATH of its own
    echo "prepend_path('PATH', '$PWD/bin')" >site/host.lua
    MODULEPATH=$PWD/site eb-lite binutils-2.40.eb
    LD_LIBRARY_PATH=$PWD/older "$SOFTWARE/binutils/2.40/bin/ld.gold"
}
