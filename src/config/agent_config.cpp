#include "cluster_status/config/agent_config.h"

#include <cmath>

#include "cluster_status/text/format.h"
#include "cluster_status/text/unicode.h"

namespace cs {
namespace {

struct Number {
  View name;
  double AgentConfig::*field;
  double least, most;
  bool whole = true;
};

View unquoted(View value) {
  for (const auto& [open, close] : std::initializer_list<std::pair<View, View>>{{"\"", "\""}, {"'", "'"}, {"“", "”"}}) {
    if (value.size() >= open.size() + close.size() && value.starts_with(open) && value.ends_with(close))
      return value.substr(open.size(), value.size() - open.size() - close.size());
  }
  return value;
}

}  // namespace

AgentConfig read_agent_config(View bytes, View path) {
  const std::vector<Number> numbers{{"redis_port", &AgentConfig::redis_port, 1, 65535},
                                    {"redis_db", &AgentConfig::redis_db, 0, 1e6},
                                    {"redis_timeout", &AgentConfig::redis_timeout, 0.01, 600, false},
                                    {"sleep_time", &AgentConfig::sleep_time, 0.001, 86400, false},
                                    {"expire_time", &AgentConfig::expire_time, 1, 1e7},
                                    {"rb_maxlen", &AgentConfig::rb_maxlen, 1, 1e4}};
  AgentConfig config;
  const std::string text = replace_all(decode_text_file(bytes), "\u00a0", " ");
  bool ours = true;
  View rest = text;
  for (Int line_number = 1; !rest.empty(); ++line_number) {
    const View line = trim(take_line(rest));
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    if (line[0] == '[') ours = one_of(lower(trim(before(line.substr(1), ']'))), {"defaults", "default"});
    if (line[0] == '[' && !ours)
      config.warnings.push_back(fill("{}:{}: only the section [defaults] is read", path, line_number));
    if (line[0] == '[' || !ours) continue;
    const size_t mark = line.find_first_of("=:");
    if (mark == npos) wrong_call("{}:{}: this is not KEY = VALUE", path, line_number);
    const std::string key = lower(trim(line.substr(0, mark)));
    const View whole_value = trim(line.substr(mark + 1));
    const View value = unquoted(trim(
        whole_value.substr(0, std::min({whole_value.find(" ;"), whole_value.find(" #"), whole_value.find('\t')}))));
    if (key == "redis_auth") {
      // As Noded reads it: a password may hold quotes and hashes.
      config.redis_auth = trim(whole_value.substr(0, whole_value.find(" ;")));
    } else if (key == "redis_host") {
      config.redis_host = value;
    } else if (const Number* number = named(numbers, key)) {
      const double given = to_double(value).value_or(-1);
      if (given < number->least || given > number->most || (number->whole && given != std::floor(given)))
        wrong_call("{}:{}: {} must be a{} number from {:g} to {:.0f}", path, line_number, key,
                   number->whole ? " whole" : "", number->least, number->most);
      config.*number->field = given;
    } else {
      config.warnings.push_back(fill("{}:{}: unknown key {}", path, line_number, cut(printable(key), 20)));
    }
  }
  if (config.expire_time <= config.sleep_time)
    config.warnings.push_back(
        fill("{}: expire_time is not above sleep_time, so the value will often be missing", path));
  return config;
}

}  // namespace cs
