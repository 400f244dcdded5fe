#!/bin/bash
#SBATCH --job-name=osu-one-sided
#SBATCH --partition=standard
#SBATCH --nodes=2
#SBATCH --ntasks=2
#SBATCH --time=00:10:00
# One-sided put and get between two nodes. With sbatch --nodes=1, that is within a node.
# Submit it with sbatch -A <project>. Its arguments go to each benchmark.
set -eo pipefail

# shellcheck source=/dev/null
command -v module >/dev/null || . "${MODULESHOME:-/usr/share/lmod/lmod}/init/bash"
%(module_commands)s

for benchmark in osu_put_latency osu_get_latency osu_put_bw; do
    srun "$benchmark" --win-options allocate --sync-option flush "$@"
done
