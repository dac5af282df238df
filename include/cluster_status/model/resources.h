#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace cs {

/// Amounts by resource. Sites add their own names to those in `resource`.
using Resources = std::map<std::string, int64_t, std::less<>>;

namespace resource {

inline constexpr const char* kCpu = "cpu";
/// In MiB.
inline constexpr const char* kMemory = "mem";
inline constexpr const char* kNode = "node";
/// GPUs of any type.
inline constexpr const char* kGpu = "gpu";
/// The other resources, each times its partition's weight.
inline constexpr const char* kBilling = "billing";

}  // namespace resource

/// The name of the resource that counts GPUs of one type.
inline std::string typed_gpu_resource(std::string_view type) {
  return std::string(resource::kGpu).append(":").append(type);
}

/// The type of its GPUs, where all are of one that it names.
inline std::string only_gpu_type_in(const Resources& resources) {
  const std::string prefix = typed_gpu_resource("");
  const auto typed = resources.lower_bound(prefix);
  const auto all = resources.find(resource::kGpu);
  const bool is_all = typed != resources.end() && typed->first.starts_with(prefix) &&
                      all != resources.end() && typed->second == all->second;
  return is_all ? typed->first.substr(prefix.size()) : "";
}

inline std::optional<int64_t> amount_of(const Resources& resources, std::string_view name) {
  const auto found = resources.find(name);
  if (found == resources.end()) return std::nullopt;
  return found->second;
}

}  // namespace cs
