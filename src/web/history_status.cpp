#include "cluster_status/web/history_status.h"

#include <string>
#include <utility>

#include "cluster_status/config/settings.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/recording.h"

namespace cs::web {
namespace {

constexpr seconds kHistoryIsOldAfter = 15min;
constexpr seconds kPauseWhileEmpty = 10s;

bool is_being_recorded(const HistoryState& state) {
  return state.recorder_runs || state.front_ends_record;
}

// `lack` is a sentence without its full stop.
html::Notice explain_lack(const HistoryState& state, const std::string& lack) {
  if (state.cluster_fails) {
    return {.text = lack + ", and the cluster cannot be read now.",
            .remedy = is_being_recorded(state)
                          ? "Recording goes on by itself once it can."
                          : "Once it can, run this beside the server: cluster-status record"};
  }
  if (state.recorder_runs) {
    return {.level = html::Notice::Level::Info,
            .text = lack + ", but the recorder is running.",
            .remedy = "If this stays so for some minutes, its own output tells why."};
  }
  if (state.front_ends_record) {
    return {.level = html::Notice::Level::Info,
            .text = lack + ".",
            .remedy = "With HISTORY=1, that changes at the next refresh."};
  }
  return {.text = lack + ", and no recorder of yours is running.",
          .remedy = "Run this beside the server: cluster-status record"};
}

html::Notice explain_lack_of_jobs(const HistoryState& state) {
  if (state.recorder_runs) {
    return {.level = html::Notice::Level::Info,
            .text = "The recorder is running, and has seen no job yet.",
            .remedy = "Jobs will appear here as they come. Its flag --since 7d imports past ones."};
  }
  return {.text = "No job is recorded yet.",
          .remedy = "To import the last week's, run: cluster-status record --since 7d"};
}

}  // namespace

std::optional<html::Notice> explain_history(const HistoryState& state) {
  if (!state.recorded_until) return explain_lack(state, "Nothing is recorded yet");
  if (state.lacks_jobs) {
    return state.cluster_fails ? explain_lack(state, "No job is recorded yet")
                               : explain_lack_of_jobs(state);
  }
  const seconds age = state.now - *state.recorded_until;
  if (age <= kHistoryIsOldAfter) return std::nullopt;
  return explain_lack(state, "Nothing has been recorded for " + format_duration(age));
}

std::vector<Report> glance_at_clusters(const refresh::ChosenClusters& clusters) {
  return refresh::read_reports_within(clusters, {.may_fold_jobs = true, .may_use_snapshot = true},
                                      3s);
}

void add_history_status(View& view, const refresh::ChosenClusters& clusters, size_t index,
                        const std::optional<history::Store>& store, bool lacks_jobs) {
  const Settings& settings = clusters.list.at(index).settings;
  const HistoryState state{
      .now = os::now(),
      .recorded_until =
          store ? store->recorded_until(refresh::history_name(settings).host) : std::nullopt,
      .lacks_jobs = lacks_jobs,
      .cluster_fails = static_cast<bool>(view.reports.at(index).failure),
      .recorder_runs = refresh::is_recorder_running(settings),
      .front_ends_record = settings.history};

  const std::string name = clusters.has_several() ? settings.id() + ": " : "";
  if (state.recorded_until) {
    view.ages.push_back({.lead = name + "History up to",
                         .time = *state.recorded_until,
                         .old_after = kHistoryIsOldAfter});
  }
  if (std::optional<html::Notice> notice = explain_history(state)) {
    notice->text.insert(0, name);
    view.notices.push_back(std::move(*notice));
  }
  if (!clusters.has_several() && (!state.recorded_until || lacks_jobs)) {
    view.reload = kPauseWhileEmpty;
  }
}

}  // namespace cs::web
