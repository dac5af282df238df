#include "cluster_status/slurm/sbatch.h"

#include <utility>

#include "cluster_status/text/format.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "fields.h"

namespace cs::slurm {
namespace {

// Every long flag of sbatch. After the name: "=" takes a value, "?" may take one; then "!" affects placement in a way
// that we do not model; then "-x" is its short form.
constexpr View kFlags =
    "account=-A acctg-freq= array=!-a batch=! bb=! bbf=! begin=!-b chdir=-D cluster-constraint=! clusters=!-M comment= "
    "constraint=-C container= container-id= contiguous! core-spec=!-S cores-per-socket=! cpu-freq= cpus-per-gpu= "
    "cpus-per-task=-c deadline=! delay-boot= dependency=!-d distribution=!-m error=-e exclude=-x exclusive? export= "
    "export-file= extra=! extra-node-info=!-B get-user-env? gid= gpu-bind= gpu-freq= gpus=-G gpus-per-node= "
    "gpus-per-socket=! gpus-per-task= gres= gres-flags=! hint=! hold!-H ignore-pbs input=-i job-name=-J "
    "kill-on-invalid-dep= licenses=!-L mail-type= mail-user= mcs-label=! mem= mem-bind= mem-per-cpu= mem-per-gpu= "
    "mincpus=! network=! nice? no-kill?-k no-requeue nodefile=!-F nodelist=-w nodes=-N ntasks=-n ntasks-per-core=! "
    "ntasks-per-gpu=! ntasks-per-node= ntasks-per-socket=! oom-kill-step? open-mode= output=-o overcommit!-O "
    "oversubscribe!-s parsable partition=-p power= prefer=! priority= profile= propagate? qos=-q quiet-Q reboot! "
    "requeue "
    "reservation= resv-ports? segment=! signal= sockets-per-node=! spread-job! stepmgr switches=! tasks-per-node= "
    "test-only "
    "thread-spec=! threads-per-core=! time=-t time-min=! tmp=! tres-bind= tres-per-task=! uid= use-min-nodes! "
    "verbose-v "
    "wait-W wait-all-nodes= wckey= wrap=";

struct Flag {
  View name;
  char letter = 0;
  bool needs_value = false, unmodelled = false;
};

std::vector<Flag> all_flags() {
  std::vector<Flag> flags;
  for (View entry : split(kFlags, ' ')) {
    const char letter = entry[entry.size() - 2] == '-' ? entry.back() : '\0';
    if (letter != 0) entry.remove_suffix(2);
    flags.push_back({entry.substr(0, entry.find_first_of("=?!")), letter, contains(entry, "="), entry.ends_with('!')});
  }
  return flags;
}

// Like getopt, it takes a prefix that only one flag has.
const Flag& flag_for(View word) {
  static const std::vector<Flag> flags = all_flags();
  const bool is_long = word.starts_with("--");
  const View name = before(word.substr(is_long ? 2 : 1), '=');
  std::vector<const Flag*> matches;
  for (const auto& flag : flags) {
    if (is_long ? flag.name == name : word[1] == flag.letter) return flag;
    if (is_long && flag.name.starts_with(name)) matches.push_back(&flag);
  }
  if (matches.size() == 1) return *matches[0];
  const auto nearest = std::min_element(flags.begin(), flags.end(), [&](const Flag& a, const Flag& b) {
    return edit_distance(name.substr(0, 40), a.name) < edit_distance(name.substr(0, 40), b.name);
  });
  wrong_call("{} is not a flag of sbatch; did you mean --{}?", printable(before(word, '=')), nearest->name);
}

Int count_for(View flag, View value) {
  const auto count = to_count(value);
  if (!count || *count < 1 || *count > 1'000'000)
    wrong_call("--{} needs a number from 1 up, not \"{}\"", flag, printable(value));
  return *count;
}

void set_gpus(Request& request, std::optional<Int> Request::*field, View flag, View value) {
  if (contains(value, ",")) wrong_call("--{}: fit takes one type of GPU at a time", flag);
  const size_t colon = value.rfind(':');
  const View count = value.substr(colon + 1);
  request.*field = count == "0" ? std::nullopt : std::optional(count_for(flag, count));
  request.gpu_type = colon == npos ? "" : value.substr(0, colon);
}

void set_gres(Request& request, View list) {
  if (!request.spelled_per_node) request.gpus_per_node.reset();
  request.extras.clear();
  bool seen = false;
  for (const auto& item : split_list(list == "none" ? "" : list)) {
    const Gres gres = read_gres(item);
    if (gres.name != "gpu") {
      request.extras[std::string(gres.name)] = gres.count;
    } else if (std::exchange(seen, true)) {
      wrong_call("--gres: fit takes one type of GPU at a time");
    } else {
      const bool no_count = split(item, ':').size() > 2 && !to_count(item.substr(item.rfind(':') + 1));
      if (no_count || gres.type.starts_with('-'))
        wrong_call("--gres needs gpu[:TYPE]:COUNT, not \"{}\"", printable(item));
      set_gpus(request, &Request::gpus_per_node, "gres", fill("{}:{}", gres.type, gres.count));
    }
  }
}

void set_memory(Request& request, std::optional<Int> Request::*field, View flag, View value) {
  const auto amount = contains(value, ".") ? std::nullopt : to_mebibytes(value);
  if (!amount) wrong_call("--{} needs a whole size such as 500M or 64G, not \"{}\"", flag, printable(value));
  request.mem = request.mem_per_cpu = request.mem_per_gpu = std::nullopt;
  *amount == 0 ? request.mem = 0 : request.*field = amount;
}

void set_time(Request& request, View value) {
  const auto seconds = one_of(lower(value), {"infinite", "unlimited", "-1"}) ? 0 : parse_clock(value);
  if (!seconds || *seconds > kDay * 365 * 100)
    wrong_call("--time needs MINUTES, H:MM:SS or D-H:MM:SS, not \"{}\"", printable(value));
  request.time = *seconds == 0 ? kUnlimited : (*seconds + kMinute - 1) / kMinute * kMinute;
}

void set_nodes(Request& request, View value) {
  const bool range = contains(value, "-");
  request.min_nodes = count_for("nodes", take(value, '-'));
  request.max_nodes = range ? std::optional(count_for("nodes", value)) : std::nullopt;
  if (range && request.max_nodes < request.min_nodes) wrong_call("--nodes: the most is less than the least");
}

using Number = std::optional<Int> Request::*;
const std::initializer_list<std::pair<View, Number>> kCounts{{"ntasks", &Request::tasks},
                                                             {"ntasks-per-node", &Request::tasks_per_node},
                                                             {"cpus-per-task", &Request::cpus_per_task},
                                                             {"cpus-per-gpu", &Request::cpus_per_gpu}};
const std::initializer_list<std::pair<View, Number>> kGpus{
    {"gpus", &Request::gpus}, {"gpus-per-task", &Request::gpus_per_task}, {"gpus-per-node", &Request::gpus_per_node}};
const std::initializer_list<std::pair<View, Number>> kMemory{
    {"mem", &Request::mem}, {"mem-per-cpu", &Request::mem_per_cpu}, {"mem-per-gpu", &Request::mem_per_gpu}};
const std::initializer_list<std::pair<View, std::string Request::*>> kTexts{{"constraint", &Request::constraint},
                                                                            {"account", &Request::account},
                                                                            {"qos", &Request::qos},
                                                                            {"reservation", &Request::reservation}};

template <class Table>
auto field_in(const Table& table, View name) {
  const auto found = std::find_if(table.begin(), table.end(), [&](const auto& entry) { return entry.first == name; });
  return found == table.end() ? nullptr : found->second;
}

// False for a flag that the request has no place for.
bool apply(Request& request, View name, View value) {
  if (const auto count = field_in(kCounts, name == "tasks-per-node" ? "ntasks-per-node" : name)) {
    request.*count = count_for(name, value);
  } else if (const auto gpus = field_in(kGpus, name)) {
    set_gpus(request, gpus, name, value);
    request.spelled_per_node = request.spelled_per_node || name == "gpus-per-node";
  } else if (const auto memory = field_in(kMemory, name)) {
    set_memory(request, memory, name, value);
  } else if (const auto text = field_in(kTexts, name)) {
    request.*text = value;
  } else if (name == "gres") {
    set_gres(request, value);
  } else if (name == "time") {
    set_time(request, value);
  } else if (name == "nodes") {
    set_nodes(request, value);
  } else if (name == "partition") {
    request.partitions = split_list(value);
  } else if (name == "exclude" || name == "nodelist") {
    (name == "exclude" ? request.exclude : request.required_nodes) = expand_hosts(value);
  } else if (name == "exclusive") {
    (value == "user" ? request.one_user : request.whole_nodes) = true;
  } else {
    return false;
  }
  return true;
}

void apply(Submission& submission, const Flag& flag, const std::string& value) {
  if (flag.name == "constraint" && !features_match(value, ""))
    submission.warnings.emplace_back("--constraint with counts or brackets is not modelled: the answer ignores it");
  if (apply(submission.request, flag.name, value)) return;
  if (flag.name == "dependency") submission.dependency = value;
  if (flag.name == "output") submission.output = value;
  if (flag.unmodelled)
    add_unique(submission.warnings,
               fill("--{} affects when or where a job starts, and is not modelled: the answer ignores it", flag.name));
  submission.other_flags.push_back(fill("--{}{}{}", flag.name, value.empty() ? "" : "=", value));
}

// The words of an #SBATCH line: quotes group, and # starts a comment.
Strings directive_words(View line) {
  Strings words;
  char quote = 0;
  bool open = false;
  for (const char c : line) {
    if (quote == 0 && c == '#') break;
    if (quote == 0 && is_space(c)) {
      open = false;
      continue;
    }
    if (!std::exchange(open, true)) words.emplace_back();
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) wrong_call("a quote is not closed");
  return words;
}

}  // namespace

Strings read_flags(const Strings& words, Submission& submission, bool stop_at_script) {
  Strings others;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word.size() < 2 || word[0] != '-' || (stop_at_script && !others.empty())) {
      others.push_back(word);
      continue;
    }
    const Flag& flag = flag_for(word);
    const size_t value_at = word.starts_with("--") ? std::min(word.find('='), word.size()) + 1 : 2;
    const bool attached = word.starts_with("--") ? value_at <= word.size() : word.size() > 2;
    if (!attached && flag.needs_value && i + 1 == words.size()) wrong_call("--{} needs a value", flag.name);
    apply(submission, flag, attached ? word.substr(value_at) : flag.needs_value ? words[++i] : "");
  }
  return others;
}

void read_directives(View script, View name, Submission& submission) {
  const std::string text = decode_text_file(script);
  if (contains(script, "\r\n"))
    submission.warnings.push_back(fill("{} has Windows line ends, which sbatch refuses", name));
  bool over = false;
  View rest = text;
  for (Int number = 1; !rest.empty(); ++number) {
    View line = take_line(rest);
    const bool directive = trim(line).starts_with("#SBATCH");
    over = over || (!trim(line).empty() && !trim(line).starts_with('#'));
    if (directive && (over || !skip(line, "#SBATCH"))) {
      submission.warnings.push_back(
          fill("{}:{}: sbatch ignores an #SBATCH line that is indented or follows a command", name, number));
    } else if (directive) {
      try {
        const Strings others = read_flags(directive_words(line), submission);
        if (!others.empty())
          wrong_call(one_of(others[0], {"hetjob", "packjob"}) ? "heterogeneous jobs are not modelled ({})"
                                                              : "\"{}\" is not a flag",
                     printable(others[0]));
      } catch (const UsageError& error) {
        wrong_call("{}:{}: {}", name, number, error.what());
      }
    }
  }
}

bool read_gpu_shorthand(View word, Request& request) {
  skip(word, "gpu:");
  if (!contains(word, ":") && !to_int(word)) {
    const bool is_type =
        !word.empty() && !contains(word, "/") && (!contains(word, ".") || contains(word, "g.")) && any(word, is_digit);
    return is_type && read_gpu_shorthand(std::string(word) + ":1", request);
  }
  const auto count = to_count(word.substr(word.rfind(':') + 1));
  if (count.value_or(0) == 0) wrong_call("\"{}\" is not COUNT or TYPE:COUNT with a count from 1 up", printable(word));
  request.gpus = request.gpus_per_task = std::nullopt;
  set_gpus(request, &Request::gpus_per_node, "gres", word);
  return true;
}

void check_request(const Request& request) {
  if (request.cpus_per_gpu && request.cpus_per_task)
    wrong_call("--cpus-per-gpu and --cpus-per-task exclude each other");
  if ((request.cpus_per_gpu || request.mem_per_gpu) && !request.wants_gpus())
    wrong_call("--cpus-per-gpu and --mem-per-gpu need a number of GPUs");
  if (request.gpus && request.gpus < request.min_nodes) wrong_call("--gpus is less than the number of nodes");
  if (request.gpus_per_task && !request.tasks && !request.tasks_per_node && !request.gpus)
    wrong_call("--gpus-per-task needs --ntasks, --ntasks-per-node or --gpus");
}

Submission read_submit_line(View line) {
  Submission submission;
  Strings words = split_words(line);
  if (words.empty()) return submission;
  words.erase(words.begin());
  // The line has lost its quotes, so the command in --wrap cannot be told from what follows it.
  const auto wrap = std::find_if(words.begin(), words.end(), [](View word) { return word.starts_with("--wrap"); });
  const bool wrapped = wrap != words.end();
  for (auto word = wrap; word != words.end(); ++word) {
    if (word->starts_with("--dependency=")) submission.dependency = word->substr(13);
  }
  words.erase(wrap, words.end());
  try {
    const Strings others = read_flags(words, submission, !wrapped);
    if (!others.empty() && !wrapped) submission.script = others[0];
  } catch (const UsageError&) {
    submission.script.clear();
  }
  return submission;
}

Strings sbatch_flags(const Request& request) {
  Strings flags;
  const auto add = [&](View name, const std::string& value) {
    if (!value.empty()) flags.push_back(fill("--{}={}", name, value));
  };
  const auto gpus = [&](std::optional<Int> count) {
    return count ? fill("{}{}{}", request.gpu_type, request.gpu_type.empty() ? "" : ":", *count) : "";
  };
  add("partition", join(request.partitions, ","));
  Strings gres;
  if (request.spelled_per_node) add("gpus-per-node", gpus(request.gpus_per_node));
  if (request.gpus_per_node && !request.spelled_per_node) gres.push_back("gpu:" + gpus(request.gpus_per_node));
  for (const auto& [name, count] : request.extras) gres.push_back(fill("{}:{}", name, count));
  add("gres", join(gres, ","));
  add("gpus", gpus(request.gpus));
  add("gpus-per-task", gpus(request.gpus_per_task));
  if (request.min_nodes)
    add("nodes",
        request.max_nodes ? fill("{}-{}", *request.min_nodes, *request.max_nodes) : fill("{}", *request.min_nodes));
  for (const auto& [name, field] : kCounts) add(name, request.*field ? fill("{}", *(request.*field)) : "");
  for (const auto& [name, field] : kMemory) {
    if (const auto size = request.*field)
      add(name, *size == 0 ? "0" : *size % 1024 == 0 ? fill("{}G", *size / 1024) : fill("{}M", *size));
  }
  if (request.time) add("time", request.time == kUnlimited ? "UNLIMITED" : clock_text(*request.time));
  for (const auto& [name, field] : kTexts) add(name, request.*field);
  add("exclude", join(request.exclude, ","));
  add("nodelist", join(request.required_nodes, ","));
  if (request.whole_nodes || request.one_user)
    flags.emplace_back(request.whole_nodes ? "--exclusive" : "--exclusive=user");
  return flags;
}

}  // namespace cs::slurm
