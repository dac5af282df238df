// A command's flags, over CLI11, which is compiled only once.
#pragma once

#include <memory>

#include "cluster_status/text/strings.h"

namespace CLI {
class App;
}

namespace cs::commands {

/// Ends the program with this status; whatever there was to say has been said.
struct Finished {
  int status = 0;
};

class Options {
 public:
  /// `usage` is what follows "cluster-status".
  Options(View usage, View description, View footer = "");

  Options& flag(View names, bool& value, View help);
  Options& text(View names, std::string& value, View help);
  Options& number(View names, Int& value, Int least, Int most, View help);
  Options& choice(View names, std::string& value, const Strings& choices, View help);

  enum class Rest { None, Words, Anything };
  /// Returns the arguments that are not ours. Throws `UsageError`, or `Finished` after --help.
  Strings parse(const Strings& arguments, Rest rest = Rest::None);

 private:
  std::shared_ptr<CLI::App> app_;
  std::string usage_, footer_;
};

}  // namespace cs::commands
