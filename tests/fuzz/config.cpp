#include <cstdlib>

#include "cluster_status/config/config.h"

namespace cs {

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const Config config = read_config({data, size}, "config", {{"HOME", "/home/me"}});
  if (config.clusters.empty()) {
    std::abort();
  }
  return 0;
}

}  // namespace cs
