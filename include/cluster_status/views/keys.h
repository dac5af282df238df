// What a terminal sends for the keys.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cs::views {

struct Key {
  enum class Kind {
    Text,
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
    Tab,
    BackTab,
    Enter,
    Escape,
    Backspace
  };

  Kind kind = Kind::Text;
  /// For `Text`: one byte.
  char byte = 0;

  bool operator==(const Key&) const = default;
};

/// A key's bytes may come in several reads, and one read may have many keys.
class KeyReader {
 public:
  /// `bytes` is empty after a pause in which nothing came. Only that tells the Escape key from the
  /// start of a sequence.
  std::vector<Key> read(std::string_view bytes);
  bool is_in_mid_sequence() const { return !pending_.empty(); }

 private:
  std::string pending_;
};

}  // namespace cs::views
