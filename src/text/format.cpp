#include "cluster_status/text/format.h"

#include <fmt/args.h>
#include <fmt/format.h>

namespace cs {

std::string fill_list(View pattern, std::initializer_list<FillArgument> arguments) {
  fmt::dynamic_format_arg_store<fmt::format_context> store;
  store.reserve(arguments.size(), 0);
  for (const auto& argument : arguments) {
    switch (argument.kind) {
      case FillArgument::Kind::Text:
        store.push_back(fmt::string_view(argument.text.empty() ? "" : argument.text.data(), argument.text.size()));
        break;
      case FillArgument::Kind::Integer: store.push_back(argument.integer); break;
      case FillArgument::Kind::Real: store.push_back(argument.real); break;
    }
  }
  return fmt::vformat(fmt::string_view(pattern.data(), pattern.size()), store);
}

}  // namespace cs
