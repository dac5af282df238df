#include "gpu_names.h"

#include <array>

#include <fmt/format.h>

#include "cluster_status/text/strings.h"

namespace cs::lsf {
namespace {

// These stand apart in the names that the drivers give.
constexpr auto kWords = std::to_array<std::string_view>(
    {"NVIDIA", "Tesla", "GeForce", "Quadro", "RTX", "GTX", "TITAN", "AMD", "Instinct", "PCIe",
     "PCIE", "NVL", "HBM", "SXM", "Ada"});

// A size may follow a model's number at once, and then has two digits.
std::string with_size_apart(std::string name) {
  const size_t unit_at = name.find("GB");
  if (unit_at == std::string::npos) return name;
  size_t digits = 0;
  while (digits < unit_at && is_digit(name[unit_at - digits - 1])) {
    ++digits;
  }
  if (digits > 3) {
    name.insert(unit_at - 2, " ");
  }
  return name;
}

}  // namespace

std::string spaced_model(std::string_view model) {
  std::string name = with_size_apart(replace_all(model, "_", " "));
  for (const std::string_view word : kWords) {
    // A generation's digit belongs to these two.
    const std::string_view after = equals_any(word, {"HBM", "SXM"}) ? "" : " ";
    name = replace_all(name, word, fmt::format(" {}{}", word, after));
  }
  return join(split_words(name), " ");
}

}  // namespace cs::lsf
