#include "rerun.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "sbatch_reading.h"
#include "sbatch_writing.h"
#include "submit_line.h"

namespace cs::slurm {
namespace {

using scheduler::GivenFlag;

// These were about the first try's moment, or are written anew.
bool is_for_first_try_only(const GivenFlag& flag) {
  return equals_any(
      flag.name, {"array", "begin", "chdir", "deadline", "dependency", "hold", "parsable", "wait"});
}

void set_flag(SubmitLine& line, std::string_view name, std::string value) {
  std::erase_if(line.flags, [&](const GivenFlag& flag) { return flag.name == name; });
  line.flags.insert(line.flags.begin(), {.name = std::string(name), .value = std::move(value)});
}

// For a site that does not keep the line. The queue tells the largest things that it may have said.
SubmitLine line_like_that_of(const Job& job) {
  SubmitLine line;
  if (job.limit > 0s) {
    set_flag(line, "time", format_clock(*job.limit));
  }
  set_flag(line, "partition", job.partition);
  set_flag(line, "job-name", job.name);
  return line;
}

// sbatch refuses two flags for memory, also where one is in the script.
void set_memory(SubmitLine& line, const SubmitLine& directives, const Job& job, int64_t per_node) {
  const auto is_given = [&](std::string_view name) {
    return !line.value_of(name).empty() || !directives.value_of(name).empty();
  };
  const auto share_for_each = [&](const char* name) {
    return per_node * job.amount(resource::kNode).value_or(1) /
           std::max<int64_t>(1, job.amount(name).value_or(1));
  };

  if (is_given("mem-per-cpu")) {
    set_flag(line, "mem-per-cpu", memory_value(share_for_each(resource::kCpu)));
  } else if (is_given("mem-per-gpu")) {
    set_flag(line, "mem-per-gpu", memory_value(share_for_each(resource::kGpu)));
  } else {
    set_flag(line, "mem", memory_value(per_node));
  }
}

// Slurm refuses a value of over 4,096 characters, so many tasks may need several.
std::vector<std::string> array_values(const std::vector<int64_t>& tasks,
                                      std::string_view first_value) {
  constexpr size_t kLongestList = 4000;
  const size_t throttle_at = std::min(first_value.find('%'), first_value.size());
  const std::string ranges = format_range(tasks);
  std::vector<std::string> values;
  for (std::string_view rest = ranges; !rest.empty(); consume_prefix(rest, ",")) {
    const size_t length = rest.size() <= kLongestList ? rest.size() : rest.rfind(',', kLongestList);
    values.push_back(fmt::format("{}{}", rest.substr(0, length), first_value.substr(throttle_at)));
    rest.remove_prefix(length);
  }
  return values;
}

// `operands` are the script and its arguments.
std::string sbatch_command(const SubmitLine& line, const std::vector<std::string>& operands) {
  std::vector<std::string> words{"sbatch"};
  for (const GivenFlag& flag : line.flags) {
    words.push_back(flag_as_given(flag));
  }
  append(words, operands);
  return shell_line(words);
}

}  // namespace

std::string job_script_path(const Job& job) {
  if (job.output.is_terminal) return "";
  std::string script = read_submit_line(job.submit_line, job).script;
  if (script.empty()) {
    // In some versions the queue's command goes on with the script's arguments.
    const size_t folder_length = job.command.starts_with(job.work_dir) ? job.work_dir.size() : 0;
    script = job.command.substr(0, job.command.find(' ', folder_length));
  }
  if (script.empty() || script.starts_with('/')) return script;
  std::string_view relative = script;
  consume_prefix(relative, "./");
  return fmt::format("{}/{}", job.work_dir, relative);
}

std::vector<GivenFlag> directives_of(std::string_view script) {
  scheduler::Submission submission;
  try {
    read_sbatch_script(script, "", submission);
  } catch (const UsageError&) {
    // The script has changed since, or its head was cut in a bad place.
    return submission.flags;
  }
  return submission.flags;
}

scheduler::Rerun sbatch_rerun(const Job& job, const std::vector<int64_t>& tasks,
                              const LargerRequest& larger, std::string_view script) {
  if (job.output.is_terminal) return {};
  SubmitLine line = read_submit_line(job.submit_line, job);
  const SubmitLine directives{.flags = directives_of(script)};
  std::string doubt;
  if (!line.is_whole) {
    line = line_like_that_of(job);
    doubt = "Add any other flags and arguments that you gave sbatch; they are not known here.";
  } else if (line.is_ambiguous) {
    doubt = "Slurm keeps a line without its quotes, so check them.";
  }

  // With --chdir, the script was named from a folder that Slurm does not record.
  const bool knows_folder_of_script =
      line.value_of("chdir").empty() || line.script.starts_with('/');
  const std::string first_array(
      first_non_empty({line.value_of("array"), directives.value_of("array")}));
  std::erase_if(line.flags, is_for_first_try_only);
  if (!job.work_dir.empty()) {
    set_flag(line, "chdir", job.work_dir);
  }
  if (larger.time) {
    set_flag(line, "time", format_clock(*larger.time));
  }
  if (larger.memory) {
    set_memory(line, directives, job, *larger.memory);
  }

  std::vector<std::string> operands;
  if (line.value_of("wrap").empty()) {
    const std::string path = knows_folder_of_script ? job_script_path(job) : line.script;
    operands.push_back(path.empty() ? "job.sh" : path);
    append(operands, line.arguments);
    if (path.empty()) {
      doubt = "Put your script in place of job.sh, and add any other flags that you gave sbatch.";
    } else if (!path.starts_with('/') && doubt.empty()) {
      doubt = "Run it in the folder in which you ran sbatch, which Slurm does not record.";
    }
  }
  if (tasks.empty()) return {.line = sbatch_command(line, operands), .doubt = doubt};

  std::vector<std::string> commands;
  for (std::string& value : array_values(tasks, first_array)) {
    set_flag(line, "array", std::move(value));
    commands.push_back(sbatch_command(line, operands));
  }
  return {.line = join(commands, " && "), .doubt = doubt};
}

}  // namespace cs::slurm
