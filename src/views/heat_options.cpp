#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/heat_map.h"

namespace cs::views {
namespace {

[[noreturn]] void refuse(View name, View wanted, View value) {
  wrong_call("{} must be {}, not \"{}\"", name, wanted, cut(printable(value), 40));
}

Int number(View name, View value, Int least, Int most) {
  const auto given = to_int(value);
  if (!given || *given < least || *given > most) refuse(name, fill("a whole number from {} to {}", least, most), value);
  return *given;
}

bool is_on(View name, View value) {
  if (!one_of(value, {"", "1", "true", "on", "yes", "0", "false", "off", "no"})) refuse(name, "0 or 1", value);
  return one_of(value, {"", "1", "true", "on", "yes"});
}

}  // namespace

bool HeatOptions::is_switch(View name) {
  return one_of(name, {"usericon", "showclass", "showhostname", "showidle", "showjob", "showall", "key", "fast"});
}

void HeatOptions::set(View name, View value) {
  const std::map<View, bool*> switches{{"showclass", &show_class}, {"showhostname", &show_hostname},
                                       {"showidle", &show_idle},   {"showjob", &show_job},
                                       {"showall", &show_all},     {"fast", &averaging.fast}};
  if (switches.contains(name)) {
    *switches.at(name) = is_on(name, value);
  } else if (name == "key" || name == "usericon") {
    (name == "key" ? key : user_icons) =
        name == "usericon" && to_count(value) ? to_count(value) > 0 : is_on(name, value);
  } else if (name == "mode") {
    if (value != "html" && value != "svg") refuse(name, "html or svg", value);
    html = value == "html";
  } else if (name == "refresh") {
    refresh = number(name, value, 30, 86000);
  } else if (name == "showuser") {
    show_users = split_list(value);
  } else if (name == "cols") {
    columns = value == "all" ? -1 : number(name, value, 1, 1'000'000);
  } else if (name == "rows") {
    rows = number(name, value, 1, 10'000);
  } else if (name == "avgweight") {
    averaging.weight = number(name, value.ends_with('%') ? before(value, '%') : value, 0, 100);
  } else if (name == "rangeinterval") {
    averaging.range = parse_span(value).value_or(0);
    if (averaging.range < 1 || averaging.range > 366 * kDay) refuse(name, "a time such as 90m or 1d", value);
  } else if (name == "size") {
    const Int amount = to_count(value.substr(0, value.size() - (value.ends_with('%')    ? 1
                                                                : value.ends_with("px") ? 2
                                                                                        : 0)))
                           .value_or(0);
    if (!one_of(value, {"full", "fill", "w", "h"}) && (amount < 1 || amount > 100'000))
      refuse(name, "pixels, a percentage, full, fill, w or h", value);
    size = value;
  } else {
    wrong_call("{} is not a parameter of the heat map", cut(printable(name), 40));
  }
}

}  // namespace cs::views
