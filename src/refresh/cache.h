// One folder a host. Each file is replaced whole, by rename; a damaged one counts as missing.
#pragma once

#include "cluster_status/model/changes.h"
#include "state.h"

namespace cs::refresh {

class Cache {
 public:
  explicit Cache(const Settings& settings);
  const std::string& folder() const { return folder_; }
  std::string path(View name) const { return folder_ + "/" + std::string(name); }

  State load_state() const;
  JobMemory load_memory() const;
  void load(slurm::Section section, slurm::Capture& capture) const;

  /// Each returns the cause of a failure, or "".
  std::string store(const State& state) const;
  std::string store(const JobMemory& memory) const;
  std::string store(slurm::Section section, const slurm::Part& part) const;
  /// Removes what killed writers left. Only for the lock's holder.
  void sweep() const;

 private:
  std::string folder_;
};

}  // namespace cs::refresh
