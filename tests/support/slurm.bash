# shellcheck shell=bash
# Runs a real Slurm cluster as the current user, on loopback. All of its nodes are this host.

# Prints the first of PORT_COUNT consecutive ports that no other cluster listens on.
find_free_ports() { # PORT_COUNT
    local port listeners
    while true; do
        port=$((20000 + RANDOM % 10000))
        listeners=$(ss --no-header --listening --tcp "sport >= :$port and sport < :$((port + $1))") || return
        [[ -n $listeners ]] || break
    done
    echo "$port"
}

start_slurm() { # [NODES [PARTITION]]
    local state=$TEST_ROOT/slurm nodes=${1:-1} user host node port
    port=$(find_free_ports $((nodes + 1)))
    user=$(id -un) host=$(hostname -s)
    rm -rf "$state"
    mkdir -p "$state/controller"
    (umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
    export SLURM_CONF=$state/slurm.conf PATH=$PATH:/usr/sbin
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$state/munge.socket,cred_expire=10
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/%n
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=2
END
    for ((node = 1; node <= nodes; node++)); do
        mkdir "$state/node$node"
        echo "NodeName=node$node NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + node)) CPUs=4"
    done >>"$SLURM_CONF"
    printf '%s\n' "PartitionName=${2:-test} Nodes=ALL Default=YES State=UP" "${SLURM_SETTINGS:-}" >>"$SLURM_CONF"
    SLURM_PIDS=()
    start_daemon munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
        --pid-file="$state/munge.pid" --seed-file="$state/munge.seed"
    wait_until test -S "$state/munge.socket"
    start_daemon slurmctld -D
    for ((node = 1; node <= nodes; node++)); do
        start_daemon slurmd -D -N "node$node"
    done
    wait_until nodes_are_idle
}

start_daemon() {
    "$@" >>"$TEST_ROOT/slurm/daemons.log" 2>&1 3>&- &
    SLURM_PIDS+=($!)
}

nodes_are_idle() {
    [[ $(sinfo -h -o %t 2>/dev/null | sort -u) == idle ]]
}

wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) ||
            fail "timed out waiting for: $*; Slurm's log: $(cat "$TEST_ROOT/slurm/daemons.log")" || return
        sleep 0.2
    done
}

# Simulates a power failure: kills the node's slurmd, slurmstepd processes and jobs at the same time.
kill_node() { # NAME
    local pid children pids=()
    for pid in $(pgrep -u "$UID" 'slurmd|slurmstepd'); do
        find "/proc/$pid/cwd" "/proc/$pid/fd" -lname "$TEST_ROOT/slurm/$1*" 2>/dev/null | grep -q . && pids+=("$pid")
    done
    pids+=("$(<"$TEST_ROOT/slurm/$1.pid")")
    for ((pid = 0; pid < ${#pids[@]}; pid++)); do
        kill -STOP "${pids[pid]}" 2>/dev/null || continue
        mapfile -t children < <(pgrep -P "${pids[pid]}")
        pids+=("${children[@]}")
    done
    kill -KILL "${pids[@]}" 2>/dev/null || true
    rm -r "$TEST_ROOT/slurm/$1"
}

job_queue_is_empty() {
    [[ -z $(squeue -h 2>/dev/null) && -z $(find "$TEST_ROOT"/slurm/node* -type s) ]]
}

# A job step outlives the daemons if they stop before it has reported to them.
stop_slurm() {
    local status=0
    if sinfo &>/dev/null; then
        scancel --me
        wait_until job_queue_is_empty || status=$?
    fi
    kill -KILL "${SLURM_PIDS[@]}" 2>/dev/null || true
    wait "${SLURM_PIDS[@]}" 2>/dev/null || true
    return "$status"
}
