#!/bin/bash
#SBATCH --job-name=pingpong
#SBATCH --ntasks=2
#SBATCH --time=00:02:00
# Run it with bash or with sbatch.
set -eo pipefail

# shellcheck source=/dev/null
command -v module >/dev/null || . "${MODULESHOME:-/usr/share/lmod/lmod}/init/bash"
module use '%(modulepath)s'
module load '%(module_name)s'

mpirun --allow-run-as-root --oversubscribe -np 2 pingpong
