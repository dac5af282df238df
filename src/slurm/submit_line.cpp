#include "submit_line.h"

#include <algorithm>
#include <span>
#include <utility>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "flag_reader.h"
#include "sbatch_flags.h"

namespace cs::slurm {
namespace {

using scheduler::GivenFlag;

// It stands for a space that is known to be inside a word.
constexpr std::string_view kInnerSpace = "\x1f";
constexpr size_t kLongestSubmitLine = 20'000;

std::vector<std::string> words_of_submit_line(std::string_view line, const Job& job) {
  std::string text(line.substr(0, kLongestSubmitLine));
  for (const std::string& known : {job.work_dir, job.name}) {
    if (contains(known, ' ') && !trim(known).empty()) {
      text = replace_all(text, known, replace_all(known, " ", kInnerSpace));
    }
  }
  std::vector<std::string> words = split_words(text);
  for (std::string& word : words) {
    word = replace_all(word, kInnerSpace, " ");
  }
  return words;
}

class SubmitLineReader {
 public:
  SubmitLineReader(std::vector<std::string> words, const Job& job)
      : words_(std::move(words)), job_name_(job.name) {}

  SubmitLine read() {
    if (words_.empty()) return {};
    line_.is_interactive = equals_any(base_name(words_.front()), {"srun", "salloc"});
    try {
      read_words();
      line_.is_whole = true;
    } catch (const UsageError&) {
      line_.is_ambiguous = true;
    }
    return std::move(line_);
  }

 private:
  void read_words() {
    FlagReader reader(words_, 1);
    while (!reader.is_done()) {
      if (reader.is_at_flag()) {
        GivenFlag flag = reader.take_flag();
        if (flag.name == "wrap") {
          read_wrapped_command(std::move(flag), reader.position());
          return;
        }
        line_.flags.push_back(std::move(flag));
      } else if (continues_a_value(reader.position())) {
        line_.flags.back().value += " " + reader.take_word();
        line_.is_ambiguous = true;
      } else {
        line_.script = reader.take_word();
        line_.arguments = words_between(reader.position(), words_.size());
        line_.is_ambiguous = line_.is_ambiguous || line_.arguments.size() > 1;
        return;
      }
    }
  }

  std::vector<std::string> words_between(size_t first, size_t end) const {
    const auto some = std::span(words_).subspan(first, end - first);
    return {some.begin(), some.end()};
  }

  // A job is named after its script, unless it has a name of its own.
  bool tells_what_runs(std::string_view word) const {
    const bool has_ending_of_script =
        contains(word, '.') &&
        equals_any(after_last(word, '.'),
                   {"sh", "bash", "sbatch", "slurm", "sl", "job", "sub", "batch", "py"});
    return has_ending_of_script || base_name(word) == job_name_ || before(word, '=') == "--wrap";
  }

  bool continues_a_value(size_t position) const {
    if (line_.flags.empty() || tells_what_runs(words_[position])) return false;
    const bool is_free_text =
        equals_any(line_.flags.back().name,
                   {"job-name", "output", "error", "input", "chdir", "comment", "export"});
    return is_free_text &&
           std::ranges::any_of(std::span(words_).subspan(position),
                               [&](std::string_view word) { return tells_what_runs(word); });
  }

  // Empty unless all from there on are flags, and one of them is plainly sbatch's and no program's.
  std::vector<GivenFlag> own_flags_from(size_t position) const {
    std::vector<GivenFlag> flags;
    FlagReader reader(words_, position);
    while (!reader.is_done()) {
      if (!reader.is_at_flag() || find_sbatch_flag(reader.peek_flag()) == nullptr) return {};
      try {
        flags.push_back(reader.take_flag());
      } catch (const UsageError&) {
        return {};
      }
    }
    const auto is_plainly_sbatchs = [](const GivenFlag& flag) {
      if (flag.name == "array") return !flag.value.empty() && is_digit(flag.value.front());
      return flag.name == "dependency" || flag.name == "gres" || flag.name == "job-name" ||
             (equals_any(flag.name, {"output", "error"}) && contains(flag.value, '%'));
    };
    return std::ranges::any_of(flags, is_plainly_sbatchs) ? flags : std::vector<GivenFlag>();
  }

  void read_wrapped_command(GivenFlag wrap, size_t position) {
    for (; position < words_.size(); ++position) {
      if (const std::vector<GivenFlag> flags = own_flags_from(position); !flags.empty()) {
        append(line_.flags, flags);
        break;
      }
      line_.is_ambiguous = line_.is_ambiguous || is_flag_word(words_[position]);
      wrap.value += " " + words_[position];
    }
    line_.flags.push_back(std::move(wrap));
  }

  std::vector<std::string> words_;
  std::string_view job_name_;
  SubmitLine line_;
};

}  // namespace

std::string_view SubmitLine::value_of(std::string_view name) const {
  const auto found = std::find_if(flags.rbegin(), flags.rend(),
                                  [&](const GivenFlag& flag) { return flag.name == name; });
  return found == flags.rend() ? std::string_view() : found->value;
}

SubmitLine read_submit_line(std::string_view line, const Job& job) {
  return SubmitLineReader(words_of_submit_line(line, job), job).read();
}

}  // namespace cs::slurm
