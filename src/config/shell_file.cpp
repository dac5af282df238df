#include "shell_file.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "shell_value.h"

namespace cs {
namespace {

constexpr size_t kMostSections = 64;
constexpr size_t kMostAssignments = 5000;

bool is_assignment(std::string_view line) {
  consume_export(line);
  take_variable_name(line);
  take_blanks(line);
  return line.starts_with('=');
}

// How many blocks the line opens, less how many it closes.
int change_in_depth(std::string_view line) {
  int change = 0;
  for (const auto& statement : split_list(before(line, '#'), ';')) {
    const std::string first = split_words(statement).front();
    const bool opens_function = statement.ends_with(" {") || statement.ends_with("){");
    if (opens_function || equals_any(first, {"if", "case", "for", "while", "until", "{"})) {
      ++change;
    }
    if (equals_any(first, {"fi", "esac", "done", "}"})) {
      --change;
    }
  }
  return change;
}

// "[ -f x ]" is a test, and no heading.
std::string_view section_name(std::string_view line) {
  const size_t close = line.find(']');
  const std::string_view name = trim(line.substr(1, close - 1));
  const bool is_heading =
      close != std::string_view::npos && trim(before(line.substr(close + 1), '#')).empty();
  const bool is_name = !name.empty() && name.front() != '-' &&
                       name.find_first_of("$\"'=[") == std::string_view::npos;
  if (!is_heading || !is_name) {
    throw UnreadableLine{"it is neither KEY=value nor a [cluster] heading"};
  }
  return name;
}

class FileReader {
 public:
  explicit FileReader(const os::Environment& environment) : environment_(environment) {}

  void add_line(std::string_view line, int64_t number) {
    take_blanks(line);
    if (line.empty() || line.front() == '#') return;
    try {
      read_statement(line, number);
    } catch (const UnreadableLine& problem) {
      file_.skipped_lines.push_back({.line = number, .cause = problem.cause});
      file_.sections[current_].skipped_text.append(line).push_back('\n');
    }
  }

  ShellFile finish() { return std::move(file_); }

 private:
  void read_statement(std::string_view line, int64_t number) {
    const bool assigns = is_assignment(line);
    const int change = assigns ? 0 : change_in_depth(line);
    const bool inside_block = depth_ > 0;
    depth_ = std::max(0, depth_ + change);

    if (inside_block) {
      if (assigns) {
        throw UnreadableLine{"it is inside a shell block, which is never run"};
      }
    } else if (change > 0 || line.starts_with("if ")) {
      throw UnreadableLine{"shell blocks such as if and for are never run"};
    } else if (line.front() == '[') {
      open_section(section_name(line));
    } else {
      read_assignments(line, number);
    }
  }

  void open_section(std::string_view name) {
    auto& sections = file_.sections;
    if (sections.size() > kMostSections) {
      throw UnreadableLine{"there are too many clusters"};
    }
    current_ = static_cast<size_t>(std::ranges::find(sections, name, &ShellFile::Section::name) -
                                   sections.begin());
    if (current_ == sections.size()) {
      sections.push_back({.name = std::string(name)});
    }
  }

  // The latest value in this section, else at the top level, else in the environment.
  std::optional<std::string> look_up(std::string_view name) {
    for (const size_t section : {current_, size_t{0}}) {
      auto& assignments = file_.sections[section].assignments;
      const auto latest = std::find_if(assignments.rbegin(), assignments.rend(),
                                       [&](const Assignment& item) { return item.name == name; });
      if (latest != assignments.rend()) {
        latest->used = true;
        return latest->value;
      }
    }
    if (const std::string* value = find_value(environment_, name)) return *value;
    return std::nullopt;
  }

  void read_assignments(std::string_view rest, int64_t number) {
    const VariableLookup lookup = [this](std::string_view name) { return look_up(name); };
    bool exported = false;
    while (!rest.empty() && rest.front() != '#') {
      if (consume_export(rest)) {
        exported = true;
      }
      const std::string_view name = take_variable_name(rest);
      take_blanks(rest);
      const bool assigns = consume_prefix(rest, "=");
      if (name.empty() || (!assigns && !exported)) {
        throw UnreadableLine{"it is not KEY=value, and commands are never run"};
      }
      ++assignment_count_;
      if (assignment_count_ > kMostAssignments) {
        throw UnreadableLine{"the file has too many assignments"};
      }

      const bool comment_follows = !take_blanks(rest).empty() && rest.starts_with('#');
      std::optional<std::string> value;
      if (!assigns) {
        value = look_up(name);
      } else if (comment_follows) {
        value = "";
      } else {
        value = take_shell_value(rest, lookup);
      }
      if (value) {
        file_.sections[current_].assignments.push_back(
            {.name = std::string(name), .value = *value, .line = number, .exported = exported});
      }
    }
  }

  const os::Environment& environment_;
  ShellFile file_;
  size_t current_ = 0;
  size_t assignment_count_ = 0;
  /// How many shell blocks are open.
  int depth_ = 0;
};

}  // namespace

ShellFile read_shell_file(std::string_view bytes, const os::Environment& environment) {
  const std::string text = decode_text_file(bytes);
  if (text.starts_with("{\\rtf")) {
    ShellFile file;
    file.skipped_lines.push_back(
        {.line = 1, .cause = "the file is rich text; in TextEdit choose Format, Make Plain Text"});
    file.sections.front().skipped_text = text;
    return file;
  }

  FileReader reader(environment);
  std::string_view rest = text;
  for (int64_t number = 1; !rest.empty(); ++number) {
    const int64_t first_number = number;
    std::string line(take_line(rest));
    const bool is_comment = trim(line).starts_with('#');
    while (line.ends_with('\\') && !is_comment && !rest.empty()) {
      line.pop_back();
      line += take_line(rest);
      ++number;
    }
    reader.add_line(line, first_number);
  }
  return reader.finish();
}

}  // namespace cs
