#include "cluster_status/views/jobs.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/job_json.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/translator.h"
#include "job_notes.h"

namespace cs::views {
namespace {

constexpr int64_t kNoteIndent = 4;
constexpr size_t kMostNoteLines = 3;

struct TableEntry {
  std::string cluster;
  std::string id;
  /// For an array, the task that stands for it.
  const Job* job = nullptr;
  bool is_array = false;
  std::string note;
  std::string error_line;
};

/// How much room each column gets. One with none is left out.
struct TableShape {
  int64_t cluster = 16;
  int64_t name = 30;
  int64_t partition = 24;
  bool with_amounts = true;
};

// From the widest to the narrowest.
constexpr auto kTableShapes = std::to_array<TableShape>({
    {},
    {.cluster = 12, .name = 20, .partition = 12},
    {.cluster = 10, .name = 16, .partition = 0},
    {.cluster = 8, .name = 12, .partition = 0, .with_amounts = false},
});

void add_entries(std::vector<TableEntry>& entries, const Translator& tr, const Report& report) {
  const auto add = [&](const JobRow& row) {
    const bool is_array = !row.counts.empty();
    entries.push_back(
        {.cluster = report.id,
         .id = row.id,
         .job = row.job,
         .is_array = is_array,
         .note = note_on_row(tr, row, report, NoteScope::InList),
         .error_line = row.explained == nullptr ? "" : error_text(*row.explained, is_array)});
  };
  const JobRows& jobs = report.summary.jobs;
  for (const Job* job : jobs.running) {
    if (!job->is_array_task()) {
      add({.job = job, .id = job->id});
    }
  }
  for (const auto* rows : {&jobs.running_arrays, &jobs.waiting, &jobs.ended}) {
    for (const JobRow& row : *rows) {
      if (rows != &jobs.waiting || !row.counts.contains(JobState::Running)) {
        add(row);
      }
    }
  }
}

std::vector<std::string> cells_of(const Translator& tr, const TableEntry& entry,
                                  const TableShape& shape) {
  const Job& job = *entry.job;
  const bool has_clock = job.state != JobState::Pending && job.elapsed && !entry.is_array;
  return {excerpt(entry.cluster, shape.cluster),
          excerpt(entry.id, 20),
          cut_in_middle(printable(job.whole_name()), shape.name),
          state_text(tr, job.state),
          excerpt(job.partition, std::max<int64_t>(1, shape.partition)),
          count_or_unknown(job.amount(resource::kGpu)),
          fmt::format("{} / {}", has_clock ? format_clock(*job.elapsed) : "-", job.limit_text)};
}

// The heading, and a line for each entry.
std::vector<std::string> table_lines(const Translator& tr, const std::vector<TableEntry>& entries,
                                     const TableShape& shape, bool with_cluster) {
  TableRows rows{{"CLUSTER", "JOB", "NAME", "STATE", "PARTITION", "GPUS", "TIME"}};
  for (const TableEntry& entry : entries) {
    rows.push_back(cells_of(tr, entry, shape));
  }
  const std::array is_shown{
      with_cluster, true, true, true, shape.partition > 0, shape.with_amounts, shape.with_amounts};
  for (std::vector<std::string>& row : rows) {
    std::vector<std::string> shown;
    for (size_t i = 0; i < is_shown.size(); ++i) {
      if (is_shown.at(i)) {
        shown.push_back(std::move(row[i]));
      }
    }
    row = std::move(shown);
  }
  const std::string table = format_table(rows);
  const auto lines = split_lines(table);
  return {lines.begin(), lines.end()};
}

int64_t widest_of(const std::vector<std::string>& lines) {
  int64_t widest = 0;
  for (const std::string& line : lines) {
    widest = std::max(widest, display_width(line));
  }
  return widest;
}

ordered_json cluster_jobs_json(const Translator& tr, const Report& report) {
  ordered_json json = {
      {"cluster", report.id},
      {"epoch", report.read_at},
      {"stale", report.is_stale()},
      {"error", report.failure.message},
  };
  add_job_lists(json, tr, report);
  return json;
}

}  // namespace

std::string jobs_table(const Overview& overview, int64_t width) {
  const Translator tr(overview.language);
  std::vector<TableEntry> entries;
  int readable = 0;
  for (const Report& report : overview.clusters) {
    if (report.failure) continue;
    ++readable;
    add_entries(entries, tr, report);
  }
  if (entries.empty()) return "You have no jobs running, waiting, or ended in the last day.\n";

  std::vector<std::string> lines;
  for (const TableShape& shape : kTableShapes) {
    lines = table_lines(tr, entries, shape, /*with_cluster=*/readable > 1);
    if (widest_of(lines) <= width) break;
  }

  // A note stands beside its row where it fits, and else under it.
  const int64_t note_column = widest_of(lines) + 2;
  std::string text = ellipsize(lines.front(), width) + '\n';
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::string note = printable(entries[i].note);
    if (!note.empty() && note_column + display_width(note) <= width) {
      text += pad_right(lines[i + 1], note_column) + note + '\n';
    } else {
      text += ellipsize(lines[i + 1], width) + '\n' +
              indented_text(note, kNoteIndent, width, kMostNoteLines);
    }
    text += indented_text(entries[i].error_line, kNoteIndent, width, kMostNoteLines);
  }
  return text;
}

ordered_json jobs_json(const Overview& overview) {
  const Translator tr(overview.language);
  ordered_json clusters = ordered_json::array();
  for (const Report& report : overview.clusters) {
    clusters.push_back(cluster_jobs_json(tr, report));
  }
  ordered_json top = clusters.at(0);
  top["clusters"] = std::move(clusters);
  return top;
}

}  // namespace cs::views
