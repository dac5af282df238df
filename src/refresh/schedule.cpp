#include "schedule.h"

#include "cluster_status/slurm/parse.h"

namespace cs::refresh {
namespace {

using slurm::Section;
constexpr Int kSlow = 300;
// Ended jobs leave the queue after MinJobAge, 300 s by default.
constexpr Int kGapMs = 240'000;

// The rest ride along with the nodes.
bool worth_a_call(Section section) {
  return has(std::array{Section::Nodes, Section::Queue, Section::JobDetail, Section::Log}, section);
}

Attempt attempt_at(const State& state, Section section) {
  const auto found = state.attempts.find(section);
  return found == state.attempts.end() ? Attempt() : found->second;
}

}  // namespace

std::vector<Section> Schedule::wanted() const {
  std::vector<Section> sections{Section::Clock,      Section::Identity,     Section::Nodes,  Section::OwnJobs,
                                Section::Partitions, Section::Reservations, Section::Config, Section::Limits,
                                Section::Queue,      Section::Associations, Section::Qos,    Section::Accounting};
  if (settings.job_gpu_usage) sections.push_back(Section::JobGpus);
  if (settings.gpu_detail) sections.push_back(Section::NodeGpus);
  if (!settings.redis_url.empty()) sections.push_back(Section::Agents);
  sections.insert(sections.end(), ask.extra.begin(), ask.extra.end());
  return sections;
}

Int Schedule::interval(Section section) const {
  Attempt attempt = attempt_at(state, section);
  switch (section) {
    case Section::Clock:
    case Section::Nodes:
    case Section::OwnJobs:
      attempt.took = std::max(attempt_at(state, Section::Nodes).took, attempt_at(state, Section::OwnJobs).took);
      return paced(attempt, settings.refresh_interval);
    case Section::NodeGpus:
    case Section::Agents: return paced(attempt, settings.refresh_interval);
    case Section::Accounting:
      return paced(attempt, attempt.error.empty() ? settings.refresh_interval : settings.queue_interval);
    case Section::JobGpus: return paced(attempt, settings.job_gpu_interval);
    case Section::Queue:
    case Section::JobDetail:
    case Section::Log: return paced(attempt, settings.queue_interval);
    default: return paced(attempt, attempt.error.empty() || capture.has(section) ? kSlow : kSlow / 2);
  }
}

bool Schedule::lacks(Section section) const {
  const Attempt attempt = attempt_at(state, section);
  if (attempt.at == 0 || (attempt.error.empty() && !capture.has(section))) return true;
  const Strings covered = split_list(attempt.covers);
  return section == Section::NodeGpus && !covered.empty() &&
         (settings.partitions.empty() ||
          any(settings.partitions, [&](const auto& name) { return !has(covered, name); }));
}

// A front end that polls every 15 s comes a little early now and then; without slack it would get 30 s.
bool Schedule::expired(Section section, Int now) const {
  const Int age = now - attempt_at(state, section).at;
  const bool exact =
      section == Section::JobGpus || interval(section) >= kSlow * 1000 || (ask.looping && worth_a_call(section));
  return age < 0 || age >= interval(section) - (exact ? 0 : std::min<Int>(1000, interval(section) / 10));
}

bool Schedule::accounting_due(Int now) const {
  const bool slept = now - attempt_at(state, Section::Nodes).at > std::max(kGapMs, 2 * interval(Section::Nodes));
  return (wants_accounting || slept) && expired(Section::Accounting, now);
}

std::vector<Section> Schedule::due(Int now, bool force) const {
  const auto candidates = wanted();
  const auto is_due = [&](Section section) {
    // Each round of the job probe adds a step to the user's jobs, so its interval holds even against --refresh.
    if (section == Section::JobGpus) return expired(section, now);
    return force || lacks(section) || (section == Section::Accounting ? accounting_due(now) : expired(section, now));
  };
  Site site;
  std::vector<Section> sections;
  const bool with_nodes = is_due(Section::Nodes) || any(candidates, [&](Section section) {
                            return !worth_a_call(section) && lacks(section) && is_due(section);
                          });
  if (with_nodes) slurm::read_site(capture.text(Section::Config), site);
  for (const Section section : candidates) {
    const bool core = section == Section::Clock || section == Section::Nodes || section == Section::OwnJobs;
    const bool needs_database =
        has(std::array{Section::Associations, Section::Qos, Section::Accounting, Section::Log}, section);
    if (needs_database && !site.accounting && !lacks(section) && !force) continue;
    if (core ? with_nodes : (with_nodes || worth_a_call(section)) && is_due(section)) sections.push_back(section);
  }
  return sections;
}

Int Schedule::next_at() const {
  Int next = attempt_at(state, Section::Nodes).at + interval(Section::Nodes);
  for (const Section section : wanted()) {
    if (worth_a_call(section) && attempt_at(state, section).error.empty())
      next = std::min(next, attempt_at(state, section).at + interval(section));
  }
  return next;
}

// Two front ends that show different partitions would otherwise take turns at probing.
Strings Schedule::probe_partitions() const {
  Strings partitions = settings.partitions;
  if (partitions.empty() || !lacks(Section::NodeGpus)) return partitions;
  for (const auto& name : split_list(attempt_at(state, Section::NodeGpus).covers)) add_unique(partitions, name);
  return partitions;
}

}  // namespace cs::refresh
