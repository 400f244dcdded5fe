#!/bin/bash
#SBATCH --job-name=osu-point-to-point
#SBATCH --partition=standard
#SBATCH --nodes=2
#SBATCH --ntasks=2
#SBATCH --time=00:10:00
# Latency and bandwidth between two nodes. With sbatch --nodes=1, that is within a node.
# Submit it with sbatch -A <project>. Its arguments go to each benchmark.
set -eo pipefail

# shellcheck source=/dev/null
command -v module >/dev/null || . "${MODULESHOME:-/usr/share/lmod/lmod}/init/bash"
%(module_commands)s

for benchmark in osu_latency osu_bw osu_bibw; do
    srun "$benchmark" --message-size 1:4194304 "$@"
done
