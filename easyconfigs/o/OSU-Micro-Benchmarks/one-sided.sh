#!/bin/bash
#SBATCH --job-name=osu-one-sided
#SBATCH --ntasks=2
#SBATCH --time=00:10:00
# One-sided put and get between two ranks. With sbatch --nodes=2, that is between two nodes.
# Run it with bash or with sbatch. Its arguments go to each benchmark.
set -eo pipefail

# shellcheck source=/dev/null
command -v module >/dev/null || . "${MODULESHOME:-/usr/share/lmod/lmod}/init/bash"
%(module_commands)s

for benchmark in osu_put_latency osu_get_latency osu_put_bw; do
    mpirun --oversubscribe -np 2 "$benchmark" "$@"
done
