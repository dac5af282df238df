#include "job_tools.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"

namespace cs::pbs {
namespace {

using scheduler::LogFile;

class PbsJobTools final : public scheduler::JobTools {
 public:
  std::vector<LogFile> log_files(const Job& job) const override {
    if (job.output.is_terminal) return {};
    const auto filled_in = [&](std::string_view path) {
      return replace_all(path, "^array_index^", task_list_of(job.id));
    };
    return scheduler::log_files_at(filled_in(job.output.out), filled_in(job.output.errors));
  }

  // As in "=>> PBS: job killed: walltime 8 exceeded limit 5".
  std::optional<SchedulerNotice> read_notice(std::string_view line) const override {
    constexpr std::string_view kStart = "=>> PBS: ";
    const size_t start = line.find(kStart);
    if (start == std::string_view::npos) return std::nullopt;
    const std::string_view text = line.substr(start + kStart.size());
    SchedulerNotice notice{.text = std::string(text)};
    if (text.starts_with("job killed: walltime")) {
      notice.ending = JobState::TimedOut;
    } else if (starts_with_any(text, {"job killed: mem", "job killed: vmem"})) {
      notice.ending = JobState::OutOfMemory;
    }
    return notice;
  }

  // qdel takes one range in each id, and complains of a task that has ended.
  std::vector<std::string> cancel_command(const std::vector<ChosenJob>& jobs) const override {
    std::vector<std::string> command{"qdel"};
    for (const ChosenJob& job : jobs) {
      if (!names_tasks(job.id)) {
        command.push_back(job.is_array ? job.id + "[]" : job.id);
        continue;
      }
      for (const std::string& range : split_list(format_range(job.unfinished_tasks()))) {
        command.push_back(fmt::format("{}[{}]", whole_id_of(job.id), range));
      }
    }
    return command;
  }
};

}  // namespace

const scheduler::JobTools& pbs_job_tools() {
  static const PbsJobTools kTools;
  return kTools;
}

}  // namespace cs::pbs
