#include "cluster_status/slurm/capture.h"

#include "cluster_status/model/access.h"
#include "cluster_status/slurm/parse.h"
#include "cluster_status/text/time.h"

namespace cs::slurm {
namespace {

// Returns the cluster's zone.
Int read_clock(const Capture& capture, Snapshot& snapshot) {
  const Int local = capture.has(Section::Nodes) ? capture.parts.at(Section::Nodes).read_at / 1000 : 0;
  View text = trim(capture.text(Section::Clock));
  const auto now = to_int(take(text, ' '));
  snapshot.now = now > 0 && now < 253'402'300'800 ? *now : local;
  snapshot.skew = local - snapshot.now;
  // A second or two is the time that the query took to get there.
  if (snapshot.skew > -5 && snapshot.skew < 5) snapshot.skew = 0;
  return parse_zone(text).value_or(local_offset(local));
}

// A mock's `jobs` decides what runs; `myjobs` tells more about those.
void add_mock_jobs(View text, Snapshot& snapshot) {
  std::vector<Job> jobs = read_running_jobs(text);
  for (auto& known : snapshot.jobs) {
    const auto same = std::find_if(jobs.begin(), jobs.end(), [&](const Job& job) { return job.id == known.id; });
    if (same != jobs.end()) {
      same->number = known.number;
      same->resources = known.resources;
      same->start = known.start;
    } else if (known.state != JobState::Running) {
      jobs.push_back(std::move(known));
    }
  }
  for (auto& job : jobs) job.user = snapshot.user;
  snapshot.jobs = std::move(jobs);
}

void add_ended_jobs(View text, Int zone, Snapshot& snapshot) {
  std::map<std::string, size_t> places;
  for (size_t i = 0; i < snapshot.jobs.size(); ++i) places.emplace(snapshot.jobs[i].id, i);
  for (auto& ended : read_accounting(text, zone)) {
    if (!is_over(ended.state)) continue;
    const auto found = places.find(ended.id);
    if (found == places.end()) {
      snapshot.jobs.push_back(std::move(ended));
    } else if (Job& job = snapshot.jobs[found->second]; is_over(job.state)) {
      job.peak_memory = ended.peak_memory;
      // The controller may call it FAILED; the accounting knows that memory ran out.
      if (ended.state == JobState::OutOfMemory) job.state = ended.state;
    }
  }
}

// The limits are stored with the user's jobs of that moment after them, behind a record separator.
void settle_use(const Capture& capture, Snapshot& snapshot) {
  if (!capture.has(Section::Limits) || !capture.has(Section::OwnJobs)) return;
  const View text = capture.text(Section::Limits);
  const size_t jobs_at = text.find(kRecord);
  if (jobs_at == npos) return;
  std::vector<Job> then = read_jobs(text.substr(jobs_at + 1), 0);
  std::swap(snapshot.jobs, then);
  note_own_use(snapshot);
  std::swap(snapshot.jobs, then);
  update_own_use(snapshot);
}

}  // namespace

std::vector<Section> all_sections() {
  std::vector<Section> sections;
  for (size_t i = 0; i < kSectionNames.size(); ++i) sections.push_back(static_cast<Section>(i));
  return sections;
}

void Capture::set(Section section, std::string text, Int read_at) {
  const auto kept = std::make_shared<const std::string>(std::move(text));
  parts[section] = {*kept, kept, read_at};
}

View identity_value(View identity, View key) {
  while (!identity.empty()) {
    if (View value = take_line(identity); take(value, '=') == key) return value;
  }
  return {};
}

Snapshot read_snapshot(const Capture& capture, View user) {
  Snapshot snapshot;
  const Int zone = read_clock(capture, snapshot);
  const View identity = capture.text(Section::Identity);
  snapshot.user = identity_value(identity, "user").empty() ? user : identity_value(identity, "user");
  snapshot.groups = split_words(identity_value(identity, "groups"));
  read_site(capture.text(Section::Config), snapshot.site);
  read_nodes(capture.text(Section::Nodes), snapshot);
  read_partitions(capture.text(Section::Partitions), snapshot);
  read_reservations(capture.text(Section::Reservations), zone, snapshot);
  read_limits(before(capture.text(Section::Limits), kRecord), capture.text(Section::Associations),
              capture.text(Section::Qos), snapshot);
  // Without the list of accounts, its being empty says nothing.
  if (!capture.has(Section::Limits)) snapshot.site.enforces_accounts = false;

  snapshot.jobs = read_jobs(capture.text(Section::OwnJobs), zone);
  if (capture.has(Section::RunningJobs)) add_mock_jobs(capture.text(Section::RunningJobs), snapshot);
  snapshot.jobs_known = capture.has(Section::OwnJobs) || capture.has(Section::RunningJobs);
  snapshot.queue_known = capture.has(Section::Queue);
  count_queue(capture.text(Section::Queue), !capture.simultaneous, snapshot);
  settle_use(capture, snapshot);
  add_ended_jobs(capture.text(Section::Accounting), zone, snapshot);
  snapshot.all_jobs = read_job_detail(capture.text(Section::JobDetail), zone);
  snapshot.zone = zone;

  const Site& site = snapshot.site;
  if (site.hides_jobs)
    snapshot.warnings.emplace_back(
        "This site hides other users' jobs (PrivateData): running and pending count only yours");
  if (site.hides_reservations)
    snapshot.warnings.emplace_back("This site hides others' reservations (PrivateData): coming ones are unknown");
  if (site.hides_usage && site.accounting)
    snapshot.warnings.emplace_back("This site hides accounts or usage (PrivateData): some of your limits are unknown");
  return snapshot;
}

}  // namespace cs::slurm
