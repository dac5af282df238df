#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "cluster_status/os/lock.h"
#include "cluster_status/os/process.h"
#include "support.h"

namespace cs {

TEST_CASE("A child past its deadline or its limit is ended with its own children") {
  const os::Result late = os::run({{"sh", "-c", "trap '' TERM; sleep 100 & echo $!; wait"}, 500});
  CHECK(late.end == os::Result::End::TimedOut);
  os::sleep_ms(200);
  const std::string state = os::run({{"ps", "-o", "stat=", "-p", std::string(trim(late.out))}}).out;
  CHECK((state.empty() || trim(state).starts_with('Z')));
  CHECK(os::run({{"yes"}, 60'000, {}, "", 1000}).end == os::Result::End::TooLarge);
  CHECK(os::run({{"no-such-program"}}).end == os::Result::End::NotStarted);
  const std::string large(1 << 20, 'x');
  CHECK(os::run({{"cat"}, 60'000, {}, large}).out.size() == large.size());
}

TEST_CASE("Homebrew's folders go ahead of /usr/bin, once") {
  CHECK(os::with_homebrew("/x:/usr/bin:/bin") == "/x:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin");
  CHECK(os::with_homebrew("/usr/bin:/usr/local/bin") == "/opt/homebrew/bin:/usr/bin:/usr/local/bin");
}

TEST_CASE("The lock is stale when its owner here is gone, or after 90 s of silence") {
  const std::string path = fill("{}/cluster-status-lock-{}", std::filesystem::temp_directory_path().string(), getpid());
  const auto can_take = [&](const std::string& owner, Int age) {
    os::make_dirs(path);
    os::replace_file(path + "/" + owner, {""});
    const timeval then{os::now() - age, 0};
    utimes((path + "/" + owner).c_str(), std::array{then, then}.data());
    const bool taken = os::DirLock(path).try_take() == os::DirLock::Outcome::Taken;
    std::filesystem::remove_all(path);
    return taken;
  };
  const std::string gone(trim(os::run({{"sh", "-c", "echo $$"}}).out));
  CHECK(can_take(gone + "@" + os::host_name(), 0));
  CHECK_FALSE(can_take(fill("{}@{}", getpid(), os::host_name()), 80));
  CHECK_FALSE(can_take(gone + "@elsewhere", 80));
  CHECK(can_take(gone + "@elsewhere", 100));
  CHECK(can_take(gone + "@elsewhere", -1000));
}

}  // namespace cs
