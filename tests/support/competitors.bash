# shellcheck shell=bash
# Locates and runs checkouts of EasyBuild, Spack and LUMI's repositories, for the comparisons and the benchmark.

# Sets a variable for each kind of checkout, which is empty if none was given.
find_checkouts() { # DIRECTORY...
    local checkout
    export EB_FRAMEWORK='' EB_EASYBLOCKS='' EB_EASYCONFIGS='' LUMI_REPOSITORIES='' SPACK_CHECKOUT='' SPACK_PACKAGES=''
    for checkout; do
        checkout=$(realpath -m "$checkout")
        if [[ -d $checkout/easybuild/framework ]]; then
            EB_FRAMEWORK=$checkout
        elif [[ -d $checkout/easybuild/easyblocks/generic && ! -d $checkout/easybuild/easyconfigs ]]; then
            EB_EASYBLOCKS=$checkout
        elif [[ -d $checkout/easybuild/easyconfigs && -f $checkout/setup.py ]]; then
            EB_EASYCONFIGS=$checkout
        elif [[ -d $checkout/easybuild/easyconfigs ]]; then
            LUMI_REPOSITORIES+="${LUMI_REPOSITORIES:+ }$checkout"
        elif [[ -x $checkout/bin/spack ]]; then
            SPACK_CHECKOUT=$checkout
        elif [[ -d $checkout/repos/spack_repo/builtin ]]; then
            SPACK_PACKAGES=$checkout
        else
            echo "$checkout is not an EasyBuild, LUMI or Spack checkout" >&2
            return 2
        fi
    done
    export PYTHONPATH=$EB_FRAMEWORK:$EB_EASYBLOCKS EASYBUILD_ALLOW_USE_AS_ROOT_AND_ACCEPT_CONSEQUENCES=1
}

# Runs COMMAND in a network namespace that has only a loopback interface, which MPI needs.
run_offline() { # COMMAND...
    local user_options=() drop_capabilities=()
    if ((EUID != 0)); then
        user_options=(--map-current-user --keep-caps)
        drop_capabilities=(setpriv --inh-caps=-all --ambient-caps=-all)
    fi
    # shellcheck disable=SC2016 # the inner shell expands these
    unshare --net "${user_options[@]}" sh -c 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"' - \
        "${drop_capabilities[@]}" "$@"
}

# Like run_offline, but with Lmod initialized and a minimal environment.
run_isolated() { # [NAME=VALUE...] COMMAND...
    # shellcheck disable=SC2016 # the inner shell expands these
    run_offline env -i LANG=C.UTF-8 PATH="$PATH" \
        PYTHONPATH="${PYTHONPATH:-}" EASYBUILD_ALLOW_USE_AS_ROOT_AND_ACCEPT_CONSEQUENCES=1 \
        LMOD_CMD="${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod}" \
        bash -c '. "${LMOD_CMD%/*}/../init/bash" && exec env "$@"' - "$@" </dev/null
}

# Creates the directory NAME under COMPAT_WORK. If that is unset, it becomes a temporary directory that is removed on exit.
make_compat_directory() { # NAME
    if [[ -z ${COMPAT_WORK:-} ]]; then
        COMPAT_WORK=$(mktemp -d)
        trap 'rm -rf "$COMPAT_WORK"' EXIT
    fi
    mkdir -p "$COMPAT_WORK/$1"
}
