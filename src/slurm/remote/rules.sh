# shellcheck shell=sh
# The site's rules. Each command gets only SHORT_BUDGET seconds, so that one that hangs leaves time
# for the others.

ask_partitions() {
  ask partitions "$SHORT_BUDGET" scontrol -o show partition
}

ask_all_partitions() {
  ask all_partitions "$SHORT_BUDGET" scontrol -a -o show partition
}

config=

ask_config() {
  ask_and_keep config "$SHORT_BUDGET" scontrol show config && config=$KEPT
}

ask_limits() {
  ask assoc_mgr "$SHORT_BUDGET" scontrol -o show assoc_mgr users="$ME" flags=assoc,qos
}

# sshare fails where priority is by submission alone.
ask_fair_share() {
  case $config in
    '' | *priority/multifactor*) ask sshare "$SHORT_BUDGET" sshare -U -P -n ;;
    *) ask sshare "$SHORT_BUDGET" true ;;
  esac
}

database_is_down=

ask_associations() {
  columns=cluster,account,partition,qos,defaultqos
  if ! ask associations "$SHORT_BUDGET" sacctmgr -n -P show assoc user="$ME" format=$columns; then
    database_is_down=1
  fi
}

ask_qos() {
  [ -z "$database_is_down" ] || return
  columns=Name,Flags,MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxJobsPA,MaxSubmitPA
  if ! is_before_20_11; then
    columns=$columns,MaxTRESRunMinsPU,MaxTRESRunMinsPA,Preempt,PreemptMode,PreemptExemptTime,UsageFactor
  fi
  ask qos "$SHORT_BUDGET" sacctmgr -n -P show qos format=$columns
}
