#!/bin/bash
# Configures Spack to use its packages and directories outside the checkouts, and prints the versions of Spack and
# its solver. All other settings keep Spack's defaults. run.sh runs this script.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

recreate_directories "$spack_state"/{config,installs}
cd "$spack_state/config"
echo "repos:: {builtin: '$SPACK_PACKAGES/repos/spack_repo/builtin'}" >repos.yaml
echo "concretizer: {concretization_cache: {url: '$spack_state/solves'}}" >concretizer.yaml
# Bootstrapping and mirrors would only fail without network access.
echo "bootstrap: {enable: false}" >bootstrap.yaml
echo "mirrors:: {}" >mirrors.yaml
cat >config.yaml <<END
config:
  install_tree: {root: '$spack_state/installs/software'}
  source_cache: '$spack_state/installs/sources'
  build_stage: ['$spack_state/installs/stage']
  license_dir: '$spack_state/installs/licenses'
END

"${spack[@]}" --version
"${SPACK_PYTHON:-python3}" -c \
    'import clingo, platform; print("Python", platform.python_version(), "with clingo", clingo.__version__)'
"${spack[@]}" compiler find --scope user >&2
