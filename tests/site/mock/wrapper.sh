#!/bin/sh
# A mock of cc, CC and ftn: GCC, with the libraries whose modules are loaded. To show a test how a file was
# linked, it defines the symbol craype_<target>, and craype_with_<library> for each library.
if [ "$PE_ENV" != GNU ] || [ -z "$GCC_PATH" ]; then
    echo "$0: this mock needs PrgEnv-gnu and gcc loaded" >&2
    exit 1
fi

bindings=
case ${0##*/} in
cc) compiler=gcc ;;
CC) compiler=g++ ;;
ftn) compiler=gfortran bindings=-lmpifort_gnu ;;
esac

target=${CRAY_CPU_TARGET:-none}
set -- "$@" "-Wl,--defsym=craype_${target#x86-}=0" -Wl,--push-state,--as-needed
case :$PE_PKGCONFIG_LIBS: in *:libsci:*)
    set -- "$@" "-L$CRAY_LIBSCI_PREFIX_DIR/lib" -lsci_gnu -Wl,--defsym=craype_with_libsci=0
    ;;
esac
case :$PE_PKGCONFIG_LIBS: in *:mpich:*)
    set -- "-I$CRAY_MPICH_DIR/include" "$@" "-L$CRAY_MPICH_DIR/lib" $bindings -lmpi_gnu -Wl,--defsym=craype_with_mpich=0
    ;;
esac
exec "$GCC_PATH/bin/$compiler" "$@" -Wl,--pop-state
