#include "past.h"

#include "cluster_status/os/files.h"
#include "cluster_status/slurm/parse.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"

namespace cs::commands {

using slurm::Section;

history::ClusterName history_name(const Settings& settings) {
  return {settings.simulated() ? "mock " + settings.section
          : settings.local     ? "local"
                               : settings.ssh_host,
          settings.id()};
}

Int remember(const Settings& settings, const refresh::Reading& reading, Int patience) {
  const Report& report = reading.report;
  if (report.failure || !report.epoch) return 0;
  const Snapshot& snapshot = *report.snapshot;
  history::Observation observation = history::observe(snapshot, *report.epoch, report.interval);
  // Fullest first, and the whole queue last, so that a job is called gone only when nothing told how it ended.
  for (const Section section :
       {Section::JobDetail, Section::Log, Section::OwnJobs, Section::Accounting, Section::Queue}) {
    if (!reading.capture.has(section) ||
        (!has(reading.fresh, section) && !reading.capture.has(Section::JobDetail) && !reading.fresh.empty()))
      continue;
    const slurm::Part& part = reading.capture.parts.at(section);
    auto* read = section == Section::JobDetail ? slurm::read_job_detail
                 : section == Section::OwnJobs ? slurm::read_jobs
                 : section == Section::Queue   ? slurm::read_queue
                                               : slurm::read_accounting;
    observation.sightings.push_back({std::string(name_of(section)), part.read_at, part.read_at / 1000 - snapshot.skew,
                                     read(part.text, snapshot.zone)});
    // A mock's queue may have no ids, and then says nothing about single jobs.
    observation.sightings.back().whole_queue =
        section == Section::Queue && (!observation.sightings.back().jobs.empty() || trim(part.text).empty());
  }
  history::Store store(settings.history_db, patience);
  const Int added = store.record(history_name(settings), observation);
  store.tidy(os::now(), settings.history_days);
  return added;
}

std::optional<history::Store> open_history(const Settings& settings) {
  if (settings.demo)
    return history::demo_store(
        history_name(settings),
        *refresh::read_cluster(settings, {false, false, false, false, {Section::JobDetail}}).report.snapshot,
        os::now());
  if (!os::exists(settings.history_db)) return std::nullopt;
  return history::Store(settings.history_db, 10'000);
}

Int read_moment(View name, View text) {
  const bool in_utc = text.ends_with('Z');
  if (const auto time = parse_iso(text.substr(0, text.size() - (in_utc ? 1 : 0)), 0))
    return in_utc ? *time : *time - local_offset(*time - local_offset(*time));
  if (text == "today") return os::now() - (os::now() + local_offset(os::now())) % kDay;
  const auto span = !text.empty() && is_alpha(text.back()) ? parse_span(text) : std::nullopt;
  if (!span || *span > os::now())
    wrong_call("{} must be a date such as 2026-03-01 or 2026-03-01T14:00, or a time ago such as 7d, not \"{}\"", name,
               text.substr(0, 40));
  return os::now() - *span;
}

}  // namespace cs::commands
