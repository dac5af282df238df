#include "site.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"

namespace cs::slurm {
namespace {

// Slurm writes 0 or UNLIMITED for a number that is not set.
std::optional<int64_t> positive_count(std::string_view text) {
  const auto value = parse_count(text);
  if (value == 0) return std::nullopt;
  return value;
}

double read_weight(std::string_view text) {
  constexpr double kLargestWeight = 1e10;
  return std::clamp(parse_double(text).value_or(0), -kLargestWeight, kLargestWeight);
}

PriorityWeights read_priority_weights(const ValueLookup& value_of) {
  if (contains(value_of("PriorityType"), "basic")) return {};
  const std::vector<std::string> flags = split_list(to_upper(value_of("PriorityFlags")));
  const auto scales = [&](std::string_view factor) {
    return !contains(flags, "NO_NORMAL_ALL") &&
           !contains(flags, fmt::format("NO_NORMAL_{}", factor));
  };
  return {.fair_share = read_weight(value_of("PriorityWeightFairShare")),
          .qos = read_weight(value_of("PriorityWeightQOS")),
          .partition = read_weight(value_of("PriorityWeightPartition")),
          .size = read_weight(value_of("PriorityWeightJobSize")),
          .resources = read_resource_weights(value_of("PriorityWeightTRES")),
          .favours_small_jobs = to_lower(value_of("PriorityFavorSmall")) == "yes",
          .divides_size_by_time = contains(flags, "SMALL_RELATIVE_TO_TIME"),
          .scales_qos = scales("QOS"),
          .scales_partition = scales("PART"),
          .scales_resources = scales("TRES")};
}

BackfillRules read_backfill_rules(const ValueLookup& value_of) {
  const std::string text = replace_all(to_lower(value_of("SchedulerParameters")), ",", " ");
  const Record parameters(text);
  const auto number = [&](std::string_view key) { return positive_count(parameters[key]); };
  const BackfillRules usual;
  return {.enabled = !contains(value_of("SchedulerType"), "builtin"),
          .window = number("bf_window").value_or(usual.window / 1min) * 1min,
          .resolution = seconds(number("bf_resolution").value_or(usual.resolution.count())),
          .doubles_its_steps = !number("bf_window_linear"),
          .most_jobs = number("bf_max_job_test").value_or(usual.most_jobs),
          .most_per_user = number("bf_max_job_user"),
          .most_per_partition = number("bf_max_job_part"),
          .most_per_user_in_partition = number("bf_max_job_user_part"),
          .most_per_user_in_account = number("bf_max_job_assoc")};
}

PreemptionRules read_preemption_rules(const ValueLookup& value_of) {
  PreemptionRules rules{.mode = read_preemption_mode(value_of("PreemptMode")),
                        .exempt_time = parse_clock(value_of("PreemptExemptTime")).value_or(0s)};
  const std::string_view type = value_of("PreemptType");
  if (contains(type, "qos")) {
    rules.rule = PreemptionRule::ListedQos;
  } else if (!type.empty() && !contains(type, "partition_prio")) {
    rules.rule = PreemptionRule::None;
  }
  return rules;
}

BillingRule read_billing_rule(std::string_view priority_flags) {
  if (contains(priority_flags, "MAX_TRES_GRES")) return BillingRule::LargestPlusGpus;
  return contains(priority_flags, "MAX_TRES") ? BillingRule::Largest : BillingRule::Sum;
}

}  // namespace

JobDefaults read_job_defaults(const ValueLookup& value_of) {
  const std::string gpu_defaults_text = replace_all(value_of("JobDefaults"), ",", " ");
  const Record gpu_defaults(gpu_defaults_text);
  const auto gpu_default = [&](std::string_view key) {
    return positive_count(first_non_empty({gpu_defaults[key], value_of(key)}));
  };
  return {.mem_per_cpu = positive_count(value_of("DefMemPerCPU")),
          .mem_per_node = positive_count(value_of("DefMemPerNode")),
          .mem_per_gpu = gpu_default("DefMemPerGPU"),
          .cpus_per_gpu = gpu_default("DefCpuPerGPU"),
          .max_mem_per_cpu = positive_count(value_of("MaxMemPerCPU")),
          .max_mem_per_node = positive_count(value_of("MaxMemPerNode"))};
}

PreemptionMode read_preemption_mode(std::string_view text) {
  const std::string mode = to_lower(text);
  if (contains_any(mode, {"requeue", "cancel"})) return PreemptionMode::Evict;
  return contains(mode, "suspend") ? PreemptionMode::Suspend : PreemptionMode::Never;
}

std::map<std::string, double> read_resource_weights(std::string_view text) {
  std::map<std::string, double> weights;
  for (std::string_view value : split(unless_null(text), ',')) {
    const std::string_view key = take_until(value, '=');
    if (value.empty()) continue;
    // A type keeps its case.
    const std::string_view kind = before(key, ':');
    const std::string name =
        std::string(resource_name(to_lower(kind))).append(key.substr(kind.size()));

    double unit = 1;
    if (const size_t power = std::string_view("KMGTP").find(to_upper(value).back());
        power != std::string_view::npos) {
      unit = std::pow(1024.0, static_cast<double>(power) + (name == resource::kMemory ? -1 : 1));
      value.remove_suffix(1);
    }
    weights[name] = read_weight(value) / unit;
  }
  return weights;
}

Site read_site(std::string_view text) {
  std::map<std::string_view, std::string_view> values;
  for (std::string_view value : split_lines(text)) {
    const std::string_view key = trim(take_until(value, '='));
    values.emplace(key, trim(value));
  }
  const auto value_of = [&](std::string_view key) { return values[key]; };
  if (value_of("SelectType").empty()) return {};

  const std::string selection = to_upper(value_of("SelectTypeParameters"));
  const std::string_view enforced = value_of("AccountingStorageEnforce");
  const std::string_view hidden = value_of("PrivateData");
  return {.described = true,
          .counts_memory = contains(selection, "MEMORY"),
          .whole_cores = !contains(selection, "CR_CPU"),
          .one_task_per_core = contains(selection, "ONE_TASK_PER_CORE"),
          .whole_nodes = contains(value_of("SelectType"), "linear"),
          .keeps_accounting = contains(value_of("AccountingStorageType"), "slurmdbd"),
          .enforces_accounts = contains(enforced, "associations"),
          .enforces_limits = contains_any(enforced, {"limits", "safe"}),
          .starts_only_within_budget = contains(enforced, "safe"),
          .billing = read_billing_rule(value_of("PriorityFlags")),
          .hides_jobs = contains(hidden, "jobs"),
          .hides_reservations = contains(hidden, "reservations"),
          .hides_usage = contains_any(hidden, {"usage", "users", "accounts"}),
          .nested_accounts = value_of("SLURM_VERSION") >= "23.11",
          .array_size = parse_count(value_of("MaxArraySize")),
          .defaults = read_job_defaults(value_of),
          .priority = read_priority_weights(value_of),
          .backfill = read_backfill_rules(value_of),
          .preemption = read_preemption_rules(value_of)};
}

std::string without_other_settings(std::string_view config) {
  std::string kept;
  for (const std::string_view line : split_lines(config)) {
    if (starts_with_any(line, {"SelectType", "AccountingStorageType", "AccountingStorageEnforce",
                               "PrivateData", "SLURM_VERSION", "DefMem", "MaxMem", "MaxArraySize",
                               "JobDefaults", "PriorityType", "PriorityWeight", "PriorityFlags",
                               "PriorityFavorSmall", "SchedulerType", "SchedulerParameters",
                               "PreemptType", "PreemptMode", "PreemptExemptTime"})) {
      kept += fmt::format("{}\n", line);
    }
  }
  return kept;
}

}  // namespace cs::slurm
