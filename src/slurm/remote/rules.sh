# shellcheck shell=sh
# The site's rules. Each command gets only SHORT_BUDGET seconds, so that one that hangs leaves time
# for the others.

ask_partitions() {
  ask partitions "$SHORT_BUDGET" scontrol -o show partition
}

ask_config() {
  ask config "$SHORT_BUDGET" scontrol show config
}

ask_limits() {
  ask assoc_mgr "$SHORT_BUDGET" scontrol -o show assoc_mgr users="$ME" flags=assoc,qos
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
  ask qos "$SHORT_BUDGET" sacctmgr -n -P show qos format=$columns
}
