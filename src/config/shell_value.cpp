#include "shell_value.h"

#include <algorithm>
#include <initializer_list>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

constexpr size_t kLongestValue = 16384;
constexpr int kDeepestExpansion = 8;

bool consume_any(std::string_view& rest, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks,
                             [&](std::string_view mark) { return consume_prefix(rest, mark); });
}

// Upper case tells "A=1; B=2" from the one value in GPU_MODELS=gpu=A100;old=V100.
bool starts_assignment(std::string_view rest) {
  const bool exported = consume_export(rest);
  const std::string_view name = take_variable_name(rest);
  const bool looks_like_a_key =
      name.size() > 3 && to_upper(name) == name && std::ranges::none_of(name, is_digit);
  return rest.starts_with('=') && (exported || looks_like_a_key);
}

class ValueReader {
 public:
  ValueReader(std::string_view& rest, const VariableLookup& lookup)
      : rest_(rest), lookup_(lookup) {}

  std::string read() {
    // Word processors curl the quotes.
    if (consume_any(rest_, {"“", "”", "„"})) {
      read_quoted({"”", "“", "\""}, Quotes::Double);
    }
    if (value_.empty() && consume_any(rest_, {"‘", "’"})) {
      read_quoted({"’", "‘", "'"}, Quotes::Single);
    }
    if (rest_.starts_with('(')) {
      throw UnreadableLine{"arrays are not supported"};
    }

    while (!rest_.empty() && !reaches_end()) {
      if (consume_prefix(rest_, "\"")) {
        read_quoted({"\""}, Quotes::Double);
      } else if (consume_prefix(rest_, "'")) {
        read_quoted({"'"}, Quotes::Single);
      } else if (contains("|&<>", rest_.front())) {
        throw UnreadableLine{"a value with |, &, < or > needs quotes"};
      } else if (!expand_tilde() && !expand_variable(0)) {
        if (rest_.size() > 1) {
          consume_prefix(rest_, "\\");
        }
        copy_byte();
      }
    }
    return value_;
  }

 private:
  enum class Quotes { Single, Double };

  // Spaces inside an unquoted value stay: CLUSTER_NAME=My Cluster means what it says.
  bool reaches_end() {
    while (true) {
      std::string gap = take_blanks(rest_);
      if (consume_prefix(rest_, ";")) {
        gap += ";" + take_blanks(rest_);
      }
      if (gap.empty()) return false;
      if (rest_.empty() || rest_.front() == '#' || starts_assignment(rest_)) return true;
      add(gap);
    }
  }

  void add(std::string_view text) {
    value_ += text;
    if (value_.size() > kLongestValue) {
      throw UnreadableLine{"the value is too long"};
    }
  }

  void copy_byte() {
    add(rest_.substr(0, 1));
    rest_.remove_prefix(1);
  }

  void read_quoted(std::initializer_list<std::string_view> closers, Quotes quotes) {
    // TextEdit may curl only the closing quote.
    const std::string_view curled_closer = quotes == Quotes::Double ? "”" : "’";
    const bool half_curled = closers.size() == 1 && !contains(rest_, *closers.begin());

    while (!consume_any(rest_, closers)) {
      if (half_curled && consume_prefix(rest_, curled_closer)) return;
      if (rest_.empty()) {
        throw UnreadableLine{"a quote is not closed"};
      }
      if (quotes == Quotes::Double) {
        if (expand_variable(0)) continue;
        const bool escapes = rest_.size() > 1 && rest_[0] == '\\' && contains("$`\"\\", rest_[1]);
        if (escapes) {
          rest_.remove_prefix(1);
        }
      }
      copy_byte();
    }
  }

  bool expand_tilde() {
    const bool starts_path = value_.empty() || value_.ends_with(':');
    const bool names_a_user = rest_.size() > 1 && is_word(rest_[1]);
    if (!starts_path || names_a_user || !consume_prefix(rest_, "~")) return false;
    add(lookup_("HOME").value_or("~"));
    return true;
  }

  bool expand_variable(int depth) {
    if (starts_with_any(rest_, {"$(", "`"})) {
      throw UnreadableLine{"command substitution, $(...) or `...`, is never run"};
    }
    if (consume_prefix(rest_, "${")) {
      expand_braces(depth);
      return true;
    }
    std::string_view after = rest_;
    if (!consume_prefix(after, "$")) return false;
    const std::string_view name = take_variable_name(after);
    if (name.empty()) return false;
    rest_ = after;
    add(lookup_(name).value_or(""));
    return true;
  }

  void expand_braces(int depth) {
    const std::string_view name = take_variable_name(rest_);
    const auto known = lookup_(name);
    const bool empty_is_unset = consume_prefix(rest_, ":");
    const bool has_default = consume_any(rest_, {"-", "="});
    const bool is_plain = !empty_is_unset && rest_.starts_with('}');
    if (name.empty() || depth > kDeepestExpansion || (!has_default && !is_plain)) {
      throw UnreadableLine{"only ${NAME} and ${NAME:-default} are supported"};
    }

    ValueReader fallback(rest_, lookup_);
    while (!consume_prefix(rest_, "}")) {
      if (rest_.empty()) {
        throw UnreadableLine{"a ${ is not closed"};
      }
      if (consume_prefix(rest_, "\"")) continue;
      if (!fallback.expand_tilde() && !fallback.expand_variable(depth + 1)) {
        fallback.copy_byte();
      }
    }
    const bool is_set = known && !(empty_is_unset && known->empty());
    add(is_set ? *known : fallback.value_);
  }

  std::string_view& rest_;
  const VariableLookup& lookup_;
  std::string value_;
};

}  // namespace

std::string_view take_variable_name(std::string_view& rest) {
  if (rest.empty() || is_digit(rest.front())) return {};
  return take_while(rest, is_word);
}

std::string take_blanks(std::string_view& rest) {
  std::string blanks;
  while (consume_any(rest, {" ", "\t", "\u00a0", "\u3000"})) {
    blanks += ' ';
  }
  return blanks;
}

bool consume_export(std::string_view& rest) {
  std::string_view after = rest;
  if (!consume_any(after, {"export", "declare -x", "readonly"}) || take_blanks(after).empty()) {
    return false;
  }
  rest = after;
  return true;
}

std::string take_shell_value(std::string_view& rest, const VariableLookup& lookup) {
  return ValueReader(rest, lookup).read();
}

}  // namespace cs
