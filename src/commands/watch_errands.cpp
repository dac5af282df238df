#include "watch_errands.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/os/clock.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "output.h"

namespace cs::commands {
namespace {

constexpr const char* kLinesInPane = "1000";

}  // namespace

WatchErrands::~WatchErrands() {
  for (const Errand& errand : errands_) {
    if (errand.is_cancelling) {
      errand.result.wait();
    }
  }
  os::request_stop();
}

void WatchErrands::start(std::vector<std::string> words, const views::JobTarget& job,
                         bool is_cancelling) {
  words.insert(words.begin(), os::own_path());
  words.push_back(job.id);
  if (demo_) {
    words.emplace_back("--demo");
  }
  if (job.place > 0) {
    append(words, {"--cluster", std::to_string(job.place)});
  }
  std::packaged_task<os::ProcessResult()> run(
      [words = std::move(words)] { return os::run({.argv = words, .timeout = 5min}); });
  errands_.push_back({.job = job, .is_cancelling = is_cancelling, .result = run.get_future()});
  errands_.back().work = std::async(std::launch::async, [this, run = std::move(run)]() mutable {
    run();
    bell_.ring();
  });
}

void WatchErrands::read_log(const views::JobTarget& job) {
  const auto is_the_same = [&](const Errand& errand) {
    return !errand.is_cancelling && errand.job == job;
  };
  if (std::ranges::none_of(errands_, is_the_same)) {
    start({"logs", "-n", kLinesInPane}, job, /*is_cancelling=*/false);
  }
}

void WatchErrands::cancel(const views::JobTarget& job) {
  start({"cancel", "--yes"}, job, /*is_cancelling=*/true);
}

void WatchErrands::deliver_to(views::WatchView& view) {
  errands_.remove_if([&](Errand& errand) {
    if (errand.result.wait_for(0s) != std::future_status::ready) return false;
    const os::ProcessResult result = errand.result.get();
    if (!errand.is_cancelling) {
      view.show_log(errand.job, result.err.empty() ? result.out : result.out + "\n" + result.err);
    } else if (result.ok()) {
      view.show_message(fmt::format("{}: {}", errand.job.id, after_last(trim(result.out), '\n')));
    } else {
      // Warnings may come before the cause, which has our name in front.
      const size_t cause_at = result.err.find(kErrorPrefix);
      view.show_message(cause_at == std::string_view::npos
                            ? result.cause()
                            : result.err.substr(cause_at + kErrorPrefix.size()));
    }
    return true;
  });
}

}  // namespace cs::commands
