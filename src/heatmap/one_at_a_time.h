#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>

#include "cluster_status/text/time.h"

namespace cs::heatmap {

/// Lets one thread at a time put a question to each server, and none wait for a server that hangs.
class OneAtATime {
 public:
  /// It lasts as long as the question.
  class Turn {
   public:
    /// Waits for the other threads. Throws `std::runtime_error` once one of their questions has
    /// been open for longer than the patience.
    Turn(OneAtATime& line, std::string server);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    OneAtATime& line_;
    std::string server_;
  };

  explicit OneAtATime(milliseconds patience) : patience_(patience) {}

 private:
  milliseconds patience_;
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  /// By server, when its open question was asked.
  std::map<std::string, std::chrono::steady_clock::time_point> asked_at_;
};

}  // namespace cs::heatmap
