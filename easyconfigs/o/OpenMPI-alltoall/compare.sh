#!/bin/bash
#SBATCH --job-name=compare-alltoall
#SBATCH --ntasks=4
#SBATCH --time=00:10:00
# Times MPI_Alltoall with each algorithm of the OpenMPI that you have loaded.
# Run it with bash or with sbatch. Its arguments are message sizes, in bytes for each peer.
set -eo pipefail

# shellcheck source=/dev/null
command -v module >/dev/null || . "${MODULESHOME:-/usr/share/lmod/lmod}/init/bash"
%(module_commands)s

if ! command -v ompi_info >/dev/null; then
    echo "Load the OpenMPI that you want to measure first." >&2
    exit 1
fi
(($#)) || set -- 8 256 8192 262144

# The program is built in the current directory instead of TMPDIR, because every node must be able to read it.
work_directory=$(mktemp -d "$PWD/compare-alltoall.XXXXXX")
trap 'rm -rf "$work_directory"' EXIT
mpicc -O2 "$ALLTOALL_EXAMPLES/time-alltoall.c" -o "$work_directory/time-alltoall"

print_row() { # TITLE CELL...
    printf '%-12s' "$1"
    printf ' %12s' "${@:2}"
    echo
}

ranks=${SLURM_NTASKS:-4}
echo "Microseconds for a call on $ranks ranks, under $(command -v mpirun)"
print_row bytes "$@"
unset OMPI_MCA_coll_tuned_dynamic_rules_filename
algorithms=(default linear pairwise bruck linear_sync) # in the order of OpenMPI's numbers
for id in "${!algorithms[@]}"; do
    OMPI_MCA_coll_tuned_alltoall_algorithm=$id mpirun --oversubscribe -np "$ranks" "$work_directory/time-alltoall" "$@" \
        >"$work_directory/times"
    mapfile -t times <"$work_directory/times"
    print_row "${algorithms[id]}" "${times[@]}"
done
