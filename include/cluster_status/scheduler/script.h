// Putting together the script that runs on the login node.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cs::scheduler {

/// Shell code in three parts, which run in this order.
class Script {
 public:
  void set_variable(std::string_view name, std::string_view value);
  /// Adds the functions in an embedded .sh file, unless they are there already.
  void define(std::string_view functions);
  void call(const std::vector<std::string>& words);

  std::string text() const { return variables_ + definitions_ + calls_; }

 private:
  std::string variables_;
  std::string definitions_;
  std::string calls_;
  std::vector<std::string_view> defined_;
};

/// Without indentation, comment lines and blank lines. Some shells read their input a byte at a
/// time, so a script's length is time.
std::string compact_shell(std::string_view source);

}  // namespace cs::scheduler
