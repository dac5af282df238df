#!/bin/sh
# <xbar.title>cluster-status</xbar.title>
# <xbar.desc>Free GPUs and your jobs on a shared cluster</xbar.desc>
# <swiftbar.type>streamable</swiftbar.type>
# <swiftbar.useTrailingStreamSeparator>true</swiftbar.useTrailingStreamSeparator>
# <swiftbar.runInBash>false</swiftbar.runInBash>
# <swiftbar.hideRunInTerminal>true</swiftbar.hideRunInTerminal>
# <swiftbar.hideLastUpdated>true</swiftbar.hideLastUpdated>

program=$HOME/.local/bin/cluster-status
[ -x "$program" ] || program=$(PATH=$PATH:/opt/homebrew/bin:/usr/local/bin && command -v cluster-status)
if [ -z "$program" ]; then
  printf '%s\n' '⚠ GPU' '---' 'cluster-status is not installed: run its install.sh' 'Try again | refresh=true' '~~~'
  exit 0
fi
exec "$program" --swiftbar-stream --follow </dev/null
