#include "cluster_status/os/accounts.h"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <map>
#include <mutex>
#include <string_view>

#include "cluster_status/os/clock.h"
#include "cluster_status/os/process.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::os {
namespace {

constexpr size_t kLongestEntry = 8192;
constexpr milliseconds kDirectoryTimeout = 3s;

std::optional<Account> account_from(const passwd* entry) {
  if (entry == nullptr) return std::nullopt;
  return Account{
      .name = entry->pw_name, .uid = entry->pw_uid, .gid = entry->pw_gid, .home = entry->pw_dir};
}

// name:password:uid:gid:full name:home:shell, where the full name may hold colons of its own.
std::optional<Account> read_passwd_line(std::string_view line) {
  const std::vector<std::string_view> fields = split(line, ':');
  if (fields.size() < 7) return std::nullopt;
  const auto uid = parse_int(fields[2]);
  const auto gid = parse_int(fields[3]);
  if (!uid || !gid) return std::nullopt;
  return Account{.name = std::string(fields[0]),
                 .uid = *uid,
                 .gid = *gid,
                 .home = std::string(fields[fields.size() - 2])};
}

// Each question takes a process, so its answer is kept for a minute, and so is the lack of one.
std::optional<Account> ask_directory(const std::string& name_or_uid) {
  struct Answer {
    std::optional<Account> account;
    steady_time expires_at;
  };
  static std::mutex mutex;
  static std::map<std::string, Answer> answers;

  const std::lock_guard guard(mutex);
  Answer& answer = answers[name_or_uid];
  if (answer.expires_at <= steady_now()) {
    const ProcessResult result = run({.argv = {"getent", "passwd", name_or_uid},
                                      .timeout = kDirectoryTimeout,
                                      .output_limit = kLongestEntry});
    answer = {.account = result.ok() ? read_passwd_line(before(result.out, '\n')) : std::nullopt,
              .expires_at = steady_now() + 1min};
  }
  return answer.account;
}

}  // namespace

std::optional<Account> find_account(int64_t uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, kLongestEntry> buffer{};
  getpwuid_r(static_cast<uid_t>(uid), &entry, buffer.data(), buffer.size(), &found);
  return found == nullptr ? ask_directory(std::to_string(uid)) : account_from(found);
}

std::optional<Account> find_account(const std::string& name) {
  // getent would take the second for an option.
  if (name.empty() || name.starts_with('-')) return std::nullopt;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, kLongestEntry> buffer{};
  getpwnam_r(name.c_str(), &entry, buffer.data(), buffer.size(), &found);
  return found == nullptr ? ask_directory(name) : account_from(found);
}

std::string user_name(int64_t uid) { return find_account(uid).value_or(Account()).name; }

std::vector<int64_t> groups_of(int64_t uid) {
  const std::string name = user_name(uid);
  if (name.empty()) return {};
  const ProcessResult result =
      run({.argv = {"id", "-G", "--", name}, .timeout = kDirectoryTimeout});
  if (!result.ok()) return {};

  std::vector<int64_t> groups;
  for (const std::string& word : split_words(result.out)) {
    if (const auto gid = parse_int(word)) {
      groups.push_back(*gid);
    }
  }
  return groups;
}

std::string account_home() { return find_account(getuid()).value_or(Account()).home; }

}  // namespace cs::os
