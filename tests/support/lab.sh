#!/bin/bash
# A throw-away Slurm cluster and sshd on loopback, kept entirely under DIR.  Needs root.
#
#   lab.sh up DIR                 start everything, return when nodes are idle and ssh answers
#   lab.sh down DIR               cancel jobs, stop what `up` started (by pid)
#   lab.sh run DIR USER CMD...    run CMD inside the lab as USER (root, laptop, alice, bob, ...)
#   lab.sh start|stop DIR NAME    one daemon: slurmctld, slurmd-NODE, slurmdbd, sshd
#
# Switches for `up` (environment):
#   LAB_PREFIX=/usr   where Slurm is installed
#   LAB_DBD=1         MariaDB + slurmdbd, and gres/gpu in AccountingStorageTRES
#   LAB_TRES=...      with LAB_DBD: another AccountingStorageTRES
#   LAB_CGROUP=1      proctrack/cgroup + task/cgroup with ConstrainDevices (cgroup v1; one such lab at a time)
#   LAB_MEMORY=1      with LAB_CGROUP: a job that passes its memory is killed
#   LAB_BIG=2000      that many nodes with no slurmd behind them, instead of the small cluster
#   LAB_EXTRA='...'   more slurm.conf lines; one that sets a key the lab also sets takes its place
#   LAB_NODES='...'   other nodes, one a line: NAME GRES|- [slurm.conf's node settings]
#   LAB_PARTITIONS=.. with LAB_NODES: their PartitionName lines
#   LAB_USERS='a b'   more users
#   LAB_ACCOUNTS=...  with LAB_DBD: sacctmgr commands, one a line, in place of the usual accounts
#
# The lab lives in its own mount and network namespaces.  The first lets it show made-up users in
# /etc/passwd without touching the real file; the second has only `lo`, so fixed ports never
# collide and nothing (srun listens on 0.0.0.0) is reachable from outside.
# As user `laptop`, `ssh hpc` logs in as alice; `ssh hpc-bob`, `hpc-tcsh`, `hpc-fish`, `hpc-zsh` as others.
#
# Prolog and Epilog also run DIR/run/hook, if it is there, with "prolog" or "epilog".
# Single quotes below hold text for another shell.
# shellcheck disable=SC2016
set -eu
verb=${1:?up|down|run|start|stop}; D=$(realpath -m "${2:?DIR}"); shift 2
self=$(realpath "$0")
# shellcheck source=/dev/null
[ "$verb" != up ] && [ -f "$D/settings" ] && . "$D/settings"
: "${LAB_PREFIX:=/usr}" "${LAB_DBD:=0}" "${LAB_CGROUP:=0}" "${LAB_BIG:=0}" "${LAB_EXTRA:=}"
: "${LAB_NODES:=}" "${LAB_PARTITIONS:=}" "${LAB_USERS:=}" "${LAB_ACCOUNTS:=}"
LABPATH=$D/bin:$LAB_PREFIX/bin:$LAB_PREFIX/sbin:/usr/bin:/bin:/usr/sbin:/sbin

# name  gres  (8 CPUs on 2 sockets and 16000 MB each; the host need not have them)
NODES='a1 gpu:a100:4
a2 gpu:a100:4
v1 gpu:2
x1 gpu:a100:2,gpu:v100:2
m1 gpu:1g.10gb:4,gpu:3g.40gb:1
s1 gpu:t4:2,shard:8
p1 gpu:t4:2,mps:200
k1 gpu:l40:2,gpumem:no_consume:48G,gpu_mem:96000
h1 gpu:h100:2
c1 -'
NODES=${LAB_NODES:-$NODES}

inside() { # USER CMD...
  local u=$1 line; shift
  line=$(grep "^$u:" "$D/etc/passwd"); IFS=: read -r _ _ uid gid _ home _ <<<"$line"
  [ "$u" = root ] && home=$D
  nsenter -t "$(cat "$D/run/holder.pid")" -m -n --wd="$home" setpriv --reuid "$uid" --regid "$gid" --init-groups \
    env -i PATH="$LABPATH" HOME="$home" USER="$u" LOGNAME="$u" LANG=C.UTF-8 SLURM_CONF="$D/etc/slurm.conf" "$@"
}
await() { # WHAT CMD...
  local what=$1 end=$((SECONDS + 30)); shift
  until "$@" >/dev/null 2>&1; do
    [ $SECONDS -lt $end ] || { echo "lab: gave up waiting for $what; see $D/log" >&2; return 1; }
    sleep 0.1
  done
}
alive() { [ -e "/proc/$1" ] && ! grep -qs '^State:.Z' "/proc/$1/status"; }
spawn() { # NAME CMD...   (in the foreground, so the recorded pid is the daemon's own)
  local n=$1; shift
  inside root setsid sh -c 'echo $$ >"$0"; exec "$@"' "$D/run/$n.pid" "$@" >>"$D/log/$n.out" 2>&1 </dev/null &
}
start() {
  case $1 in
    munged) spawn munged munged -F -f --socket="$D/run/munge.sock" --key-file="$D/etc/munge.key" \
              --pid-file="$D/run/munged.own" --seed-file="$D/run/munge.seed" ;;
    mariadb) spawn mariadb mariadbd --no-defaults --user=root --datadir="$D/db" --tmpdir="$D/run" --socket="$D/run/db.sock" \
              --bind-address=127.0.0.1 --port=13306 --skip-grant-tables --innodb-log-file-size=8M \
              --innodb-flush-log-at-trx-commit=0 ;;
    slurmdbd) spawn slurmdbd slurmdbd -D ;;
    slurmctld) spawn slurmctld slurmctld -D ;;
    slurmd-*) spawn "$1" slurmd -D -N "${1#slurmd-}" ;;
    sshd) spawn sshd /usr/sbin/sshd -D -e -f "$D/etc/sshd_config" ;;
  esac
}
# Ours all live in the lab's namespace. A process whose namespace cannot be read is a stranger.
is_ours() {
  local theirs
  theirs=$(readlink "/proc/$1/ns/net" 2>/dev/null) && [ "$theirs" = "$(cat "$D/run/netns")" ]
}
stop() {
  local n pid pids=
  for n; do
    pid=$(cat "$D/run/$n.pid" 2>/dev/null) || continue
    rm -f "$D/run/$n.pid"
    is_ours "$pid" || continue
    kill "$pid" 2>/dev/null && pids="$pids $pid"
  done
  for pid in $pids; do
    for _ in $(seq 100); do alive "$pid" || continue 2; sleep 0.1; done
    kill -9 "$pid" 2>/dev/null || true
  done
}

write_users() {
  cp /etc/passwd /etc/group "$D/etc/"
  local id=61000 spec u more=()
  for u in $LAB_USERS; do more+=("$u:/bin/bash"); done
  for spec in laptop:/bin/bash alice:/bin/bash bob:/bin/bash carol:/bin/bash tina:/usr/bin/tcsh finn:/usr/bin/fish zoe:/usr/bin/zsh \
    "${more[@]}"; do
    u=${spec%%:*}; id=$((id + 1))
    echo "$u:*:$id:$id::$D/home/$u:${spec#*:}" >>"$D/etc/passwd"
    echo "$u:x:$id:" >>"$D/etc/group"
    mkdir -p "$D/home/$u/.ssh"
    [ "$u" = laptop ] || cp "$D/etc/client_key.pub" "$D/home/$u/.ssh/authorized_keys"
  done
  echo "vip:x:61100:carol" >>"$D/etc/group"
  local ssh=$D/home/laptop/.ssh
  cp "$D/etc/client_key" "$ssh/key"
  echo "[127.0.0.1]:12222 $(cut -d' ' -f1,2 "$D/etc/host_key.pub")" >"$ssh/known_hosts"
  for spec in hpc:alice hpc-bob:bob hpc-tcsh:tina hpc-fish:finn hpc-zsh:zoe; do
    printf 'Host %s\n  User %s\n' "${spec%:*}" "${spec#*:}"
  done >"$ssh/config"
  printf 'Host hpc*\n  HostName 127.0.0.1\n  Port 12222\n  IdentityFile %s\n  IdentitiesOnly yes\n  UserKnownHostsFile %s\n' \
    "$ssh/key" "$ssh/known_hosts" >>"$ssh/config"
  awk -F: '$3 > 61000 && $3 < 61100 {print $3 ":" $4, $6}' "$D/etc/passwd" | while read -r o h; do chown -R "$o" "$h"; done
}

write_conf() {
  cat >"$D/etc/sshd_config" <<E
ListenAddress 127.0.0.1:12222
HostKey $D/etc/host_key
PidFile none
UsePAM no
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
AllowUsers alice bob carol tina finn zoe $LAB_USERS
SetEnv SLURM_CONF=$D/etc/slurm.conf PATH=$LABPATH
E
  # Prints the cards this process may open: all of the node's without ConstrainDevices, else the step's.
  # Each is idle at this instant, and was 77% busy over the last 14 s.
  cat >"$D/bin/nvidia-smi" <<E
#!/bin/sh
seen=0
for dev in $D/dev/\${SLURMD_NODENAME:-none}/nvidia*; do
  ( : <"\$dev" ) 2>&1 | grep -q 'not permitted' && continue
  [ -e "\$dev" ] || continue
  if [ "\$1" = -q ]; then
    printf 'GPU 00000000:0%s:00.0\n    GPU Utilization Samples\n        Avg : 77 %%\n' "\$seen"
  else
    echo "\$seen, Fake GPU \$SLURMD_NODENAME/\${dev##*nvidia}, 20480, 81920, 0"
  fi
  seen=\$((seen + 1))
done
[ \$seen -gt 0 ] || { echo "No devices were found"; exit 6; }
E
  for f in prolog epilog; do
    printf '#!/bin/sh\necho "%s $SLURMD_NODENAME job=$SLURM_JOB_ID gpus=$SLURM_JOB_GPUS" >>%s/log/hooks\n[ ! -e %s/run/slow-%s ] || /bin/sleep 20\n' \
      $f "$D" "$D" $f >"$D/bin/$f"
    printf '[ ! -x %s/run/hook ] || exec %s/run/hook %s\n' "$D" "$D" $f >>"$D/bin/$f"
  done
  chmod 755 "$D"/bin/*
  local conf=$D/etc/slurm.conf
  cat >"$conf" <<E
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$D/run/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$D/state
SlurmdSpoolDir=$D/spool/%n
SlurmctldPidFile=$D/run/slurmctld.own
SlurmdPidFile=$D/run/slurmd-%n.own
SlurmdLogFile=$D/log/slurmd-%n.log
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
GresTypes=gpu,shard,mps,gpumem,gpu_mem
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=2,sched_min_interval=0
MpiDefault=none
MailProg=/bin/true
RebootProgram=/bin/true
ReturnToService=2
KillWait=1
MaxArraySize=10001
MaxJobCount=200000
# The nodes share one munged, which would take a message forwarded between them for a replay.
TreeWidth=1000
Prolog=$D/bin/prolog
Epilog=$D/bin/epilog
E
  if [ "$LAB_CGROUP" = 1 ]; then
    printf 'ProctrackType=proctrack/cgroup\nTaskPlugin=task/cgroup\n' >>"$conf"
    printf 'CgroupPlugin=cgroup/v1\nConstrainDevices=yes\n' >"$D/etc/cgroup.conf"
    [ "${LAB_MEMORY:-0}" = 0 ] || printf 'ConstrainRAMSpace=yes\nConstrainSwapSpace=yes\n' >>"$D/etc/cgroup.conf"
  else
    printf 'ProctrackType=proctrack/linuxproc\n' >>"$conf"
    printf 'CgroupPlugin=cgroup/v1\n' >"$D/etc/cgroup.conf"
  fi
  if [ "$LAB_DBD" = 1 ]; then
    cat >>"$conf" <<E
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=16819
AccountingStoragePass=$D/run/munge.sock
AccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=${LAB_TRES:-gres/gpu,gres/gpu:a100,gres/shard,gres/mps}
E
    cat >"$D/etc/slurmdbd.conf" <<E
AuthType=auth/munge
AuthInfo=socket=$D/run/munge.sock
DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort=16819
CommunicationParameters=NoInAddrAny
SlurmUser=root
PidFile=$D/run/slurmdbd.own
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=13306
StorageUser=root
E
    chmod 600 "$D/etc/slurmdbd.conf"
  fi
  : >"$D/etc/gres.conf"
  if [ "$LAB_BIG" != 0 ]; then
    # Cloud nodes that are powered down count as usable; SlurmdTimeout=0 stops the pings.
    cat >>"$conf" <<E
SlurmdTimeout=0
PrivateData=cloud
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=86400
ResumeTimeout=30000
ResumeRate=0
NodeName=DEFAULT Sockets=2 CoresPerSocket=32 ThreadsPerCore=1 RealMemory=1000000 Gres=gpu:a100:8 Features=a100,ib,nvlink
E
    local i
    for i in $(seq "$LAB_BIG"); do
      printf 'NodeName=g%05d NodeAddr=127.0.0.1 Port=%d State=CLOUD\n' "$i" $((20000 + i))
    done >>"$conf"
    printf 'PartitionName=gpu Nodes=ALL Default=YES MaxTime=2-0\nPartitionName=preempt Nodes=ALL\n' >>"$conf"
  else
    local port=17000 minor=0 node gres shape item n
    while read -r node gres shape; do
      port=$((port + 1)); n=0; mkdir -p "$D/dev/$node" "$D/spool/$node"
      echo "NodeName=$node NodeAddr=127.0.0.1 Port=$port ${shape:-Sockets=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=16000} $([ "$gres" = - ] || echo "Gres=$gres")" >>"$conf"
      for item in ${gres//,/ }; do
        IFS=: read -r name a b <<<"$item"
        case $name in
          gpu) for _ in $(seq "${b:-$a}"); do
                 # major 240 is set aside for local use: no driver answers, but cgroups can tell the cards apart
                 mknod -m 666 "$D/dev/$node/nvidia$n" c 240 $((minor++))
                 cores=; [ "$node" = a1 ] && cores=" Cores=$((n < 2 ? 0 : 4))-$((n < 2 ? 3 : 7))"
                 echo "NodeName=$node Name=gpu${b:+ Type=$a} File=$D/dev/$node/nvidia$n$cores"; n=$((n + 1))
               done ;;
          shard|mps) echo "NodeName=$node Name=$name Count=$a" ;;
          gpumem|gpu_mem) echo "NodeName=$node Name=$name Count=${b:-$a} Flags=CountOnly" ;;
        esac
      done >>"$D/etc/gres.conf"
    done <<<"$NODES"
    [ -z "$LAB_PARTITIONS" ] || printf '%s\n' "$LAB_PARTITIONS" >>"$conf"
    [ -n "$LAB_PARTITIONS" ] || cat >>"$conf" <<E
PartitionName=gpu Nodes=a1,a2 Default=YES MaxTime=2-0
PartitionName=all Nodes=a1,a2,v1,x1
PartitionName=v100 Nodes=v1
PartitionName=mig Nodes=m1
PartitionName=shared Nodes=s1,p1
PartitionName=l40 Nodes=k1
PartitionName=vip Nodes=h1 AllowGroups=vip
PartitionName=secret Nodes=x1 Hidden=YES
PartitionName=cpu Nodes=c1
E
  fi
  local key
  while IFS='=' read -r key _; do
    case $key in
      '' | NodeName | PartitionName | NodeSet | DownNodes | Prolog | Epilog) ;;
      *) sed -i "/^$key=/d" "$conf" ;;
    esac
  done <<<"$LAB_EXTRA"
  printf '%s\n' "$LAB_EXTRA" >>"$conf"
}
all_idle() { [ "$(inside root sinfo -a -h -o %T | sort -u)" = idle ]; }
no_jobs() { [ -z "$(inside root squeue -a -h -o %i)" ]; }

case $verb in
up)
  [ ! -e "$D" ] || { echo "lab: $D exists; give a new directory" >&2; exit 2; }
  mkdir -p "$D"/{etc,run,log,state,spool,bin,dev,home}
  declare -p LAB_PREFIX LAB_DBD LAB_CGROUP LAB_BIG LAB_NODES >"$D/settings"
  trap '"$self" down "$D"' EXIT
  ssh-keygen -q -t ed25519 -N '' -C lab -f "$D/etc/host_key"
  ssh-keygen -q -t ed25519 -N '' -C lab -f "$D/etc/client_key"
  (umask 077; head -c 128 /dev/urandom >"$D/etc/munge.key")
  write_users; write_conf
  # 127.0.0.2: with no address but 127.0.0.1, getaddrinfo(AI_ADDRCONFIG) fails and Slurm cannot resolve even that.
  setsid -f unshare -m -n sh -ec 'ip link set lo up; ip addr add 127.0.0.2/8 dev lo; mount --bind $0/etc/passwd /etc/passwd; mount --bind $0/etc/group /etc/group
    mount -t tmpfs -o mode=755 tmpfs /run; mkdir /run/sshd
    readlink /proc/self/ns/net >$0/run/netns; echo $$ >$0/run/holder.pid; exec sleep infinity' "$D" >"$D/log/holder.out" 2>&1 </dev/null
  await namespaces test -s "$D/run/holder.pid"
  start munged; start sshd
  await munged test -S "$D/run/munge.sock"
  if [ "$LAB_DBD" = 1 ]; then
    inside root mariadb-install-db --no-defaults --user=root --datadir="$D/db" --tmpdir="$D/run" --skip-test-db --innodb-log-file-size=8M >"$D/log/db-install.out" 2>&1
    start mariadb; await mariadb inside root mariadb-admin --no-defaults -S "$D/run/db.sock" ping
    start slurmdbd; await slurmdbd inside root sacctmgr -n list cluster
    inside root sacctmgr -i add cluster lab >"$D/log/sacctmgr.out" 2>&1 || true
    inside root xargs -L 1 sacctmgr -i >>"$D/log/sacctmgr.out" 2>&1 <<<"${LAB_ACCOUNTS:-add account physics,biology
add user alice,bob,tina,finn,zoe account=physics
add user carol account=biology}" || { echo "lab: sacctmgr failed; see $D/log" >&2; exit 1; }
  fi
  start slurmctld
  await slurmctld inside root sh -c 'ss -Hltn sport = :16817 | grep -q .'
  if [ "$LAB_BIG" = 0 ]; then
    while read -r node _; do start "slurmd-$node"; done <<<"$NODES"
    await "idle nodes" all_idle
  fi
  await ssh inside laptop ssh -o BatchMode=yes hpc sinfo
  trap - EXIT ;;
down)
  [ -s "$D/run/holder.pid" ] || exit 0
  if [ -s "$D/run/slurmctld.pid" ] && [ "$LAB_BIG" = 0 ]; then
    rm -f "$D"/run/slow-*
    inside root sh -c 'squeue -a -h -o %F | sort -u | xargs -r scancel' 2>/dev/null || true
    await "jobs to end" no_jobs || true
  fi
  daemons=()
  while read -r node _; do daemons+=("slurmd-$node"); done <<<"$NODES"
  stop "${daemons[@]}" sshd slurmctld
  stop slurmdbd; stop mariadb munged
  # whatever is left in the lab's own namespace was started through it (ssh masters, slurmstepd)
  for p in /proc/[0-9]*; do
    ! is_ours "${p#/proc/}" || kill -9 "${p#/proc/}" 2>/dev/null || true
  done
  if [ "$LAB_CGROUP" = 1 ]; then
    while read -r node _; do find /sys/fs/cgroup/*/"slurm_$node" -depth -type d -delete 2>/dev/null || true; done <<<"$NODES"
  fi
  rm -f "$D/run/holder.pid" ;;
run) inside "$@" ;;
start) start "$1" ;;
stop) stop "$1" ;;
*) echo "lab: unknown verb $verb" >&2; exit 2 ;;
esac
