#pragma once

#include <future>
#include <list>
#include <string>
#include <vector>

#include "cluster_status/os/bell.h"
#include "cluster_status/os/process.h"
#include "cluster_status/views/watch_view.h"

namespace cs::commands {

/// Runs `logs` and `cancel` for `--watch`, each as a process beside it, so that the screen stays
/// alive.
class WatchErrands {
 public:
  /// The bell rings when one has come back.
  WatchErrands(bool demo, const os::Bell& bell) : demo_(demo), bell_(bell) {}
  WatchErrands(const WatchErrands&) = delete;
  WatchErrands& operator=(const WatchErrands&) = delete;
  /// It waits for any cancelling, and then requests the program's stop, so that no log is waited
  /// for.
  ~WatchErrands();

  void read_log(const views::JobTarget& job);
  void cancel(const views::JobTarget& job);
  /// Hands the view what has come back.
  void deliver_to(views::WatchView& view);

 private:
  struct Errand {
    views::JobTarget job;
    bool is_cancelling = false;
    std::future<os::ProcessResult> result;
    /// Its thread, which goes on to ring the bell once the result is there.
    std::future<void> work;
  };

  void start(std::vector<std::string> words, const views::JobTarget& job, bool is_cancelling);

  bool demo_;
  const os::Bell& bell_;
  std::list<Errand> errands_;
};

}  // namespace cs::commands
