#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>

#include <fmt/format.h>

#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/lock.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "support/catch.h"

namespace cs {

TEST_CASE("A child past its deadline or its limit is ended with its own children") {
  const os::ProcessResult late =
      os::run({.argv = {"sh", "-c", "trap '' TERM; sleep 100 & echo $!; wait"}, .timeout = 500ms});
  CHECK(late.end == os::ProcessResult::End::TimedOut);
  os::sleep_for(200ms);
  const std::string state =
      os::run({.argv = {"ps", "-o", "stat=", "-p", std::string(trim(late.out))}}).out;
  CHECK((state.empty() || trim(state).starts_with('Z')));
  CHECK(os::run({.argv = {"yes"}, .timeout = 60s, .output_limit = 1000}).end ==
        os::ProcessResult::End::TooLarge);
  CHECK(os::run({.argv = {"no-such-program"}}).end == os::ProcessResult::End::NotStarted);
  const std::string large(1 << 20, 'x');
  CHECK(os::run({.argv = {"cat"}, .timeout = 60s, .input = large}).out.size() == large.size());
}

TEST_CASE("Homebrew's folders go ahead of /usr/bin, once") {
  CHECK(os::with_homebrew("/x:/usr/bin:/bin") ==
        "/x:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin");
  CHECK(os::with_homebrew("/usr/bin:/usr/local/bin") ==
        "/opt/homebrew/bin:/usr/bin:/usr/local/bin");
}

TEST_CASE("The lock is stale when its owner here is gone, or after 90 s of silence") {
  const std::string path = fmt::format("{}/cluster-status-lock-{}",
                                       std::filesystem::temp_directory_path().string(), getpid());
  const auto can_take = [&](const std::string& owner, int64_t age) {
    os::make_dirs(path);
    os::replace_file(path + "/" + owner, {""});
    const timeval then{to_unix(os::now()) - age, 0};
    utimes((path + "/" + owner).c_str(), std::array{then, then}.data());
    const bool taken = os::DirLock(path).try_take() == os::DirLock::Outcome::Taken;
    std::filesystem::remove_all(path);
    return taken;
  };
  const std::string gone(trim(os::run({.argv = {"sh", "-c", "echo $$"}}).out));
  CHECK(can_take(gone + "@" + os::host_name(), 0));
  CHECK_FALSE(can_take(fmt::format("{}@{}", getpid(), os::host_name()), 80));
  CHECK_FALSE(can_take(gone + "@elsewhere", 80));
  CHECK(can_take(gone + "@elsewhere", 100));
  CHECK(can_take(gone + "@elsewhere", -1000));
}

}  // namespace cs
