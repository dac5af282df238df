#!/bin/bash
# A busy university cluster, on lab.sh.  Needs root.  LAB_PREFIX chooses the Slurm.
#
#   campus.sh up DIR      start it and fill it with jobs
#   campus.sh down DIR    stop it
#   lab.sh run DIR USER CMD...    as for any lab; `ssh hpc` is alice
#
# 21 nodes: 100 whole cards of five types, one node of MIG slices, two without GPUs.
# Ten partitions that overlap.  The chen and garcia groups own nodes and come first there.  Jobs in `scavenger` run
# on any card and are requeued when another partition wants it.  About 60 jobs run and 100 wait, in fair-share order.
# The V100 nodes get new firmware in 30 hours, and everything stops for maintenance in five days.
# alice (accounts physics and chen) has a running job, an array of which half failed, and a chain of dependencies.
# The scheduler and backfill run every second, not every minute and half minute.  Backfill plans two weeks ahead;
# CAMPUS_BACKFILL gives it other settings, such as bf_window=1440,bf_max_job_user=3.
#
# Single quotes below hold text for another shell.
# shellcheck disable=SC2016
set -eu
verb=${1:?up|down}; D=$(realpath -m "${2:?DIR}")
lab=$(dirname "$(realpath "$0")")/lab.sh
[ "$verb" = up ] || exec "$lab" "$verb" "$D" "${@:3}"

nodes() { # PREFIX COUNT GRES SETTINGS
  for i in $(seq "$2"); do printf '%s%02d %s Sockets=2 %s\n' "$1" "$i" "$3" "$4"; done
}
LAB_NODES=$(
  nodes gpu-a 8 gpu:nvidia_a100-sxm4-80gb:4 'CoresPerSocket=16 ThreadsPerCore=2 RealMemory=512000 MemSpecLimit=12000 Features=a100,ib'
  nodes gpu-h 2 gpu:nvidia_h100_80gb_hbm3:8 'CoresPerSocket=32 ThreadsPerCore=2 RealMemory=1024000 CoreSpecCount=4 MemSpecLimit=24000 Features=h100,ib'
  nodes gpu-l 2 gpu:nvidia_l40s:8 'CoresPerSocket=32 ThreadsPerCore=1 RealMemory=512000 Features=l40s'
  nodes gpu-v 3 gpu:tesla_v100-sxm2-32gb:4 'CoresPerSocket=20 ThreadsPerCore=1 RealMemory=384000 Features=v100,ib'
  nodes gpu-m 1 gpu:nvidia_a100_3g.40gb:4,gpu:nvidia_a100_1g.10gb:14 'CoresPerSocket=16 ThreadsPerCore=2 RealMemory=512000 Features=mig'
  nodes chen 2 gpu:nvidia_rtx_a6000:8 'CoresPerSocket=16 ThreadsPerCore=2 RealMemory=512000 Features=a6000'
  nodes garcia 1 gpu:nvidia_h100_80gb_hbm3:8 'CoresPerSocket=32 ThreadsPerCore=2 RealMemory=1024000 Features=h100'
  nodes cpu 2 - 'CoresPerSocket=32 ThreadsPerCore=1 RealMemory=256000')
export LAB_NODES
export LAB_PARTITIONS='PartitionName=DEFAULT PriorityTier=10 PreemptMode=OFF DefaultTime=4:00:00 MaxTime=2-0
PartitionName=gpu Nodes=gpu-a[01-06],gpu-l[01-02],gpu-v[01-03] Default=YES QOS=part_gpu DefCpuPerGPU=8 DefMemPerGPU=60000
PartitionName=gpu-long Nodes=gpu-a[05-06],gpu-l02,gpu-v[01-03] MaxTime=7-0 QOS=part_long DefCpuPerGPU=8 MaxMemPerCPU=8000
PartitionName=debug Nodes=gpu-a01,gpu-l01 PriorityTier=20 DefaultTime=30 MaxTime=1:00:00 QOS=part_debug
PartitionName=h100 Nodes=gpu-h[01-02] QOS=part_h100 DefCpuPerGPU=14 DefMemPerGPU=120000
PartitionName=multinode Nodes=gpu-a[05-08] OverSubscribe=EXCLUSIVE MaxTime=1-0
PartitionName=mig Nodes=gpu-m01 MaxTime=12:00:00 DefCpuPerGPU=2
PartitionName=chen Nodes=chen[01-02] PriorityTier=100 AllowAccounts=chen MaxTime=14-0
PartitionName=garcia Nodes=garcia01 PriorityTier=100 AllowAccounts=garcia MaxTime=14-0
PartitionName=scavenger Nodes=gpu-a[01-08],gpu-h[01-02],gpu-l[01-02],gpu-v[01-03],chen[01-02],garcia01 PriorityTier=1 PreemptMode=REQUEUE
PartitionName=cpu Nodes=cpu[01-02],gpu-v[01-03] MaxTime=7-0 MaxMemPerCPU=4000'
export LAB_DBD=1 LAB_USERS='dmitri elena farid grace hiro ines' LAB_TRES=gres/gpu,gres/gpu:nvidia_h100_80gb_hbm3
export LAB_ACCOUNTS='add qos part_gpu,part_long,part_debug,part_h100,deadline
add account physics,biology,cs Fairshare=100
add account chen,garcia Fairshare=40
add user alice,bob,tina account=physics
add user carol,finn,zoe account=biology
add user dmitri,elena,farid account=cs
add user grace,alice account=chen
add user hiro,ines account=garcia
modify user elena set QOS+=deadline'
export LAB_EXTRA="SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,bf_interval=1,bf_max_time=30,${CAMPUS_BACKFILL:-bf_continue,bf_window=20160,bf_resolution=300}
DefMemPerCPU=4000
PriorityType=priority/multifactor
PriorityWeightFairshare=100000
PriorityWeightQOS=100000
PriorityWeightAge=10000
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE"
"$lab" up "$D"
trap '"$lab" down "$D"' EXIT

# The database knows gres/gpu only once the controller has run.
"$lab" run "$D" root xargs -L 1 sacctmgr -Q -i modify qos >/dev/null <<Q
part_gpu set MaxTRESPerUser=gres/gpu=12
part_long set GrpTRES=gres/gpu=12
part_debug set MaxJobsPerUser=1 MaxTRESPerUser=gres/gpu=2
part_h100 set MaxTRESPerUser=gres/gpu=8 MinTRESPerJob=gres/gpu=1 Flags=DenyOnLimit
deadline set Priority=100 MaxTRESPerUser=gres/gpu=8 MaxWall=1-0
Q

submit() { # reads rows of: COUNT USER NAME PARTITION TIME FLAGS...
  "$lab" run "$D" root bash -ec 'while read -r count user name partition time flags; do
    for _ in $(seq "$count"); do
      setpriv --reuid "$user" --regid "$user" --init-groups env USER="$user" HOME="$PWD/home/$user" \
        sbatch -Q -D "$PWD/home/$user" -J "$name" -p "$partition" -t "$time" $flags bin/work
    done
  done'
}
await() { # WHAT SHELL-TEST
  "$lab" run "$D" root timeout 30 sh -c "until $2; do sleep 0.2; done" || { echo "campus: gave up waiting for $1" >&2; return 1; }
}
cat >"$D/bin/work" <<'W'
#!/bin/sh
echo "epoch 1: loss 2.31"
case $SLURM_JOB_NAME:${SLURM_ARRAY_TASK_ID:-} in
  sweep:*[13579]) echo "torch.OutOfMemoryError: CUDA out of memory" >&2; exit 1 ;;
  sweep:*) exit 0 ;;
esac
exec sleep 1000000
W
chmod 755 "$D/bin/work"
a100=gpu:nvidia_a100-sxm4-80gb l40s=gpu:nvidia_l40s v100=gpu:tesla_v100-sxm2-32gb

# What runs.  Each job names its node, so the picture is the same every time.
submit <<J
1 alice sweep mig 30 --gres=gpu:nvidia_a100_1g.10gb:1 --array=0-7
1 alice train gpu 1-0 --gres=gpu:2 -w gpu-a02
1 bob lattice gpu 6:00:00 --gres=gpu:2 -w gpu-a01
1 carol fold gpu 20:00:00 --gres=gpu:1 -w gpu-a02
3 dmitri ablation gpu 9:00:00 --gres=gpu:1 -w gpu-a03
1 elena finetune gpu 2-0 --gres=gpu:2 -c 32 --mem=400G -w gpu-a04
1 tina md gpu-long 4-0 --gres=gpu:2 -w gpu-a05
1 finn cryoem gpu-long 3-0 --gres=gpu:3 -w gpu-a06
1 farid pretrain multinode 14:00:00 --gres=gpu:4 -w gpu-a07
1 dmitri llm h100 11:00:00 --gres=gpu:4 -w gpu-h01
1 zoe diffusion h100 3:00:00 --gres=gpu:1 -w gpu-h01
2 elena rlhf h100 1-12 --gres=gpu:2 -w gpu-h02
1 farid eval h100 1-0 --gres=gpu:1 -w gpu-h02
4 dmitri render gpu 16:00:00 --gres=gpu:1 -w gpu-l01
2 zoe segment gpu 5:00:00 --gres=gpu:1 -w gpu-l02
1 carol dock gpu-long 4-0 --gres=gpu:2 -w gpu-l02
5 dmitri seeds gpu 8:00:00 --gres=gpu:1 -c 4 -x gpu-a[01-06],gpu-l[01-02],gpu-v03
1 finn assembly cpu 1-0 -c 38 -w gpu-v03
2 tina notebook mig 8:00:00 --gres=gpu:nvidia_a100_3g.40gb:1
6 zoe homework mig 4:00:00 --gres=gpu:nvidia_a100_1g.10gb:1
2 grace nerf chen 4-0 --gres=gpu:2 -c 8 -w chen01
1 grace video chen 2-0 --gres=gpu:3 -c 8 -w chen02
1 hiro protein garcia 3-0 --gres=gpu:4 -c 32 -w garcia01
3 bob scan scavenger 1-0 --gres=gpu:1 -c 4 -w chen01
3 bob scan scavenger 1-0 --gres=gpu:1 -c 4 -w chen02
2 farid search scavenger 12:00:00 --gres=gpu:1 -c 4 -w garcia01
2 farid search scavenger 12:00:00 --gres=gpu:1 -c 4 -w gpu-l01
1 ines embed scavenger 2-0 --gres=gpu:2 -c 4 -w gpu-l02
7 carol blast cpu 2-0 -c 16 -x gpu-v[01-03]
J
await "jobs to start" '[ -z "$(squeue -h -t PD,CF,CG -o %i)$(squeue -h -n sweep -o %i)" ]'
await "jobs to launch" '[ "$(cat home/*/slurm-*.out | grep -c epoch)" -ge "$(squeue -h -r -t all -o %i | wc -l)" ]'

# Fair-share is worked out every five minutes, and when the controller starts.
"$lab" stop "$D" slurmctld; "$lab" start "$D" slurmctld
await "the controller" 'ss -Hltn sport = :16817 | grep -q .'
await "the nodes" '! sinfo -h -o %T | grep -q "[*]\|unk"'
"$lab" run "$D" root sh -ec '
  scontrol create reservation Reservation=firmware Nodes=gpu-v[01-03] StartTime=now+30hours Duration=4:00:00 Users=root Flags=MAINT,IGNORE_JOBS
  scontrol create reservation Reservation=shutdown Nodes=ALL StartTime=now+5days Duration=12:00:00 Users=root Flags=MAINT,IGNORE_JOBS' >/dev/null
train=$("$lab" run "$D" root squeue -h -u alice -n train -o %i)
sweep=$("$lab" run "$D" root squeue -h -u alice -n sweep -t all -o %F | head -n 1)

# What waits: large jobs first, so that backfill plans nodes for them; then jobs held back by limits or by each other.
submit <<J
1 alice evaluate gpu 2:00:00 --gres=gpu:1 -d afterok:$train
1 alice collect cpu 30 -d afterok:$sweep
1 elena camera-ready h100 1-0 --gres=gpu:4 -q deadline
2 ines scaling h100 1-0 --gres=gpu:8
4 tina lattice-big gpu 12:00:00 --gres=$a100:4 -x gpu-a01
2 farid pretrain multinode 1-0 --gres=gpu:4 -N 3
3 bob mesh gpu,gpu-long 1-12 --gres=$l40s:8
6 finn cryoem gpu-long 6-0 --gres=gpu:2
8 carol dock gpu-long 3-0 --gres=gpu:6
30 dmitri seeds gpu 8:00:00 --gres=gpu:1
1 dmitri grid gpu 4:00:00 --gres=gpu:1 --array=1-200%20
10 zoe diffusion h100 2-0 --gres=gpu:4
2 hiro protein garcia 2-0 --gres=gpu:8 -c 32
12 bob scan scavenger 2-0 --gres=gpu:6 -c 8
8 farid search scavenger 1-0 --gres=gpu:nvidia_h100_80gb_hbm3:4 -c 8
6 carol blast cpu 2-0 -c 48
2 grace video chen 2-0 --gres=gpu:2 --hold
1 tina nightly gpu 1:00:00 --gres=$v100:1 --begin=now+10hours
J
evaluate=$("$lab" run "$D" root squeue -h -u alice -n evaluate -o %i)
submit <<<"1 alice report cpu 30 -d afterok:$evaluate"
await "backfill's plans" 'sleep 2; squeue -h -t PD -o %Y | grep -q gpu'
trap - EXIT
