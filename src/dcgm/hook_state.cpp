#include "hook_state.h"

#include <cstdint>
#include <string_view>
#include <system_error>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/dcgm/hooks.h"
#include "cluster_status/os/files.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::dcgm {
namespace {

std::string sharing_path(const std::string& entry_path) { return entry_path + ".shared"; }

}  // namespace

std::string entry_path(const std::string& state_dir, const scheduler::HookJob& job) {
  return fmt::format("{}/{}-{}", state_dir, job.node, job.id);
}

// The file is a line of JSON, and then the job's folder as it is, since that need not be UTF-8.
bool store_entry(const std::string& path, const HookEntry& entry) {
  const scheduler::HookJob& job = entry.job;
  const ordered_json json = {
      {"id", job.id},
      {"node", job.node},
      {"user", job.user},
      {"uid", job.uid},
      {"gid", job.gid},
      {"gpus", join(entry.cards, ",")},
      {"retention", entry.retention},
      {"began", entry.began},
      {"reported", entry.reported},
  };
  const std::error_code error = os::replace_file(path, {to_json_line(json), job.work_dir});
  if (error) {
    log_hook_message(fmt::format("cannot write {}: {}", path, error.message()));
  }
  return !error;
}

std::optional<HookEntry> load_entry(const std::string& path) {
  const std::string text = os::read_file(path, 65536).value_or("");
  std::string_view work_dir = text;
  const ordered_json json = parse_outside_json(take_until(work_dir, '\n'));
  const auto text_at = [&](const char* key) { return as_text(member_of(json, key)); };
  const auto number_at = [&](const char* key) { return as_integer(member_of(json, key)); };
  if (!parse_int(text_at("id"))) return std::nullopt;

  HookEntry entry;
  entry.job = {.id = text_at("id"),
               .node = text_at("node"),
               .user = text_at("user"),
               .work_dir = std::string(work_dir),
               .uid = number_at("uid").value_or(-1),
               .gid = number_at("gid").value_or(-1)};
  entry.cards = split_list(text_at("gpus"));
  entry.retention = seconds(number_at("retention").value_or(0));
  entry.began = sys_milliseconds(milliseconds(number_at("began").value_or(0)));
  entry.reported = member_of(json, "reported") == true;
  return entry;
}

void remove_entry(const std::string& path) {
  os::remove_file(path);
  os::remove_file(sharing_path(path));
}

void note_sharing(const std::string& entry_path) {
  if (const std::error_code error = os::replace_file(sharing_path(entry_path), {})) {
    log_hook_message(fmt::format("cannot write beside {}: {}", entry_path, error.message()));
  }
}

bool has_shared(const std::string& entry_path) { return os::exists(sharing_path(entry_path)); }

}  // namespace cs::dcgm
