#include "cluster_status/slurm/script.h"

#include "cluster_status/slurm/parse.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/unicode.h"

namespace cs::slurm {
namespace {

constexpr int kTimedOut = 124;

// `ask NAME SECONDS COMMAND...` frames a command's output, status and time (in hundredths of a second).
// `keep` does the same, and leaves the output in $out.
// `aside NAME COMMAND...` is for the background process $side. That has standard output to itself until the next `keep`
// has waited for it, and sends its complaints there too, since standard error is shared.
constexpr View kHelpers = R"sh(
unset SQUEUE_ACCOUNT SQUEUE_ALL SQUEUE_ARRAY SQUEUE_ARRAY_UNIQUE SQUEUE_FEDERATION SQUEUE_FORMAT SQUEUE_FORMAT2 SQUEUE_LICENSES SQUEUE_LOCAL SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_PRIORITY SQUEUE_QOS SQUEUE_SIB SQUEUE_SIBLING SQUEUE_SORT SQUEUE_STATES SQUEUE_USERS SQUEUE_JSON SQUEUE_YAML SCONTROL_ALL SCONTROL_FEDERATION SCONTROL_FUTURE SCONTROL_LOCAL SCONTROL_SIB SCONTROL_SIBLING SACCT_FORMAT SLURM_CLUSTERS SLURM_JOB_ID SLURM_JOBID
export SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0 LC_ALL=C
tick() { if [ -r /proc/uptime ]; then read -r t _ </proc/uptime; t=${t%.*}${t#*.}; else t=$(date +%s)00; fi; }
BOUND=; ! command -v timeout >/dev/null || BOUND='timeout -k 1'
limit() { [ -n "$BOUND" ] || shift; $BOUND "$@"; }
start() { tick; began=$t; left=$(((end - t + 50) / 100)); [ "$left" -le "$2" ] || left=$2; printf '\n%s %s\n' "$M" "$1" >&2; }
begin() { start "$@"; printf '\n%s begin %s\n' "$M" "$1"; }
finish() { tick; printf '\n%s end %s %s\n' "$M" "$1" $((t - began)); return "$1"; }
ask() { begin "$1" "$2"; shift 2; [ "$left" -gt 0 ] && { limit "$left" "$@"; finish $?; return; }; finish 124; }
keep() { start "$1" "$2"; name=$1; shift 2; out=; rc=124; [ "$left" -gt 0 ] && { out=$(exec ${BOUND:+$BOUND $left} "$@"); rc=$?; }
  tick; [ -z "$side" ] || { wait "$side" || lost=1; side=; }
  printf '\n%s begin %s\n%s\n\n%s end %s %s\n' "$M" "$name" "$out" "$M" $rc $((t - began)); return $rc; }
aside() { name=$1; shift; tick; began=$t; left=$(((end - t + 50) / 100)); [ "$left" -gt 0 ] || left=1
  printf '\n%s begin %s\n' "$M" "$name"; { said=$(exec ${BOUND:+$BOUND $left} "$@" 2>&1 >&3); rc=$?; } 3>&1
  finish $rc; printf '\n%s said\n%s\n' "$M" "$said"; return $rc; }
now() { date "+%n$M begin now%n%s %z%n%n$M end 0 0"; }
side=; lost=
over() { printf '\n%s done\n' "$M"; exit 0; }
tick; end=$((t + BUDGET * 100))
printf '\n%s hello\n' "$M"
)sh";

// Every login shell runs `env` from its standard input, whatever its syntax.
constexpr View kFindSlurm = R"sh(
if ! command -v scontrol >/dev/null && [ -n "$FOUND" ]; then PATH=$FOUND; [ -z "$CONF" ] || export SLURM_CONF="$CONF"; fi
if ! command -v scontrol >/dev/null; then
  login=$(echo 'echo; env' | limit 6 "${SHELL:-/bin/sh}" -l 2>/dev/null)
  FOUND=$(printf '%s\n' "$login" | sed -n 's/^PATH=//p' | tail -n 1)
  CONF=$(printf '%s\n' "$login" | sed -n 's/^SLURM_CONF=//p' | tail -n 1)
  PATH=$PATH:$FOUND; FOUND=$PATH; [ -z "$CONF" ] || export SLURM_CONF="$CONF"
  ME=
fi
if [ -z "$ME" ]; then
  ME=$(id -un); VERSION=$(limit 3 squeue --version 2>/dev/null)
  begin identity 0
  printf 'user=%s\ngroups=%s\nversion=%s\npath=%s\nconf=%s\n' "$ME" "$(id -Gn 2>/dev/null)" "$VERSION" "$FOUND" "$CONF"
  finish 0
fi
OLD=; LINE=,SubmitLine
case $VERSION in *' 1'[0-9].* | *' 20.02'*) OLD=1 LINE= ;; *' 20.11'*) LINE= ;; esac
)sh";

constexpr View kReserved = R"sh(
nodes=$out; reserved=none
case $nodes in *RESERVED* | *MAINT*) reserved=$(printf '%s\n' "$nodes" | awk '/ State=[^ ]*(RESERVED|MAINT)/ { print $1 }' | cksum) ;; esac
printf '\n%s reserved %s\n' "$M" "$reserved"
)sh";

constexpr View kSmi =
    "nvidia-smi --query-gpu=index,name,memory.used,memory.total,utilization.gpu --format=csv,noheader,nounits";

// Sixteen nodes at a time. Their host keys go unchecked and unrecorded: nodes are reinstalled often, and we send them
// nothing.
constexpr View kNodeProbe = R"sh(
begin gpu "$BUDGET"
printf '%s\n' "$nodes" | awk -v want="$WANT" '
  $1 ~ /^NodeName=[A-Za-z0-9][A-Za-z0-9._-]*$/ && / CPUTot=/ && / Gres=([^ ]*,)?gpu[: ]/ && !/ State=[^ ]*(DOWN|NOT_RESP|POWER|FUTURE|UNKNOWN|[*])/ {
    shown = want == ""
    if (match($0, / Partitions=[^ ]*/)) for (i = split(substr($0, RSTART + 12, RLENGTH - 12), p, ","); i > 0; i--) if (index("," want ",", "," p[i] ",")) shown = 1
    if (shown) print substr($1, 10) }' |
  STOP=$(($(date +%s) + left - 1)) xargs -n 1 -P 16 sh -c '
    left=$((STOP - $(date +%s))); [ $left -le "$PROBE" ] || left=$PROBE; [ $left -gt 0 ] && [ -n "$1" ] || exit 0
    bound=; command -v timeout >/dev/null && bound="timeout -k 1 $left"
    $bound ssh -n -a -x -T -o BatchMode=yes -o ConnectTimeout=$left -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null "$1" "timeout $left $SMI" 2>/dev/null | sed "s/^/$1, /"' probe
finish 0
)sh";

// One task a node. A job with GPUs per task gives a step only one task's, unless the step asks for the node's.
constexpr View kJobProbe = R"sh(
begin jobgpu 8
step() { id=$1 count=$2; shift 2
  limit "$left" srun --jobid="$id" $OVERLAP -Q -N"$count" -n"$count" --ntasks-per-node=1 --mpi=none --chdir=/ -J cluster-status "$@" /bin/sh -c \
    'ids=$(echo "${SLURM_STEP_GPUS:-$CUDA_VISIBLE_DEVICES}" | tr , +); $SMI | while read -r row; do echo "$0@$SLURMD_NODENAME@$ids, $row"; done' "$id" </dev/null; }
OVERLAP=--overlap; [ -z "$OLD" ] || OVERLAP=
[ "$left" -lt 1 ] || printf '%s\n' "$jobs" | awk 'BEGIN { RS = "\036"; FS = "\037" }
  $3 == "RUNNING" && $2 ~ /^[0-9]+$/ && $4 > 0 && ($6 $7 $8 $9) ~ /gpu([:=,]|N.A|$)/ && n++ < 8 {
    each = 0; if ($9 ~ /gpu/) { each = $9; sub(/.*gpu[^,]*[:=]/, "", each); each = int(each * $5 / $4) }
    print $2, $4 + 0, each }' | {
  while read -r id count each; do
    { if [ "$each" -gt 0 ]; then step "$id" "$count" --gres=gpu:"$each" --immediate=2 || [ $? -ge 124 ] || step "$id" "$count"; else step "$id" "$count"; fi; } &
  done; wait; }
finish 0
)sh";

std::string variable(View name, View value) { return fill("{}={}\n", name, shell_word(value)); }

// sacct wants dates in the cluster's zone.
std::string moment(Int time) {
  return fill("\"$(date -d @{} +%Y-%m-%dT%H:%M:%S)\"",
              time < 0 ? fill("$(($(date +%s) - {}))", -time) : fill("{}", time));
}

// The user's jobs are read while the nodes are, unless the job probe needs them in $jobs.
std::string nodes_and_jobs(const Query& query) {
  const std::string format = fill("if [ -n \"$OLD\" ]; then set -- -o {}; else set -- -O {}; fi\n",
                                  shell_word(job_format(true)), shell_word(job_format(false)));
  const std::string nodes = "keep scontrol \"$BUDGET\" scontrol -d -o show node || over\n" + std::string(kReserved);
  constexpr View kJobs = R"(squeue -h -a --local -u "$ME" -t all "$@")";
  return has(query.sections, Section::JobGpus)
             ? fill("{}now\n{}keep myjobs \"$BUDGET\" {} || over\njobs=$out\n", format, nodes, kJobs)
             : format + "{ now; aside myjobs " + std::string(kJobs) + "; } & side=$!\n" + nodes +
                   "[ -z \"$lost\" ] || over\n";
}

std::string command_for(Section section, const Query& query) {
  const std::string sacct =
      fill("sacct -n -P --delimiter={} --format={}", shell_word(View(&kField, 1)), accounting_format(false));
  const auto ask = [&](Int seconds, View command) {
    return fill("ask {} {} {}\n", name_of(section), seconds, command);
  };
  const Int brief = std::max<Int>(1, query.budget / 3);
  switch (section) {
    case Section::Nodes: return nodes_and_jobs(query);
    case Section::Partitions: return ask(brief, "scontrol -o show partition");
    case Section::Reservations: return ask(brief, "scontrol -o show reservation");
    case Section::Config: return ask(brief, "scontrol show config");
    case Section::Limits: return ask(brief, "scontrol -o show assoc_mgr users=\"$ME\" flags=assoc,qos");
    case Section::Queue: return ask(query.budget, "squeue -h -a --local -o '%P|%T|%u|%i|%V|%S|%a'");
    case Section::Associations:
      return "dbd=\n" +
             ask(brief,
                 "sacctmgr -n -P show assoc user=\"$ME\" format=cluster,account,partition,qos,defaultqos || dbd=down");
    case Section::Qos:
      return "[ -n \"$dbd\" ] || " +
             ask(brief,
                 "sacctmgr -n -P show qos "
                 "format=Name,Flags,MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxJobsPA,MaxSubmitPA");
    case Section::Accounting: return ask(brief, sacct + "$LINE -u \"$ME\" -S " + moment(-86400));
    case Section::JobDetail: return ask(query.budget, "scontrol -a -d -o show job");
    case Section::Log:
      return ask(query.budget, sacct + "$LINE -a -X -D -S " + moment(query.log_from) +
                                   (query.log_to == 0 ? "" : " -E " + moment(query.log_to)));
    case Section::JobGpus: return "export " + variable("SMI", kSmi) + std::string(kJobProbe);
    case Section::NodeGpus:
      return variable("WANT", join(query.probe_partitions, ",")) + "export " + variable("SMI", kSmi) +
             fill("export PROBE={}\n", query.probe_timeout) + std::string(kNodeProbe);
    default: return "";
  }
}

}  // namespace

std::string script_for(const Query& query) {
  // One function, so that a script cut short on its way runs nothing, and no command eats the rest of it.
  std::string script = "main() {\n" + variable("M", query.marker) + fill("BUDGET={}\ndbd=\n", query.budget);
  script += variable("ME", has(query.sections, Section::Identity) ? "" : identity_value(query.identity, "user"));
  script += variable("VERSION", identity_value(query.identity, "version")) +
            variable("FOUND", identity_value(query.identity, "path")) +
            variable("CONF", identity_value(query.identity, "conf"));
  script.append(kHelpers).append(kFindSlurm);
  for (const Section section : all_sections()) {
    if (has(query.sections, section)) {
      script += command_for(section, query);
    } else if (section == Section::Reservations && has(query.sections, Section::Nodes)) {
      script += fill("[ \"$reserved\" = {} ] || {}", shell_word(query.reserved), command_for(section, query));
    }
  }
  for (const auto& [name, words] : query.extras)
    script += fill("ask {} {} {}\n", shell_word(name), query.budget, shell_line(words));
  return script + "over\n}\nmain </dev/null\n";
}

Reply read_reply(View out, View err, View marker) {
  Reply reply;
  const std::string separator = fill("\n{} ", marker);
  const auto each_frame = [&](View text, const auto& visit) {
    for (size_t at = text.find(separator); at != npos;) {
      const size_t next = text.find(separator, at + 1);
      View frame = text.substr(at + separator.size(), next - at - separator.size());
      const View header = take_line(frame);
      visit(header, frame);
      at = next;
    }
  };
  View name;
  View body;
  each_frame(out, [&](View header, View frame) {
    const View verb = take(header, ' ');
    reply.begun = true;
    reply.complete = verb == "done";
    if (verb == "reserved") reply.reserved = header;
    if (verb == "begin") std::tie(name, body) = std::pair(header, frame);
    if (verb == "said") reply.answers[std::string(name)].error = trim(frame);
    if (verb != "end") return;
    const auto status = static_cast<int>(to_count(take(header, ' ')).value_or(1));
    reply.answers[std::string(name)] = {body, {}, status, to_count(header).value_or(0) * 10};
  });
  each_frame(err, [&](View header, View frame) {
    if (const auto found = reply.answers.find(header); found != reply.answers.end()) found->second.error = trim(frame);
  });
  return reply;
}

std::string Answer::cause() const {
  if (status == kTimedOut || status == 137) return "no answer in time";
  View rest = trim(error.empty() ? text : error);
  View line;
  while (!rest.empty()) line = take_line(rest);
  return line.empty() ? fill("exit status {}", status) : cut(printable(line), 200);
}

Failure explain(View command, const Answer& answer) {
  const std::string said = lower(answer.error) + lower(answer.text.substr(0, 2000));
  const auto says = [&](std::initializer_list<View> parts) {
    return any(parts, [&](View part) { return contains(said, part); });
  };
  const std::string message = fill("{} failed: {}", command, answer.cause());
  if (answer.status == 127 || answer.status == 126)
    return {"slurm_missing", fill("Slurm's {} was not found, even on the login PATH", command),
            "Point SSH_HOST at a Slurm login node, or put Slurm on the PATH in your shell profile there."};
  if (says({"access/permission denied", "access denied"}))
    return {"denied", message, "This site hides that from users (PrivateData); ask its administrators."};
  if (answer.status == kTimedOut || answer.status == 137 ||
      says({"unable to contact", "timed out", "connection refused", "zero bytes", "connection failure"})) {
    return {"controller", "The Slurm controller does not answer: " + message,
            "Nothing to do here: it is asked again by itself. If it lasts, tell the administrators."};
  }
  return {"slurm", message, fill("Run {} on the login node to see the whole message.", command)};
}

}  // namespace cs::slurm
