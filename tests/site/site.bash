# shellcheck shell=bash
# Sets up a user's shell on the mock site. Call setup_mock_site after setup_test_root.

setup_mock_site() { # [--modules-only]
    local name
    for name in $(compgen -e); do
        case $name in
        LUMI_* | CRAY* | PE_* | SLURM_* | SBATCH_* | SALLOC_* | EB_LITE_USER_* | EBLITE_PREFIX | EBLITE_ROBOT_PATHS)
            unset "$name"
            ;;
        esac
    done
    SITE=$TEST_ROOT/site
    [[ -d $SITE ]] || "$PROJECT/tests/site/mock/make-site.sh" "$SITE" "$@"
    export SITE EBU_USER_PREFIX=$TEST_ROOT/project/EasyBuild LMOD_PACKAGE_PATH=$SITE/stack/LMOD
    export MODULEPATH=$PROJECT/modules:$SITE/modules/SoftwareStack:$SITE/cray/modulefiles/core
    # A login on LUMI starts with Cray's own compiler and MPI.
    module -q load craype-x86-rome PrgEnv-cray
}

list_loaded_modules() {
    tr : '\n' <<<"$LOADEDMODULES"
}
