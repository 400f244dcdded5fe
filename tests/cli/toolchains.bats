#!/usr/bin/env bats
# The bundled toolchains, --optarch, and a site's own toolchains and easyblocks.
# shellcheck disable=SC2016 # -x shows the modules' variables unexpanded
load ../support/helpers

# Prints the variables that the toolchain would export, one per line.
get_exports() { # TOOLCHAIN TOOLCHAINOPTS [FLAG...]
    write_recipe a 1 "toolchain = { name = '$1', version = '1' }" "toolchainopts = { $2 }"
    eb-lite a-1.eb -x "${@:3}" | sed -n "s/^ *export //p" | tr -d "'"
}

get_cflags() { # TOOLCHAIN TOOLCHAINOPTS [FLAG...]
    get_exports "$@" | sed -n 's/^CFLAGS=//p'
}

@test "each toolchain sets its compilers and MPI wrappers" {
    local row
    for row in gfbf:gcc:gfortran: foss:gcc:gfortran:mpicc gmpich:gcc:gfortran:mpicc gmvapich:gcc:gfortran:mpicc \
        intel-compilers:icx:ifx: iimpi:icx:ifx:mpiicx intel:icx:ifx:mpiicx iimkl:icx:ifx: io{mpi,mkl}:icx:ifx:mpicc \
        g{omkl,mpflf}:gcc:gfortran:mpicc {llvm-compilers,lfbf}:clang:flang: l{ompi,mpich,foss,mpflf}:clang:flang:mpicc \
        nvidia-compilers:nvc:nvfortran: nvompi:nvc:nvfortran:mpicc cpe{GNU,Cray,AMD,AOCC}:cc:ftn:cc; do
        run -0 get_exports "${row%%:*}" ""
        assert_equal "${row%%:*}:$(sed -n 's/^CC=//p' <<<"$output"):$(sed -n 's/^FC=//p' <<<"$output"):$(sed -n 's/^MPICC=//p' <<<"$output")" \
            "$row"
    done
    run -0 get_exports foss "usempi = true"
    assert_output_contains $'\nCC=mpicc' CC_SEQ=gcc OMPI_CC=gcc "LIBSCALAPACK=-lscalapack -lflexiblas"
    run -0 get_exports intel "usempi = true, oneapi = false"
    assert_output_contains $'\nCC=mpiicc' CC_SEQ=icc FC_SEQ=ifort
    run -0 get_exports cpeGNU "dynamic = false, ['mpich-mt'] = true, ['gfortran9-compat'] = true"
    assert_output_contains CRAYPE_LINK_TYPE=static \
        "FFLAGS=-O2 -ftree-vectorize -fno-math-errno -fallow-argument-mismatch -craympich-mt"
    run -0 get_exports cpeCray "i8 = true"
    assert_output_contains "FFLAGS=-O2 -s integer64" CRAYPE_LINK_TYPE=dynamic
}

@test "flags and math libraries have the forms that EasyBuild's recipes use" {
    run -0 get_exports GCC "lowopt = true, openmp = true, loose = true" --optarch=-mavx
    assert_output_contains $'\nOPTFLAGS=-O1 -fopenmp -mavx\n' $'\nPRECFLAGS=-fno-math-errno'
    run -0 get_exports foss "usempi = true, openmp = true"
    assert_output_contains "LIBFFT=-lfftw3_mpi -lfftw3" "LIBFFT_MT=-lfftw3_omp -lfftw3 -lpthread" \
        'FFTW_LIB_DIR=$EBROOTFFTWMPI/lib' \
        BLAS_LAPACK_STATIC_LIBS=libflexiblas.a,libgfortran.a "LIBLAPACK_MT=-lflexiblas -lgfortran -lpthread"
    run -0 get_exports gomkl ""
    assert_output_contains "LIBSCALAPACK=-lmkl_scalapack_lp64 -lmkl_blacs_openmpi_lp64 -lmkl_gf_lp64 -lmkl_sequential"
}

@test "Intel's version determines its default compilers and wrappers" {
    local row compilers mpi options expected
    for row in "2022.1.0|2021.6.0||icc ifort mpiicc icc" "2023.1.0|2021.9.0||icx ifort mpiicc icx" \
        "2024.2.0|2021.13.0||icx ifx mpiicx icx" "2023.1.0|2021.9.0|oneapi = true|icx ifx mpiicc icx" \
        "2024.2.0|2021.13.0|oneapi_fortran = false|icx ifort mpiicx icx"; do
        IFS='|' read -r compilers mpi options expected <<<"$row"
        write_site_module intel/1.lua "setenv('EBVERSIONINTELMINCOMPILERS', '$compilers')" \
            "setenv('EBVERSIONIMPI', '$mpi')"
        write_named_recipe a-1-intel-1.eb a 1 "toolchain = { name = 'intel', version = '1' }" \
            "toolchainopts = { $options }" \
            "postinstallcmds = { 'echo \$CC \$FC \$MPICC \$I_MPI_CC >%(installdir)s/seen' }"
        eb-lite a-1-intel-1.eb --rebuild
        assert_equal "$(cat "$SOFTWARE/a/1-intel-1/seen")" "$expected"
    done
}

@test "the real GCC accepts the flags of every toolchain option" {
    local option
    for option in opt lowopt noopt loose veryloose precise strict openmp unroll verbose ieee lto loop pic debug; do
        # shellcheck disable=SC2046 # these are several flags
        gcc -Werror $(get_cflags GCC "$option = true, vectorize = false" --optarch GENERIC) -c -x c /dev/null -o a.o
    done
}

@test "--optarch selects the target CPU, per compiler family" {
    assert_equal "$(get_cflags GCC "" --optarch=-march=znver3)" "-O2 -ftree-vectorize -march=znver3 -fno-math-errno"
    assert_equal "$(get_cflags GCC "" --optarch 'intel:xAVX; GCC:march=znver2')" \
        "-O2 -ftree-vectorize -march=znver2 -fno-math-errno"
    assert_equal "$(get_cflags GCC "" --optarch Intel:xAVX)" "$(get_cflags GCC "")"
    assert_equal "$(get_cflags GCC "optarch = false" --optarch=-march=znver3)" "-O2 -ftree-vectorize -fno-math-errno"
    assert_equal "$(get_cflags GCC "optarch = '-mavx'" --optarch=-march=znver3)" \
        "-O2 -ftree-vectorize -mavx -fno-math-errno"
    run -0 get_cflags GCC "optarch = '-mavx'" --optarch GENERIC
    assert_output_contains -mtune=generic
    run -0 get_cflags iimpi "" --optarch 'Intel:xAVX;GCC:GENERIC'
    assert_output_contains "-O2 -xAVX "
    run -2 eb-lite a-1.eb -x --optarch 'GCC:a;b'
    assert_output_contains "'b' in --optarch specifies no compiler family"
}

@test "on a Cray toolchain, --optarch loads a target module only for the build" {
    write_site_module craype-x86-milan.lua "setenv('TARGET', 'milan')"
    write_site_module cpeGNU/1.lua
    write_named_recipe a-1-cpeGNU-1.eb a 1 "toolchain = { name = 'cpeGNU', version = '1' }" \
        "postinstallcmds = { 'echo \$TARGET \$CFLAGS >%(installdir)s/seen' }"
    eb-lite a-1-cpeGNU-1.eb --optarch CPE:x86-milan
    assert_equal "$(cat "$SOFTWARE/a/1-cpeGNU-1/seen")" "milan -O2 -ftree-vectorize -fno-math-errno"
    run -1 grep craype "$MODULES/a/1-cpeGNU-1.lua"
}

@test "the example toolchain in the docs works from a directory in the user's home" {
    mkdir "$HOME/toolchains"
    sed -n '/^-- toolchains\/sitegcc.lua/,/^```/p' "$PROJECT/docs/how-to/set-up-toolchains.md" |
        sed '$d' >"$HOME/toolchains/sitegcc.lua"
    sed -n '/^-- sitegcc-13.eb/,/^```/p' "$PROJECT/docs/how-to/set-up-toolchains.md" | sed '$d' >sitegcc-13.eb
    (($(cat "$HOME/toolchains/sitegcc.lua" sitegcc-13.eb | wc -l) < 20))
    mkdir "$TEST_ROOT/bin"
    ln -s "$(command -v gcc)" "$TEST_ROOT/bin/gcc-13"
    write_site_module gcc-native/13 '#%Module' "prepend-path PATH $TEST_ROOT/bin"
    write_named_recipe a-1-sitegcc-13.eb a 1 "toolchain = { name = 'sitegcc', version = '13' }" \
        "toolchainopts = { pic = true }" \
        "postinstallcmds = { '\$CC \$CFLAGS -c -x c /dev/null -o %(installdir)s/a.o && echo \$CC \$CFLAGS >%(installdir)s/seen' }"
    run -5 eb-lite a-1-sitegcc-13.eb -r
    assert_output_contains "unknown toolchain 'sitegcc'"
    eb-lite a-1-sitegcc-13.eb -r --include-toolchains ~/toolchains
    run -0 cat "$SOFTWARE/a/1-sitegcc-13/seen"
    assert_output_contains "gcc-13 -O2 -ftree-vectorize" -fPIC
}

@test "a site's easyblock builds on the bundled ones and on its own library" {
    mkdir -p "$HOME/blocks/lib"
    echo "return 'greetings'" >"$HOME/blocks/lib/word.lua"
    touch "$HOME/blocks/old.py"
    echo "local command, word = require('lib.command'), require('lib.word')
        return { parent = 'Bundle', steps = { install = function(b) command.run(b, 'install', { 'echo', word }) end } }" >"$HOME/blocks/Greet.lua"
    write_recipe a 1 "easyblock = 'Greet'" "installopts = '>%(installdir)s/said'"
    EASYBUILD_INCLUDE_EASYBLOCKS="$HOME/blocks/*,$HOME/none/*.lua" eb-lite a-1.eb
    assert_equal "$(cat "$SOFTWARE/a/1/said")" greetings
}

@test "an invalid toolchain definition is an error that contains its file name" {
    write_recipe a 1 "toolchain = { name = 'one', version = '1' }"
    run -2 eb-lite a-1.eb -D --include-toolchains "$TEST_ROOT/none"
    assert_output_contains "does not exist"
    export EBLITE_INCLUDE_TOOLCHAINS=$RECIPES
    echo "return { subtoolchains = { 'two' } }" >one.lua
    echo "return { like = 'one' }" >two.lua
    run -5 eb-lite a-1.eb -D
    assert_output_contains "one -> two -> one"
    echo "return { variables = { CC = { 'gcc' } } }" >one.lua
    run -5 eb-lite a-1.eb -D
    assert_output_contains "one.lua: CC in the toolchain one must be a string"
    printf 'return {\nlike = = }' >one.lua
    run -5 eb-lite a-1.eb -D
    assert_output_contains "one.lua:2:"
}
