#include "cluster_status/mining/mining_parameters.h"

#include "cluster_status/history/records.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/recording.h"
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

std::vector<LoggedJob> MiningParameters::load_jobs(const refresh::ChosenClusters& clusters) const {
  const history::JobFilter wanted = filter();
  const auto store = refresh::open_history(clusters.first());
  if (!store) return {};
  const std::string host =
      clusters.chosen_name.empty() ? "" : refresh::history_name(clusters.first().settings).host;
  std::vector<LoggedJob> jobs = store->jobs(host, wanted);
  if (pseudonyms) {
    pseudonymise(jobs);
  }
  return jobs;
}

}  // namespace cs::mining
