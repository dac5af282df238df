#include "cluster_status/views/keys.h"

#include <array>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::views {
namespace {

constexpr char kEscape = '\x1b';

struct KeySequence {
  /// What follows ESC [ or ESC O, without any modifier.
  std::string_view name;
  Key::Kind kind;
};

constexpr auto kKeySequences = std::to_array<KeySequence>({
    {"A", Key::Kind::Up},
    {"B", Key::Kind::Down},
    {"C", Key::Kind::Right},
    {"D", Key::Kind::Left},
    {"H", Key::Kind::Home},
    {"1~", Key::Kind::Home},
    {"7~", Key::Kind::Home},
    {"F", Key::Kind::End},
    {"4~", Key::Kind::End},
    {"8~", Key::Kind::End},
    {"5~", Key::Kind::PageUp},
    {"6~", Key::Kind::PageDown},
    {"Z", Key::Kind::BackTab},
    {"M", Key::Kind::Enter},
});

Key key_of_byte(char byte) {
  switch (byte) {
    case '\t':
      return {.kind = Key::Kind::Tab};
    case '\r':
    case '\n':
      return {.kind = Key::Kind::Enter};
    case '\b':
    case '\x7f':
      return {.kind = Key::Kind::Backspace};
    case kEscape:
      return {.kind = Key::Kind::Escape};
    default:
      return {.byte = byte};
  }
}

}  // namespace

std::vector<Key> KeyReader::read(std::string_view bytes) {
  std::vector<Key> keys;
  if (bytes.empty()) {
    if (std::exchange(pending_, "") == std::string(1, kEscape)) {
      keys.push_back({.kind = Key::Kind::Escape});
    }
    return keys;
  }

  const std::string all = std::exchange(pending_, "").append(bytes);
  std::string_view rest = all;
  while (!rest.empty()) {
    std::string_view sequence = rest;
    const bool is_sequence = consume_prefix(sequence, "\x1b[") || consume_prefix(sequence, "\x1bO");
    const std::string_view numbers =
        take_while(sequence, [](char c) { return is_digit(c) || c == ';'; });
    if (is_sequence ? sequence.empty() : rest == std::string(1, kEscape)) {
      pending_ = rest;
      break;
    }
    if (!is_sequence) {
      keys.push_back(key_of_byte(rest.front()));
      rest.remove_prefix(1);
      continue;
    }

    const char last = sequence.front();
    const std::string name = fmt::format("{}{}", last == '~' ? before(numbers, ';') : "", last);
    if (const KeySequence* known = find_by_name(kKeySequences, name)) {
      keys.push_back({.kind = known->kind});
    }
    rest = sequence.substr(1);
  }
  return keys;
}

}  // namespace cs::views
