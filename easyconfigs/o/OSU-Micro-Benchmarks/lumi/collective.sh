#!/bin/bash
#SBATCH --job-name=osu-collective
#SBATCH --partition=standard
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --time=00:10:00
# Collective operations over all ranks. sbatch --nodes and --ntasks-per-node set how many.
# Submit it with sbatch -A <project>. Its arguments go to each benchmark.
set -eo pipefail

# shellcheck source=/dev/null
command -v module >/dev/null || . "${MODULESHOME:-/usr/share/lmod/lmod}/init/bash"
%(module_commands)s

for benchmark in osu_bcast osu_allreduce osu_alltoall; do
    srun "$benchmark" --full --message-size 4:1048576 "$@"
done
