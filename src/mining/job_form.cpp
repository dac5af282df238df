#include "job_form.h"

#include <array>
#include <set>
#include <string_view>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"

namespace cs::mining {
namespace {

using FieldKind = html::Field::Kind;

struct TextParameter {
  std::string_view name;
  std::string MiningParameters::*field;
};

constexpr auto kFilterParameters = std::to_array<TextParameter>({
    {"since", &MiningParameters::since},
    {"until", &MiningParameters::until},
    {"user", &MiningParameters::users},
    {"account", &MiningParameters::accounts},
    {"partition", &MiningParameters::partitions},
});

constexpr auto kMethodParameters = std::to_array<TextParameter>({
    {"case", &MiningParameters::case_notion},
    {"noise", &MiningParameters::noise},
    {"batch-size", &MiningParameters::batch_size},
    {"batch-window", &MiningParameters::batch_window},
});

// Each is tried alone, so that an error can stand beside its field.
void read_text_parameter(web::Query& query, const TextParameter& parameter, MiningParameters& all) {
  query.read(parameter.name, [&](const std::string& value) {
    MiningParameters alone;
    alone.*parameter.field = value;
    alone.notion();
    alone.method();
    alone.filter();
    all.*parameter.field = value;
  });
}

html::Field names_field(const char* name, const char* label, const std::set<std::string>& names,
                        bool are_secret) {
  html::Field field{.kind = FieldKind::List, .name = name, .label = label};
  field.choices = html::any_or_one_of("Any", are_secret ? std::set<std::string>() : names);
  if (are_secret) {
    field.hint = "Pseudonyms hide the list.";
  }
  return field;
}

}  // namespace

std::vector<std::string> filter_parameter_names() {
  std::vector<std::string> names = names_of(kFilterParameters);
  names.emplace_back("pseudonyms");
  return names;
}

std::vector<std::string> mining_parameter_names() {
  std::vector<std::string> names = filter_parameter_names();
  append(names, names_of(kMethodParameters));
  return names;
}

MiningParameters read_mining_parameters(web::Query& query) {
  MiningParameters parameters;
  for (const TextParameter& parameter : kFilterParameters) {
    read_text_parameter(query, parameter, parameters);
  }
  for (const TextParameter& parameter : kMethodParameters) {
    read_text_parameter(query, parameter, parameters);
  }
  for (const auto& given : query.given()) {
    if (given.first != "pseudonyms") continue;
    // Whoever mistypes it, or leaves it empty, still wants no names shown.
    parameters.pseudonyms = true;
    query.check(given.first, [&] {
      parameters.pseudonyms = require_whole_number(given.first, given.second, 0, 1) == 1;
    });
  }
  return parameters;
}

std::vector<html::Field> filter_fields(const history::JobNames& names, bool pseudonyms) {
  return {{.kind = FieldKind::Date, .name = "since", .label = "Submitted since"},
          {.kind = FieldKind::Date,
           .name = "until",
           .label = "Submitted before",
           .hint = "That day is left out."},
          names_field("user", "User", names.users, pseudonyms),
          names_field("account", "Account", names.accounts, pseudonyms),
          names_field("partition", "Partition", names.partitions, /*are_secret=*/false),
          {.kind = FieldKind::Switch,
           .name = "pseudonyms",
           .label = "Pseudonyms",
           .usual = "0",
           .value = pseudonyms ? "1" : "0"}};
}

std::vector<html::Field> method_fields() {
  const MiningParameters usual;
  const std::vector<html::Choice> cases{{.value = "job", .label = "A job"},
                                        {.value = "workflow", .label = "Dependent jobs"},
                                        {.value = "account", .label = "An account's jobs"}};
  return {{.kind = FieldKind::List,
           .name = "case",
           .label = "A case is",
           .usual = usual.case_notion,
           .choices = cases},
          {.name = "noise",
           .label = "Noise",
           .usual = usual.noise,
           .hint = "From 0, which keeps rare paths, to 1."},
          {.kind = FieldKind::Number,
           .name = "batch-size",
           .label = "Jobs in a batch",
           .usual = usual.batch_size,
           .hint = "At least, in one account."},
          {.name = "batch-window", .label = "Batch window", .usual = usual.batch_window}};
}

}  // namespace cs::mining
