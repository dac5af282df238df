#include "cluster_status/scheduler/file_answers.h"

#include <string>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "embedded.h"

namespace cs::scheduler {
namespace {

using Outcome = FileText::Outcome;

// The statuses of remote/read_file.sh.
constexpr int kNoRegularFile = 65;
constexpr int kNoSuchFile = 66;
constexpr int kNotPermitted = 77;

std::string name_of_file_answer(size_t index) { return fmt::format("file.{}", index); }

FileText read_file_text(const FilePart& part, const Answer* answer) {
  if (answer == nullptr) return {.trouble = "was not read in time"};
  if (answer->timed_out()) {
    return {.outcome = Outcome::Hung, .trouble = "is on a file system that does not answer"};
  }
  switch (answer->status) {
    case 0:
      return {.outcome = Outcome::Read,
              .text = std::string(answer->output.view),
              .is_cut = count_of(answer->output.view) >= part.most_bytes};
    case kNoSuchFile:
      return {.outcome = Outcome::Missing, .trouble = "does not exist on the login node"};
    case kNoRegularFile:
      return {.outcome = Outcome::NoRegularFile, .trouble = "is not a regular file"};
    case kNotPermitted:
      return {.outcome = Outcome::Unreadable, .trouble = "is not readable to you"};
    default:
      return {.outcome = Outcome::Unreadable,
              .trouble = fmt::format("cannot be read: {}", answer->cause())};
  }
}

}  // namespace

std::vector<FileText> read_file_texts(const Query& query, const Reply& reply) {
  std::vector<FileText> texts;
  texts.reserve(query.files.size());
  for (const FilePart& part : query.files) {
    texts.push_back(read_file_text(part, reply.find(name_of_file_answer(texts.size()))));
  }
  return texts;
}

std::optional<FileGrowth> read_growth(std::string_view name, const Answer& answer) {
  if (take_until(name, '.') != "growth") return std::nullopt;
  const auto file = parse_count(take_until(name, '.'));
  const auto from = parse_int(take_until(name, '.'));
  const auto to = parse_int(take_until(name, '.'));
  if (!file || !from || !to) return std::nullopt;
  return FileGrowth{.file = static_cast<size_t>(*file),
                    .from = *from,
                    .to = *to,
                    .seam = std::string(name),
                    .text = answer.output.view};
}

void add_file_commands(const Query& query, Script& script) {
  if (query.files.empty() && query.watch.files.empty()) return;
  script.set_variable("READ_FILE", compact_shell(embedded::kReadFileSh));
  script.set_variable("FILE_TIMEOUT", std::to_string(query.file_timeout.count()));
  script.set_variable("MOST_GROWTH", std::to_string(query.watch.most_bytes));
  script.define(embedded::kFilesSh);

  for (size_t i = 0; i < query.files.size(); ++i) {
    const FilePart& part = query.files[i];
    script.call({"ask_file", name_of_file_answer(i), part.path,
                 part.end == FilePart::End::Head ? "head" : "tail", std::to_string(part.most_bytes),
                 part.most_lines ? std::to_string(*part.most_lines) : ""});
  }

  if (query.watch.files.empty()) return;
  std::vector<std::string> words{"follow_files", std::to_string(query.watch.duration.count())};
  for (const FilePosition& file : query.watch.files) {
    append(words, {file.path, std::to_string(file.offset), file.seam});
  }
  script.call(words);
}

}  // namespace cs::scheduler
