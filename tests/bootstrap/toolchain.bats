#!/usr/bin/env bats
# Tests the packages that run.sh has built, through Lmod and outside any sandbox.
# shellcheck disable=SC2016 # the quoted text is for the shell that has the module loaded

setup() {
    local bootstrap_prefix=$EBLITE_PREFIX site=$MODULEPATH
    load ../support/common
    setup_test_root "$BATS_TEST_TMPDIR"
    SOFTWARE=$bootstrap_prefix/software
    export MODULEPATH=$bootstrap_prefix/modules/all:$site LAUNCH='mpirun --allow-run-as-root --oversubscribe -n 2'
}

@test "gompi compiles C, C++ and Fortran with its own GCC, assembler and libraries" {
    [[ -z ${HOST_GCC:-} ]] || skip_or_fail "GCC is the host's"
    cat >sum.f90 <<'END'
use mpi_f08
integer :: ranks
call MPI_Init()
call MPI_Allreduce(1, ranks, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
print '(i0, a)', ranks, ' ranks in Fortran'
call MPI_Finalize()
end
END
    cat >throw.cpp <<'END'
#include <iostream>
#include <omp.h>
int main() { try { throw omp_get_max_threads(); } catch (int threads) { std::cout << threads << " threads in C++\n"; } }
END
    run -0 run_with_module gompi 'set -e
        mpicc -O2 -flto -floop-nest-optimize "'"$PROJECT"'/tests/stack/programs/alltoall.c" -o exchange
        mpicxx -fopenmp throw.cpp -o throw && mpifort sum.f90 -o sum
        $LAUNCH ./exchange world 4 && OMP_NUM_THREADS=3 ./throw && $LAUNCH ./sum
        command -v gcc g++ gfortran as ld && ldd sum throw'
    assert_output_contains "3 threads in C++" "2 ranks in Fortran"
    assert_equal "$(grep -cE "^$SOFTWARE/(GCCcore/.*/(gcc|g\+\+|gfortran)|binutils/.*GCCcore.*/(as|ld))$" <<<"$output")" 5
    assert_equal "$(grep -E 'lib(gfortran|stdc\+\+|gomp|gcc_s|mpi|hwloc)[._]' <<<"$output" | grep -v "=> $SOFTWARE/")" \
        ""
}

@test "the GCCcore module does not set CPATH" {
    run -0 run_with_module GCCcore 'echo "$EBROOTGCCCORE: ${CPATH-unset}"'
    assert_output_contains ": unset"
}

@test "NetPIPE runs on two ranks, over UCX" {
    run -0 run_with_module NetPIPE '$LAUNCH --mca pml ucx --mca pml_base_verbose 10 \
        --mca pml_ucx_tls any --mca pml_ucx_devices any NPmpi -u 1024 -n 20 -p 0'
    assert_output_contains "component ucx selected" "1024 bytes"
}

@test "HPCC passes its checks on two ranks, with OpenBLAS" {
    run -0 run_with_module HPCC 'sed "11s/^2/1/" "$EBROOTHPCC/share/_hpccinf.txt" >hpccinf.txt &&
        OMP_NUM_THREADS=1 $LAUNCH hpcc && ldd "$EBROOTHPCC/bin/hpcc" && cat hpccoutf.txt'
    assert_output_contains "libopenblas.so.0 => $SOFTWARE/OpenBLAS/" CommWorldProcs=2 Success=1
}

@test "Perl stores a record with the Berkeley DB that was built" {
    cat >store.pl <<'END'
use DB_File;
tie my %table, 'DB_File', 'table.db' or die;
$table{color} = 'ochre';
END
    run -0 run_with_module Perl 'perl store.pl && db_dump -p table.db && ldd "$(find "$EBROOTPERL" -name DB_File.so)"'
    assert_output_contains " ochre" "=> $SOFTWARE/DB/"
}

@test "FreeType renders a glyph" {
    printf '%s\n' 'STARTFONT 2.1' 'FONT bar' 'SIZE 1 72 72' 'FONTBOUNDINGBOX 8 1 0 0' 'CHARS 1' 'STARTCHAR bar' \
        'ENCODING 45' 'SWIDTH 8000 0' 'DWIDTH 8 0' 'BBX 8 1 0 0' BITMAP A5 ENDCHAR ENDFONT >bar.bdf
    cat >draw.c <<'END'
#include <ft2build.h>
#include FT_FREETYPE_H
int main(void) {
    FT_Library library;
    FT_Face face;
    if (FT_Init_FreeType(&library) || FT_New_Face(library, "bar.bdf", 0, &face) || FT_Load_Glyph(face, 1, FT_LOAD_RENDER))
        return 1;
    printf("row %X\n", face->glyph->bitmap.buffer[0]);
}
END
    run -0 run_with_module freetype 'gcc draw.c -lfreetype -o draw && ./draw && ldd draw && echo "${CPATH%%:*}"'
    assert_output_contains "row A5" "libfreetype.so.6 => $SOFTWARE/freetype/" /include/freetype2
}
