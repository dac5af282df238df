#include "cluster_status/mining/mining_parameters.h"

#include <fmt/format.h>

#include "cluster_status/history/records.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::mining {

bool MiningParameters::select_jobs() const {
  const bool has_filter = !first_non_empty({since, until, accounts, users, partitions}).empty();
  return has_filter || pseudonyms || notion() != CaseNotion::Job;
}

CaseNotion MiningParameters::notion() const {
  if (case_notion == "job") return CaseNotion::Job;
  if (case_notion == "workflow") return CaseNotion::Workflow;
  if (case_notion == "account") return CaseNotion::Account;
  throw UsageError("case must be job, workflow or account");
}

Method MiningParameters::method() const {
  const bool is_bare_minutes = parse_count(batch_window).has_value();
  const Method method{
      .noise = parse_double(noise).value_or(-1),
      .batch_jobs = parse_count(batch_size).value_or(0),
      .batch_window =
          parse_duration(is_bare_minutes ? batch_window + "m" : batch_window).value_or(0s)};
  if (method.noise < 0 || method.noise > 1) {
    throw UsageError("noise must be a number from 0 to 1");
  }
  if (method.batch_jobs < 2) {
    throw UsageError("batch-size must be a whole number from 2 up");
  }
  if (method.batch_window < 1s) {
    throw UsageError("batch-window must be minutes, or a time such as 90s or 2h");
  }
  return method;
}

history::JobFilter MiningParameters::filter() const {
  history::JobFilter filter{.accounts = split_list(accounts),
                            .users = split_list(users),
                            .partitions = split_list(partitions)};
  if (!since.empty()) {
    filter.since = require_moment("since", since, os::now());
  }
  if (!until.empty()) {
    filter.until = require_moment("until", until, os::now());
  }
  return filter;
}

std::string MiningParameters::filter_text() const {
  const history::JobFilter chosen = filter();
  std::vector<std::string> parts;
  const auto add_names = [&](std::string_view noun, const std::vector<std::string>& names,
                             bool is_secret) {
    if (names.empty()) return;
    parts.push_back(is_secret ? format_count(count_of(names), fmt::format("chosen {}", noun))
                              : fmt::format("{} {}", noun, join(names, " or ")));
  };
  add_names("user", chosen.users, pseudonyms);
  add_names("account", chosen.accounts, pseudonyms);
  add_names("partition", chosen.partitions, false);
  if (chosen.since) {
    parts.push_back("submitted from " + format_local(*chosen.since, "%F %H:%M %Z"));
  }
  if (chosen.until) {
    const bool is_midnight = local_time_since_epoch(*chosen.until) % 24h == 0s;
    parts.push_back(fmt::format("submitted before {}{}", format_local(*chosen.until, "%F %H:%M %Z"),
                                is_midnight ? ", so that day is left out" : ""));
  }
  return join(parts, "; ");
}

std::vector<LoggedJob> MiningParameters::load_jobs(const history::Store& store,
                                                   std::string_view host) const {
  std::vector<LoggedJob> jobs = store.jobs(host, filter());
  if (pseudonyms) {
    pseudonymise(jobs);
  }
  return jobs;
}

std::vector<LoggedJob> MiningParameters::load_jobs(const refresh::ChosenClusters& clusters) const {
  // A bad filter is refused also where there is no history.
  filter();
  const auto store = refresh::open_history(clusters.first());
  if (!store) return {};
  return load_jobs(*store, history_host_of(clusters));
}

std::string history_host_of(const refresh::ChosenClusters& clusters) {
  return clusters.chosen_name.empty() ? "" : refresh::history_name(clusters.first().settings).host;
}

}  // namespace cs::mining
