#include "file_cache.h"

#include <algorithm>

#include <fmt/format.h>

#include "cache_format.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {
namespace {

constexpr std::string_view kStateFile = "state";
constexpr std::string_view kMemoryFile = "memory";
// A section's file begins with the line "READ_AT DIGEST".
constexpr size_t kLongestHeader = 64;
// A larger text is not written again while it stays the same. A file of this ending beside it then
// has the header that it would have got.
constexpr size_t kLargestRewritten = 64 * size_t{1024};
constexpr std::string_view kLaterHeaderEnding = ".again";
constexpr scheduler::Section kFoldedJobsFile{.name = "memory-folded"};

// Homes may be shared between clusters, and one machine may reach several, also of several kinds.
std::string cache_key_of(const Cluster& cluster) {
  const Settings& settings = cluster.settings;
  std::string key = settings.local ? "local " + os::host_name() : settings.ssh_host;
  if (!settings.detects_scheduler()) {
    key += " " + settings.scheduler;
  }
  if (!settings.local) return key;

  for (const scheduler::Scheduler* scheduler : scheduler::known_schedulers()) {
    const std::string_view variable = scheduler->cluster_variable();
    const std::string* exported = find_value(settings.exported, variable);
    key += " " + (exported != nullptr ? *exported : os::get_env(variable).value_or(""));
  }
  return key;
}

std::string cache_folder_of(const Cluster& cluster) {
  const std::string key = cache_key_of(cluster);
  std::string readable(before(key, ' ').substr(0, 24));
  std::ranges::replace_if(
      readable, [](char c) { return !is_word(c); }, '-');
  return fmt::format("{}/{}-{}", cluster.settings.cache_dir, readable, digest(key).substr(0, 8));
}

}  // namespace

FileCache::FileCache(const Cluster& cluster)
    : folder_(cache_folder_of(cluster)),
      main_lock_(path_of("lock")),
      slow_lock_(path_of("slow-lock")) {}

std::string FileCache::path_of(std::string_view name) const {
  return fmt::format("{}/{}", folder_, name);
}

std::string FileCache::later_header_path(const scheduler::Section& section) const {
  return path_of(section.name).append(kLaterHeaderEnding);
}

// The text itself is compared too, so that a damaged file is replaced.
bool FileCache::holds_text(const scheduler::Section& section, std::string_view header,
                           std::string_view text) const {
  auto file = os::map_file(path_of(section.name), os::kLargestFile + kLongestHeader);
  return file && after_last(take_until(file->view, '\n'), ' ') == after_last(trim(header), ' ') &&
         file->view == text;
}

State FileCache::load_state() const {
  return state_from_text(os::read_file(path_of(kStateFile), os::kMebibyte).value_or(""));
}

JobMemory FileCache::load_memory() const {
  JobMemory memory = memory_from_text(os::read_file(path_of(kMemoryFile)).value_or(""));
  if (const auto folded = memory.since ? load_part(kFoldedJobsFile) : std::nullopt) {
    memory.folded_jobs = folded_jobs_from_text(folded->text.view);
  }
  return memory;
}

std::optional<scheduler::Capture::Part> FileCache::load_part(
    const scheduler::Section& section) const {
  auto text = os::map_file(path_of(section.name), os::kLargestFile + kLongestHeader);
  if (!text) return std::nullopt;
  std::string_view header = take_until(text->view, '\n');
  auto read_at = parse_int(take_until(header, ' '));
  if (!read_at || header != digest(text->view)) return std::nullopt;

  if (text->view.size() > kLargestRewritten) {
    const std::string file = os::read_small_file(later_header_path(section));
    std::string_view later = trim(file);
    const auto read_again_at = parse_int(take_until(later, ' '));
    if (read_again_at && later == header) {
      read_at = read_again_at;
    }
  }
  return scheduler::Capture::Part{.text = *text,
                                  .read_at = sys_milliseconds(milliseconds(*read_at))};
}

// A file's time is too coarse to tell two stores in a row apart.
std::string FileCache::stamp() const {
  return digest(os::read_file(path_of(kStateFile), os::kMebibyte).value_or(""));
}

Cache::LockAttempt FileCache::try_lock(Lock lock) {
  if (const std::error_code error = os::make_dirs(folder_)) return {.error = error};
  const os::DirLock::Outcome outcome = dir_lock(lock).try_take();
  if (outcome == os::DirLock::Outcome::Failed) return {.error = os::last_error()};
  return {.taken = outcome == os::DirLock::Outcome::Taken};
}

void FileCache::touch_locks() {
  main_lock_.touch();
  slow_lock_.touch();
}

std::error_code FileCache::store_state(const State& state) {
  return os::replace_file(path_of(kStateFile), {state_to_text(state)});
}

std::error_code FileCache::store_memory(const JobMemory& memory) {
  if (memory.folded_jobs.empty()) {
    remove_part(kFoldedJobsFile);
  } else if (const std::error_code error = store_part(
                 kFoldedJobsFile,
                 {.text = os::SharedText::from(folded_jobs_to_text(memory.folded_jobs))})) {
    return error;
  }
  return os::replace_file(path_of(kMemoryFile), {memory_to_text(memory)});
}

std::error_code FileCache::store_part(const scheduler::Section& section,
                                      const scheduler::Capture::Part& part) {
  const std::string header =
      fmt::format("{} {}\n", part.read_at.time_since_epoch().count(), digest(part.text.view));
  if (part.text.view.size() > kLargestRewritten) {
    if (holds_text(section, header, part.text.view)) {
      return os::replace_file(later_header_path(section), {header});
    }
    os::remove_file(later_header_path(section));
  }
  return os::replace_file(path_of(section.name), {header, part.text.view});
}

void FileCache::remove_part(const scheduler::Section& section) {
  os::remove_file(path_of(section.name));
}

std::error_code FileCache::check_space() {
  const std::string path = path_of("writable");
  const std::error_code error = os::replace_file(path, {std::string(4096, '\n')});
  // If it stayed, the next check would rename over it, which makes ext4 write it out at once.
  os::remove_file(path);
  return error;
}

void FileCache::sweep() {
  for (const std::string& name : os::list_dir(folder_)) {
    if (os::is_half_written(name)) {
      os::remove_file(path_of(name));
    }
  }
}

}  // namespace cs::refresh
