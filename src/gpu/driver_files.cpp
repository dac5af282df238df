#include "cluster_status/gpu/driver_files.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::gpu {
namespace {

constexpr std::string_view kAmdVendor = "0x1002";

// The rest of the line that starts with `key`.
std::string_view rest_of_line(std::string_view text, std::string_view key) {
  for (std::string_view line : split_lines(text)) {
    if (consume_prefix(line, key)) return trim(line);
  }
  return "";
}

std::string sysfs_value(const std::string& folder, std::string_view name) {
  return std::string(trim(os::read_small_file(fmt::format("{}/{}", folder, name))));
}

std::optional<int64_t> sysfs_mebibytes(const std::string& folder, std::string_view name) {
  const auto bytes = parse_int(sysfs_value(folder, name));
  if (!bytes || *bytes < 0) return std::nullopt;
  return *bytes / static_cast<int64_t>(os::kMebibyte);
}

// Some models have only the one file, and some only the other.
std::optional<double> amd_watts(const std::string& device) {
  const std::string monitors = device + "/hwmon/";
  for (const std::string& monitor : os::list_dir(monitors)) {
    for (const char* name : {"power1_average", "power1_input"}) {
      // The second die of a card reads 0, as its power is counted with the first.
      if (const auto microwatts = parse_int(sysfs_value(monitors + monitor, name));
          microwatts && *microwatts > 0) {
        return static_cast<double>(*microwatts) / 1e6;
      }
    }
  }
  return std::nullopt;
}

AmdCard read_amd_card(const std::string& device, int64_t minor) {
  const auto util = parse_count(sysfs_value(device, "gpu_busy_percent"));
  const std::string events = sysfs_value(device, "uevent");
  return {.installed = {.bus = bus_address(rest_of_line(events, "PCI_SLOT_NAME=")),
                        .minor = minor,
                        .uuid = sysfs_value(device, "unique_id")},
          .measured = {.name = sysfs_value(device, "product_name"),
                       .mem_used = sysfs_mebibytes(device, "mem_info_vram_used"),
                       .mem_total = sysfs_mebibytes(device, "mem_info_vram_total"),
                       .util = util <= 100 ? util : std::nullopt},
          .watts = amd_watts(device)};
}

}  // namespace

std::vector<InstalledCard> installed_nvidia_cards(const std::string& proc_root) {
  const std::string driver = proc_root + "/driver/nvidia";
  std::vector<InstalledCard> cards;
  for (const std::string& bus : os::list_subdirs(driver + "/gpus")) {
    const std::string text =
        os::read_small_file(fmt::format("{}/gpus/{}/information", driver, bus));
    const auto minor = parse_count(rest_of_line(text, "Device Minor:"));
    if (!minor) continue;
    const std::string slices = fmt::format("{}/capabilities/gpu{}/mig", driver, *minor);
    cards.push_back({.bus = bus_address(bus),
                     .minor = *minor,
                     .uuid = std::string(rest_of_line(text, "GPU UUID:")),
                     .is_sliced = !os::list_subdirs(slices).empty()});
  }
  std::ranges::sort(cards, {}, &InstalledCard::bus);
  return cards;
}

std::vector<AmdCard> read_amd_cards(const std::string& sys_root) {
  const std::string folder = sys_root + "/class/drm";
  std::vector<AmdCard> cards;
  for (const std::string& name : os::list_dir(folder)) {
    std::string_view digits = name;
    const auto minor = consume_prefix(digits, "renderD") ? parse_count(digits) : std::nullopt;
    const std::string device = fmt::format("{}/{}/device", folder, name);
    if (minor && sysfs_value(device, "vendor") == kAmdVendor) {
      cards.push_back(read_amd_card(device, *minor));
    }
  }
  std::ranges::stable_sort(cards, {}, [](const AmdCard& card) { return card.installed.bus; });
  for (size_t i = 0; i < cards.size(); ++i) {
    cards[i].measured.index = static_cast<int64_t>(i);
  }
  return cards;
}

}  // namespace cs::gpu
