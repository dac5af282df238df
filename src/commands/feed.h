#pragma once

#include <list>
#include <mutex>

#include "clusters.h"

namespace cs::commands {

/// Keeps the chosen clusters' readings current, each on its own thread, and follows changes to the config.
/// Its callers never wait for a cluster.
class Feed {
 public:
  explicit Feed(Choice choice);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  /// Requests the program's stop, so that no refresh is waited for.
  ~Feed();

  Overview overview();
  /// The first cluster's.
  const Settings& settings() const { return clusters_->first(); }
  /// Asks for everything now.
  void refresh();

 private:
  struct Poller;
  void start(bool force);

  Choice choice_;
  std::string config_stamp_;
  std::shared_ptr<const Clusters> clusters_;
  std::list<Poller> pollers_, retired_;
};

}  // namespace cs::commands
