#include "cluster_status/config/settings.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (cs::read_config({data, size}, "config", {{"HOME", "/home/me"}}).clusters.empty()) std::abort();
  return 0;
}
