#include "shell_syntax.h"

#include <array>
#include <functional>

#include "cluster_status/text/unicode.h"

namespace cs {
namespace {

constexpr size_t kLongestValue = 16384;
constexpr size_t kMostSections = 64;
constexpr size_t kMostAssignments = 5000;

struct Unreadable {
  const char* cause;
};

using Lookup = std::function<std::optional<std::string>(View)>;

View take_name(View& rest) {
  size_t end = 0;
  while (end < rest.size() && is_word(rest[end]) && !is_digit(rest[0])) ++end;
  const View name = rest.substr(0, end);
  rest.remove_prefix(end);
  return name;
}

// With the no-break space, which editors and web pages leave behind.
std::string take_blanks(View& rest) {
  std::string blanks;
  while (skip(rest, " ") || skip(rest, "\t") || skip(rest, "\u00a0") || skip(rest, "\u3000")) blanks += ' ';
  return blanks;
}

bool skip_any(View& rest, std::initializer_list<View> marks) {
  return any(marks, [&](View mark) { return skip(rest, mark); });
}

bool skip_export(View& rest) {
  View after = rest;
  if (!skip_any(after, {"export", "declare -x", "readonly"}) || take_blanks(after).empty()) return false;
  rest = after;
  return true;
}

// Upper case tells "A=1; B=2" from the one value in GPU_MODELS=gpu=A100;old=V100.
bool starts_assignment(View rest) {
  const bool exported = skip_export(rest);
  const View name = take_name(rest);
  return rest.starts_with('=') && (exported || (name.size() > 3 && upper(name) == name && !any(name, is_digit)));
}

class ValueReader {
 public:
  ValueReader(View& rest, const Lookup& lookup) : rest_(rest), lookup_(lookup) {}

  std::string read() {
    if (skip_any(rest_, {"“", "”", "„"})) quoted({"”", "“", "\""}, true);
    if (value_.empty() && skip_any(rest_, {"‘", "’"})) quoted({"’", "‘", "'"}, false);
    if (rest_.starts_with('(')) throw Unreadable{"arrays are not supported"};
    while (!rest_.empty() && !ends_here()) {
      if (skip(rest_, "\"")) {
        quoted({"\""}, true);
      } else if (skip(rest_, "'")) {
        quoted({"'"}, false);
      } else if (rest_[0] == '|' || rest_[0] == '&' || rest_[0] == '<' || rest_[0] == '>') {
        throw Unreadable{"a value with |, &, < or > needs quotes"};
      } else if (!tilde() && !expansion(0)) {
        if (rest_.size() > 1) skip(rest_, "\\");
        copy_byte();
      }
    }
    return value_;
  }

 private:
  // Spaces inside an unquoted value stay: CLUSTER_NAME=My Cluster means what it says.
  bool ends_here() {
    for (;;) {
      std::string gap = take_blanks(rest_);
      if (skip(rest_, ";")) gap += ";" + take_blanks(rest_);
      if (gap.empty()) return false;
      if (rest_.empty() || rest_[0] == '#' || starts_assignment(rest_)) return true;
      append(gap);
    }
  }

  void append(View text) {
    value_ += text;
    if (value_.size() > kLongestValue) throw Unreadable{"the value is too long"};
  }

  void copy_byte() {
    append(rest_.substr(0, 1));
    rest_.remove_prefix(1);
  }

  void quoted(std::initializer_list<View> closers, bool expands) {
    // TextEdit may curl only the closing quote.
    const View curled = expands ? "”" : "’";
    const bool half_curled = closers.size() == 1 && !contains(rest_, *closers.begin());
    while (!skip_any(rest_, closers) && !(half_curled && skip(rest_, curled))) {
      if (rest_.empty()) throw Unreadable{"a quote is not closed"};
      if (expands && expansion(0)) continue;
      if (expands && rest_.size() > 1 && rest_[0] == '\\' && contains("$`\"\\", rest_.substr(1, 1)))
        rest_.remove_prefix(1);
      copy_byte();
    }
  }

  bool tilde() {
    if (rest_[0] != '~' || !(value_.empty() || value_.ends_with(':')) || (rest_.size() > 1 && is_word(rest_[1])))
      return false;
    rest_.remove_prefix(1);
    append(lookup_("HOME").value_or("~"));
    return true;
  }

  bool expansion(int depth) {
    if (rest_.starts_with("$(") || rest_.starts_with('`'))
      throw Unreadable{"command substitution, $(...) or `...`, is never run"};
    if (skip(rest_, "${")) {
      braces(depth);
      return true;
    }
    View after = rest_;
    const View name = skip(after, "$") ? take_name(after) : View();
    if (name.empty()) return false;
    rest_ = after;
    append(lookup_(name).value_or(""));
    return true;
  }

  void braces(int depth) {
    const View name = take_name(rest_);
    const auto known = lookup_(name);
    const bool empty_counts = skip(rest_, ":");
    if (name.empty() || depth > 8 || !(skip_any(rest_, {"-", "="}) || (!empty_counts && rest_.starts_with('}'))))
      throw Unreadable{"only ${NAME} and ${NAME:-default} are supported"};
    ValueReader fallback(rest_, lookup_);
    while (!skip(rest_, "}")) {
      if (rest_.empty()) throw Unreadable{"a ${ is not closed"};
      if (!skip(rest_, "\"") && !fallback.tilde() && !fallback.expansion(depth + 1)) fallback.copy_byte();
    }
    append(known && !(empty_counts && known->empty()) ? *known : fallback.value_);
  }

  View& rest_;
  const Lookup& lookup_;
  std::string value_;
};

// How many blocks the line opens, less how many it closes.
int block_change(View line) {
  int change = 0;
  for (const auto& statement : split_list(before(line, '#'), ';')) {
    const std::string first = split_words(statement).front();
    if (one_of(first, {"if", "case", "for", "while", "until"}) || statement.ends_with(" {") ||
        statement.ends_with("){") || first == "{")
      ++change;
    if (one_of(first, {"fi", "esac", "done", "}"})) --change;
  }
  return change;
}

class FileReader {
 public:
  explicit FileReader(const os::Environment& environment) : environment_(environment) {}

  void read_line(View line, Int number) {
    take_blanks(line);
    if (line.empty() || line[0] == '#') return;
    try {
      View probe = line;
      skip_export(probe);
      take_name(probe);
      take_blanks(probe);
      const bool assigns = probe.starts_with('=');
      const int change = assigns ? 0 : block_change(line);
      const bool inside = depth_ > 0;
      depth_ = std::max(0, depth_ + change);
      if (inside && assigns) throw Unreadable{"it is inside a shell block, which is never run"};
      if (inside) return;
      if (change > 0 || line.starts_with("if ")) throw Unreadable{"shell blocks such as if and for are never run"};
      line[0] == '[' ? open_section(line) : read_assignments(line, number);
    } catch (const Unreadable& problem) {
      file.problems.emplace_back(number, problem.cause);
    }
  }

  ShellFile file;

 private:
  void open_section(View line) {
    const size_t close = line.find(']');
    const View name = trim(line.substr(1, close - 1));
    if (close == npos || name.empty() || any(name, [](char c) { return contains("$\"'=[", View(&c, 1)); }) ||
        name[0] == '-' || !trim(before(line.substr(close + 1), '#')).empty())
      throw Unreadable{"it is neither KEY=value nor a [cluster] heading"};
    if (file.sections.size() > kMostSections) throw Unreadable{"there are too many clusters"};
    if (named(file.sections, name) == nullptr) file.sections.push_back({std::string(name)});
    current_ = static_cast<size_t>(named(file.sections, name) - file.sections.data());
  }

  std::optional<std::string> look_up(View name) {
    for (const size_t index : {current_, size_t{0}}) {
      auto& list = file.sections[index].assignments;
      const auto found =
          std::find_if(list.rbegin(), list.rend(), [&](const Assignment& item) { return item.name == name; });
      if (found == list.rend()) continue;
      found->used = true;
      return found->value;
    }
    const auto found = environment_.find(name);
    return found == environment_.end() ? std::nullopt : std::optional(found->second);
  }

  void read_assignments(View rest, Int number) {
    const Lookup lookup = [this](View name) { return look_up(name); };
    for (bool exported = false; !rest.empty() && rest[0] != '#';) {
      exported = skip_export(rest) || exported;
      const View name = take_name(rest);
      take_blanks(rest);
      const bool assigns = skip(rest, "=");
      if (name.empty() || (!assigns && !exported)) throw Unreadable{"it is not KEY=value, and commands are never run"};
      if (++count_ > kMostAssignments) throw Unreadable{"the file has too many assignments"};
      const bool empty = !take_blanks(rest).empty() && rest.starts_with('#');
      const auto value = !assigns ? look_up(name) : empty ? "" : ValueReader(rest, lookup).read();
      if (value) file.sections[current_].assignments.push_back({std::string(name), *value, number, exported});
    }
  }

  const os::Environment& environment_;
  size_t current_ = 0, count_ = 0;
  int depth_ = 0;
};

}  // namespace

ShellFile read_shell_file(View bytes, const os::Environment& environment) {
  FileReader reader(environment);
  const std::string text = decode_text_file(bytes);
  View rest = text;
  if (rest.starts_with("{\\rtf"))
    return {{1, ShellFile::Section{}}, {{1, "the file is rich text; in TextEdit choose Format, Make Plain Text"}}};
  for (Int number = 1; !rest.empty(); ++number) {
    const Int first = number;
    std::string line(take_line(rest));
    const bool comment = trim(line).starts_with('#');
    for (; line.ends_with('\\') && !comment && !rest.empty(); ++number)
      line.replace(line.size() - 1, 1, take_line(rest));
    reader.read_line(line, first);
  }
  return std::move(reader.file);
}

}  // namespace cs
