#include "sacct.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "fields.h"
#include "job_fields.h"
#include "sections.h"
#include "submit_line.h"

namespace cs::slurm {
namespace {

struct SacctRow {
  std::string_view id;
  std::string_view number;
  std::string_view state;
  std::string_view partition;
  std::string_view user;
  std::string_view group;
  std::string_view account;
  std::string_view qos;
  std::string_view submit;
  std::string_view start;
  std::string_view end;
  std::string_view elapsed;
  std::string_view limit;
  std::string_view nodes;
  std::string_view exit_code;
  std::string_view allocated;
  std::string_view requested;
  std::string_view peak_memory;
  std::string_view work_dir;
  std::string_view name;
  // Only newer versions have these, in this order.
  std::string_view submit_line;
  std::optional<std::string_view> output;
  std::string_view errors;
};

struct SacctColumn {
  std::string_view name;
  std::string_view SacctRow::*field;
};

// The last two may hold line breaks.
constexpr auto kSacctColumns = std::to_array<SacctColumn>({
    {"JobID", &SacctRow::id},
    {"JobIDRaw", &SacctRow::number},
    {"State", &SacctRow::state},
    {"Partition", &SacctRow::partition},
    {"User", &SacctRow::user},
    {"Group", &SacctRow::group},
    {"Account", &SacctRow::account},
    {"QOS", &SacctRow::qos},
    {"Submit", &SacctRow::submit},
    {"Start", &SacctRow::start},
    {"End", &SacctRow::end},
    {"Elapsed", &SacctRow::elapsed},
    {"Timelimit", &SacctRow::limit},
    {"NodeList", &SacctRow::nodes},
    {"ExitCode", &SacctRow::exit_code},
    {"AllocTRES", &SacctRow::allocated},
    {"ReqTRES", &SacctRow::requested},
    {"MaxRSS", &SacctRow::peak_memory},
    {"WorkDir", &SacctRow::work_dir},
    {"JobName", &SacctRow::name},
});

bool starts_sacct_record(std::string_view text) {
  const std::string_view line = before(text, '\n');
  const auto separators = static_cast<size_t>(std::ranges::count(line, kFieldSeparator));
  return !line.empty() && is_digit(line.front()) && separators >= kSacctColumns.size() - 2;
}

// sacct has no record separator of our choosing, so a record runs on to the line that starts the
// next.
std::string_view take_sacct_record(std::string_view& text) {
  std::string_view record = take_until(text, '\n');
  while (!text.empty() && !starts_sacct_record(text)) {
    record = text_from_to(record, take_until(text, '\n'));
  }
  return record;
}

std::optional<SacctRow> split_sacct_row(std::string_view record) {
  SacctRow row;
  for (const SacctColumn& column : kSacctColumns) {
    const size_t size_before = record.size();
    row.*column.field = take_until(record, kFieldSeparator);
    const bool was_last_cell = (row.*column.field).size() == size_before;
    if (was_last_cell && &column != &kSacctColumns.back()) return std::nullopt;
  }
  row.submit_line = take_until(record, kFieldSeparator);
  if (contains(record, kFieldSeparator)) {
    row.output = take_until(record, kFieldSeparator);
    row.errors = before(record, kFieldSeparator);
  }
  return row;
}

bool is_step_of(std::string_view id, std::string_view line) {
  return !id.empty() && consume_prefix(line, id) && line.starts_with('.');
}

// A bare number is bytes.
std::optional<int64_t> read_peak_memory(std::string_view text) {
  if (const auto bytes = parse_int(text)) return *bytes >> 20;
  return parse_mebibytes(text);
}

void set_submission(Job& job, const SacctRow& row) {
  const SubmitLine line = read_submit_line(row.submit_line, job);
  job.command = line.script;
  set_dependencies(job, line.value_of("dependency"));
  job.was_deferred = std::ranges::any_of(line.flags, [](const scheduler::GivenFlag& flag) {
    return equals_any(flag.name, {"hold", "begin", "reservation"});
  });
  // What it was given may have a type where it asked for none.
  job.gpu_type = only_gpu_type_in(read_tres(row.requested));
  for (const Gres& gres : read_gres_list(line.value_of("gres"))) {
    if (gres.is_gpu() && job.gpu_type.empty()) {
      job.gpu_type = gres.type;
    }
  }
  if (went_wrong(job.state)) {
    job.submit_line = row.submit_line;
  }

  job.output = {.out = std::string(row.output.value_or(line.value_of("output"))),
                .errors = std::string(row.output ? row.errors : line.value_of("error")),
                .is_certain = row.output.has_value()};
  job.output.is_terminal = line.is_interactive && job.output.out.empty();
}

std::optional<Job> read_sacct_job(const SacctRow& row, seconds utc_offset) {
  auto job = identify_job(row.id, row.state);
  if (!job) return std::nullopt;
  job->number = row.number;
  job->name = with_double_quotes(row.name);
  job->partition = row.partition;
  job->user = row.user;
  job->group = row.group;
  job->account = row.account;
  job->qos = row.qos;
  job->nodes = unless_null(row.nodes);
  job->work_dir = with_double_quotes(row.work_dir);
  job->submit = read_time(row.submit, utc_offset);
  // A job that was cancelled while it waited has a start too.
  if (!job->nodes.empty()) {
    job->start = read_time(row.start, utc_offset);
  }
  job->end = read_time(row.end, utc_offset);
  job->resources = read_tres(first_non_empty({row.allocated, row.requested}));
  set_elapsed_and_limit(*job, row.elapsed, row.limit);
  set_exit(*job, row.exit_code);

  set_submission(*job, row);
  return job;
}

}  // namespace

std::vector<std::string> accounting_columns() { return names_of(kSacctColumns); }

std::string with_double_quotes(std::string_view text) { return replace_all(text, "`", "\""); }

std::vector<Job> read_accounting(std::string_view text, seconds utc_offset) {
  std::vector<Job> jobs;
  while (!text.empty()) {
    const auto row = split_sacct_row(take_sacct_record(text));
    if (!row) continue;

    const bool is_step = contains(row->id, '.');
    if (!is_step) {
      if (auto job = read_sacct_job(*row, utc_offset)) {
        jobs.push_back(std::move(*job));
      }
    } else if (!jobs.empty() && jobs.back().id == before(row->id, '.')) {
      Job& job = jobs.back();
      job.peak_memory = std::max(job.peak_memory, read_peak_memory(row->peak_memory));
    }
  }
  return jobs;
}

void outline_accounting(std::string_view text, const OutlineReceiver& receive) {
  JobOutline job{.record = text.substr(0, 0)};
  while (!text.empty()) {
    const std::string_view from_here = text;
    const std::string_view line = take_until(text, '\n');
    const std::string_view whole_line = from_here.substr(0, from_here.size() - text.size());
    const bool is_step = is_step_of(job.id, line);
    const auto row = is_step ? std::nullopt : split_sacct_row(line);
    if (!row || !is_job_id(row->id)) {
      job.record = text_from_to(job.record, whole_line);
      job.id = is_step ? job.id : "";
      continue;
    }
    receive(job);
    job = {.record = whole_line,
           .id = row->id,
           .name = row->name,
           .end = row->end,
           .elapsed = row->elapsed,
           .likeness = likeness_of({row->state, text_from_to(row->exit_code, row->requested),
                                    unless_null(row->nodes).substr(0, 1)})};
  }
  receive(job);
}

}  // namespace cs::slurm
