#!/bin/bash
#SBATCH --job-name=osu-collective
#SBATCH --ntasks=2
#SBATCH --time=00:10:00
# Collective operations over all of the job's ranks: sbatch --ntasks=N sets how many.
# Run it with bash or with sbatch. Its arguments go to each benchmark.
set -eo pipefail

# shellcheck source=/dev/null
command -v module >/dev/null || . "${MODULESHOME:-/usr/share/lmod/lmod}/init/bash"
%(module_commands)s

for benchmark in osu_bcast osu_allreduce osu_alltoall; do
    mpirun --oversubscribe -np "${SLURM_NTASKS:-2}" "$benchmark" "$@"
done
