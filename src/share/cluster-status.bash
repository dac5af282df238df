# shellcheck shell=bash
# Completes from the program's own --help, so that it is never out of date.
_cluster_status() {
  local word=${COMP_WORDS[COMP_CWORD]} choices='' command=() each
  for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $each in
      fit | jobs | logs | cancel | who | waits | doctor | login | capture | publish | record | heatmap | serve | export | analyze | agent | dcgm) [ ${#command[@]} -gt 0 ] || command=("$each") ;;
      prolog | epilog | report) command+=("$each") ;;
    esac
  done
  if [[ $word == -* ]]; then
    choices=$("$1" "${command[@]}" --help 2>/dev/null | grep -oE -e '--[a-z][a-z-]+' | sort -u)
  elif [ ${#command[@]} -eq 0 ]; then
    choices=$("$1" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')
  elif [ "${command[*]}" = dcgm ]; then
    choices='prolog epilog report'
  fi
  COMPREPLY=()
  while read -r each; do COMPREPLY+=("$each"); done < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _cluster_status cluster-status
