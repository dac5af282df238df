#include "job_logs.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/unicode.h"

namespace cs::refresh {
namespace {

using scheduler::FilePart;
using scheduler::FileText;
using scheduler::JobTools;
using scheduler::LogFile;

constexpr int64_t kScriptHeadBytes = 16'384;
// A launcher's report of its processes may follow the error, and take some 10 KB.
constexpr int64_t kErrorTailBytes = 32'768;

bool writes_to(const JobTools& tools, const Job& job, const std::string& path) {
  const std::vector<LogFile> files = tools.log_files(job);
  return std::ranges::find(files, path, &LogFile::path) != files.end();
}

ErrorLine explain_failure(const JobTools& tools, const Job& job, std::span<const FilePart> parts,
                          std::span<const FileText> texts) {
  std::vector<std::string_view> tails;
  for (size_t i = 0; i < texts.size(); ++i) {
    if (!texts[i].was_read() && tools.failed_to_open_output(job)) {
      return {.text = fmt::format("Could not create its output file {}", printable(parts[i].path))};
    }
    tails.push_back(texts[i].text);
  }
  return pick_error_line(tails, job.state,
                         [&](std::string_view line) { return tools.read_notice(line); });
}

}  // namespace

FilePart head_of_script(std::string path) {
  return {.path = std::move(path), .end = FilePart::End::Head, .most_bytes = kScriptHeadBytes};
}

void find_output_in_scripts(const JobTools& tools, const FileReader& read, std::vector<Job>& jobs) {
  std::map<std::string, std::vector<Job*>> by_script;
  for (Job& job : jobs) {
    if (job.output.is_certain) continue;
    if (std::string path = tools.script_path(job); !path.empty()) {
      by_script[std::move(path)].push_back(&job);
    }
  }
  if (by_script.empty()) return;

  std::vector<FilePart> parts;
  parts.reserve(by_script.size());
  for (const auto& [path, users] : by_script) {
    parts.push_back(head_of_script(path));
  }
  const std::vector<FileText> scripts = read(parts);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!scripts[i].was_read()) continue;
    for (Job* job : by_script[parts[i].path]) {
      tools.read_output_from_script(scripts[i].text, *job);
      job->output.is_certain = true;
    }
  }
}

const Job* later_writer(const JobTools& tools, const Job& job, const LogFile& file,
                        const std::vector<const Job*>& others) {
  Job stranger = job;
  stranger.id = job.is_array_task() ? "0_0" : "0";
  stranger.number = "0";
  if (!writes_to(tools, stranger, file.path)) return nullptr;

  const auto found = std::ranges::find_if(others, [&](const Job* other) {
    if (other->nodes.empty() || other->start <= job.start || other->id == job.id) return false;
    if (other->output.is_certain || !other->output.out.empty()) {
      return writes_to(tools, *other, file.path);
    }
    return other->name == job.name && other->work_dir == job.work_dir;
  });
  return found == others.end() ? nullptr : *found;
}

std::map<std::string, ErrorLine> read_error_lines(const JobTools& tools, const FileReader& read,
                                                  const std::vector<const Job*>& jobs,
                                                  const std::vector<const Job*>& others) {
  std::vector<FilePart> parts;
  // For each job, where its parts end.
  std::vector<size_t> ends;
  for (const Job* job : jobs) {
    for (const LogFile& file :
         job->nodes.empty() ? std::vector<LogFile>() : tools.log_files(*job)) {
      if (tools.failed_to_open_output(*job) || later_writer(tools, *job, file, others) == nullptr) {
        parts.push_back({.path = file.path, .most_bytes = kErrorTailBytes});
      }
    }
    ends.push_back(parts.size());
  }
  const std::vector<FileText> texts = parts.empty() ? std::vector<FileText>() : read(parts);

  std::map<std::string, ErrorLine> lines;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const size_t first = i == 0 ? 0 : ends[i - 1];
    const auto own_texts = std::span(texts).subspan(first, ends[i] - first);
    const auto some_text_is = [&](FileText::Outcome outcome) {
      return std::ranges::find(own_texts, outcome, &FileText::outcome) != own_texts.end();
    };
    if (some_text_is(FileText::Outcome::Hung) || !some_text_is(FileText::Outcome::NotAsked)) {
      lines[jobs[i]->id] = explain_failure(
          tools, *jobs[i], std::span(parts).subspan(first, own_texts.size()), own_texts);
    }
  }
  return lines;
}

std::vector<const Job*> pointers_to(const std::vector<Job>& jobs) {
  std::vector<const Job*> pointers;
  pointers.reserve(jobs.size());
  for (const Job& job : jobs) {
    pointers.push_back(&job);
  }
  return pointers;
}

}  // namespace cs::refresh
