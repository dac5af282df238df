#include "sweeps.h"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "fields.h"
#include "job_outline.h"
#include "sacct.h"
#include "sections.h"
#include "squeue.h"

namespace cs::slurm {
namespace {

// No job's record is shorter.
constexpr size_t kLeastBytesOfAJob = 60;

/// What the records of one likeness have in common, as read from the first of them.
struct CommonPart {
  size_t likeness = 0;
  /// Empty where that could not be read.
  std::optional<Job> job;
};

/// One record of squeue or of sacct.
struct SweepRow {
  enum class Fate : uint8_t { Whole, Folded, Dropped };

  std::string_view record;
  std::string_view name;
  JobKey key;
  sys_seconds end;
  /// Null for a row that stays whole whatever the others are.
  const CommonPart* common = nullptr;
  int32_t elapsed_seconds = kNotKnown;
  JobState state = JobState::Pending;
  bool is_queued = false;
  Fate fate = Fate::Whole;

  const Job& like() const { return *common->job; }
};

// The accounting's row of a job that has never run.
bool tells_nothing(const SweepRow& row) {
  return !row.is_queued && row.state == JobState::Pending && row.like().nodes.empty();
}

/// All that the folding of a sweep decides.
struct Folding {
  /// For each record of squeue.
  std::vector<bool> stays_whole;
  /// Its `queued` is empty, since running jobs' clocks move from one read to the next.
  OwnJobLists lists;
};

struct FoldingMemo {
  std::string fingerprint;
  Folding folding;
};

class SweepFolder {
 public:
  explicit SweepFolder(const OwnJobTexts& texts) : texts_(texts) {}

  Folding run() {
    outline_own_jobs(texts_.queued, [&](const JobOutline& job) { add_row(job, true); });
    outline_accounting(texts_.accounted, [&](const JobOutline& job) { add_row(job, false); });
    find_candidates();
    keep_a_sample();

    Folding folding;
    std::string accounted;
    for (const SweepRow& row : rows_) {
      if (row.is_queued) {
        folding.stays_whole.push_back(row.fate == SweepRow::Fate::Whole);
      } else if (row.fate == SweepRow::Fate::Whole) {
        accounted += row.record;
      }
    }
    folding.lists.accounted = read_accounting(accounted, texts_.utc_offset);
    add_folded_jobs(folding.lists);
    return folding;
  }

 private:
  /// A job that may be folded, with its row of squeue if it has one, and its one other row.
  struct Candidate {
    SweepRow* row = nullptr;
    SweepRow* other = nullptr;
  };

  const CommonPart& common_part_of(const JobOutline& outline, bool is_queued) {
    auto& parts = is_queued ? queued_parts_ : accounted_parts_;
    const auto [entry, is_new] = parts.try_emplace(outline.likeness);
    CommonPart& part = entry->second;
    if (!is_new) return part;

    part.likeness = outline.likeness;
    std::vector<Job> jobs = is_queued ? read_own_jobs(outline.record, texts_.utc_offset)
                                      : read_accounting(outline.record, texts_.utc_offset);
    if (jobs.empty()) return part;
    // The others find these by id, to be named by them or to be stuck behind them.
    for (const std::string& id : is_queued ? jobs.front().depends_on : std::vector<std::string>()) {
      depended_on_.insert(key_of(id).value_or(JobKey()));
    }
    part.job = std::move(jobs.front());
    return part;
  }

  void add_row(const JobOutline& outline, bool is_queued) {
    SweepRow& row = rows_.emplace_back(
        SweepRow{.record = outline.record, .name = outline.name, .is_queued = is_queued});
    const auto key = key_of(first_non_empty({outline.id, before(outline.record, kFieldSeparator)}));
    row.key = key.value_or(JobKey());
    if (outline.id.empty()) return;
    const CommonPart& common = common_part_of(outline, is_queued);
    if (!key || !common.job || common.job->restarts > 0 ||
        common.job->phase != JobPhase::Ordinary) {
      return;
    }

    row.state = common.job->state;
    if (is_over(row.state)) {
      const auto end = read_time(outline.end, texts_.utc_offset);
      const auto elapsed = parse_clock(outline.elapsed);
      if (!end || !elapsed || *elapsed > days(365)) return;
      row.end = *end;
      row.elapsed_seconds = static_cast<int32_t>(elapsed->count());
    }
    row.common = &common;
  }

  // A job with more rows has been requeued, and its runs need to be told apart.
  static std::optional<Candidate> candidate_of(std::span<SweepRow* const> rows) {
    const auto is_plain = [](const SweepRow* row) { return row->common != nullptr; };
    if (rows.size() > 2 || !std::ranges::all_of(rows, is_plain)) return std::nullopt;
    SweepRow& row = *rows.front();
    SweepRow* other = rows.size() == 2 ? rows.back() : nullptr;
    if (other != nullptr && (!row.is_queued || other->is_queued)) return std::nullopt;

    const bool only_waits = row.is_queued && row.state == JobState::Pending &&
                            (other == nullptr || tells_nothing(*other));
    if (!only_waits && !is_over(row.state)) return std::nullopt;
    // As in `merge_accounted_jobs`.
    if (other != nullptr && other->state == JobState::OutOfMemory) {
      row.state = other->state;
    }
    return Candidate{.row = &row, .other = other};
  }

  // They come in the order of their keys.
  void find_candidates() {
    std::vector<SweepRow*> by_key;
    by_key.reserve(rows_.size());
    for (SweepRow& row : rows_) {
      by_key.push_back(&row);
    }
    std::ranges::stable_sort(by_key, std::less(), &SweepRow::key);

    for (auto first = by_key.begin(); first != by_key.end();) {
      const JobKey key = (*first)->key;
      const auto last =
          std::find_if(first, by_key.end(), [&](const SweepRow* row) { return row->key != key; });
      const std::span<SweepRow* const> rows(first, last);
      first = last;
      if (rows.size() == 1 && rows[0]->common != nullptr && tells_nothing(*rows[0])) {
        rows[0]->fate = SweepRow::Fate::Dropped;
      } else if (const auto candidate = candidate_of(rows);
                 candidate && !depended_on_.contains(key)) {
        candidates_.push_back(*candidate);
      }
    }
  }

  void keep_a_sample() {
    for (const Candidate& candidate : candidates_) {
      candidate.row->fate = SweepRow::Fate::Folded;
    }
    std::vector<SweepRow*> latest_first;
    for (SweepRow& row : rows_) {
      if (row.fate == SweepRow::Fate::Folded) {
        latest_first.push_back(&row);
      }
    }
    // The waiting ones have no end, and so stay in the scheduler's order.
    std::ranges::stable_sort(latest_first, std::greater(), &SweepRow::end);

    JobSampler sampler;
    for (SweepRow* row : latest_first) {
      const bool waits = row->state == JobState::Pending;
      if (!sampler.keeps({.key = row->key,
                          .state = row->state,
                          .reason = waits ? std::string_view(row->like().reason_text) : "",
                          .name = row->name,
                          .likeness = row->common->likeness})) {
        continue;
      }
      row->fate = SweepRow::Fate::Whole;
      if (waits) {
        whole_likes_.try_emplace(row->common, row->key);
      }
    }
    for (const Candidate& candidate : candidates_) {
      if (candidate.other != nullptr && candidate.row->fate == SweepRow::Fate::Folded) {
        candidate.other->fate = SweepRow::Fate::Dropped;
      }
    }
  }

  void add_folded_jobs(OwnJobLists& lists) const {
    std::unordered_map<const CommonPart*, FoldedJob> folded_parts;
    lists.folded.jobs.reserve(candidates_.size());
    for (const Candidate& candidate : candidates_) {
      const SweepRow& row = *candidate.row;
      if (row.fate != SweepRow::Fate::Folded) continue;
      if (!folded_parts.contains(row.common)) {
        folded_parts[row.common] = fold_job(row.like(), row.key);
      }
      FoldedJob job = folded_parts[row.common];
      job.key = row.key;
      job.state = row.state;
      job.end = row.end;
      if (row.state == JobState::Pending) {
        lists.waiting_alike[whole_likes_.at(row.common)].push_back(lists.folded.jobs.size());
      } else {
        job.elapsed_seconds = row.elapsed_seconds;
      }
      if (row.is_queued || !contains(row.name, '`')) {
        lists.folded.append(job, row.name);
      } else {
        lists.folded.append(job, with_double_quotes(row.name));
      }
    }
  }

  const OwnJobTexts& texts_;
  /// In the order of the texts.
  std::deque<SweepRow> rows_;
  // By likeness.
  std::unordered_map<size_t, CommonPart> queued_parts_;
  std::unordered_map<size_t, CommonPart> accounted_parts_;
  std::set<JobKey> depended_on_;
  std::vector<Candidate> candidates_;
  /// For each likeness of waiting jobs, one that stays whole.
  std::unordered_map<const CommonPart*, JobKey> whole_likes_;
};

// It leaves out the times of squeue's records, which matter only for jobs that are over. Those
// times do not change while the state and the count of restarts stay.
std::string fingerprint_of(const OwnJobTexts& texts) {
  size_t of_queue = 0;
  outline_own_jobs(texts.queued, [&](const JobOutline& job) {
    of_queue = of_queue * 1'000'003 + (likeness_of({job.id, job.name}) ^ job.likeness);
  });
  return fmt::format("{} {} {}", of_queue, digest(texts.accounted), texts.utc_offset.count());
}

OwnJobLists with_queued_jobs(Folding folding, const OwnJobTexts& texts) {
  std::string whole;
  std::string_view rest = texts.queued;
  for (const bool stays_whole : folding.stays_whole) {
    const std::string_view record = take_until(rest, kRecordSeparator);
    if (stays_whole) {
      whole.append(record).push_back(kRecordSeparator);
    }
  }
  OwnJobLists lists = std::move(folding.lists);
  lists.queued = read_own_jobs(whole, texts.utc_offset);
  for (Job& job : lists.queued) {
    job.folded_alike = count_of(lists.places_of_likes(job));
  }
  return lists;
}

}  // namespace

std::span<const size_t> OwnJobLists::places_of_likes(const Job& job) const {
  const auto key = key_of(job.id);
  const std::vector<size_t>* places = key ? find_value(waiting_alike, *key) : nullptr;
  return places == nullptr ? std::span<const size_t>() : *places;
}

void OwnJobLists::copy_causes_from(const std::vector<Job>& jobs) {
  for (const Job& job : jobs) {
    for (const size_t place : places_of_likes(job)) {
      folded.jobs[place].cause = job.cause;
    }
  }
}

OwnJobLists read_own_job_lists(const OwnJobTexts& texts, bool may_fold, std::any* memo) {
  const size_t bytes = texts.queued.size() + texts.accounted.size();
  if (!may_fold || bytes <= kMostWholeJobs * kLeastBytesOfAJob) {
    return {.queued = read_own_jobs(texts.queued, texts.utc_offset),
            .accounted = read_accounting(texts.accounted, texts.utc_offset)};
  }
  if (memo == nullptr) return with_queued_jobs(SweepFolder(texts).run(), texts);

  std::string fingerprint = fingerprint_of(texts);
  const FoldingMemo* last = std::any_cast<FoldingMemo>(memo);
  if (last == nullptr || last->fingerprint != fingerprint) {
    // Two at once would take twice the memory.
    memo->reset();
    last = &memo->emplace<FoldingMemo>(
        FoldingMemo{.fingerprint = std::move(fingerprint), .folding = SweepFolder(texts).run()});
  }
  return with_queued_jobs(last->folding, texts);
}

}  // namespace cs::slurm
