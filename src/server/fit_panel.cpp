#include "fit_panel.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/html/form.h"
#include "cluster_status/html/page.h"
#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/refresh/fit_search.h"
#include "cluster_status/scheduler/cluster_fit.h"
#include "cluster_status/scheduler/read_request.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/fit_answer.h"

namespace cs::server {
namespace {

using Kind = html::Field::Kind;
using scheduler::TypedRequest;

/// A parameter that stands for a flag which `fit` takes on every scheduler.
struct FlagParameter {
  const char* name;
  const char* flag;
};

constexpr auto kFlagParameters = std::to_array<FlagParameter>({
    {.name = "time", .flag = "-t"},
    {.name = "partition", .flag = "-p"},
    {.name = "cpus", .flag = "-c"},
    {.name = "mem", .flag = "--mem"},
    {.name = "nodes", .flag = "-N"},
    {.name = "account", .flag = "-A"},
});

std::vector<html::Choice> type_choices(const std::vector<Report>& reports) {
  std::vector<html::Choice> choices{{.label = "Any"}};
  for (const Report& report : reports) {
    for (const GpuKind& kind : report.summary.kinds) {
      // The kind's own name may be the user's word for a partition, which `fit` does not know.
      const std::string& model = kind.model->label;
      const bool is_listed =
          std::ranges::find(choices, model, &html::Choice::value) != choices.end();
      if (model != kUnnamedGpu && !is_listed) {
        choices.push_back({.value = model, .label = kind.name});
      }
    }
  }
  return choices;
}

html::Form fit_form(const std::vector<Report>& reports) {
  std::set<std::string> partitions;
  std::set<std::string> accounts;
  for (const Report& report : reports) {
    for (const PartitionSummary& partition : report.summary.partitions) {
      partitions.insert(partition.name);
    }
    for (const Association& association : report.snapshot->associations) {
      accounts.insert(association.account);
    }
  }
  return {
      .label = "What the job asks for",
      .button = "Check",
      .anchor = "fit",
      .fields = {{.kind = Kind::Number, .name = "gpus", .label = "GPUs on a node"},
                 {.kind = Kind::List,
                  .name = "type",
                  .label = "GPU type",
                  .choices = type_choices(reports)},
                 {.name = "time", .label = "Time limit", .placeholder = "such as 4h or 2d"}},
      .more_fields = {{.kind = Kind::List,
                       .name = "partition",
                       .label = "Partition",
                       .choices = html::any_or_one_of("Any", partitions)},
                      {.kind = Kind::List,
                       .name = "account",
                       .label = "Account",
                       .choices = html::any_or_one_of("My default", accounts)},
                      {.kind = Kind::Number, .name = "nodes", .label = "Nodes", .placeholder = "1"},
                      {.kind = Kind::Number, .name = "cpus", .label = "CPUs for a task"},
                      {.name = "mem", .label = "Memory on a node", .placeholder = "such as 64G"},
                      {.name = "vram", .label = "Least GPU memory", .placeholder = "such as 40G"}}};
}

scheduler::Submission read_cards(web::Query& query) {
  scheduler::Submission submission;
  int64_t count = 1;
  query.read("gpus", [&](const std::string& value) {
    count = require_whole_number("gpus", value, 0, 1'000'000);
  });
  if (count > 0) {
    submission.shorthand = {.type = query.value_of("type"), .count = count};
  }
  query.read("vram", [&](const std::string& value) {
    submission.vram = parse_vram(value);
    if (!submission.vram) {
      throw UsageError(fmt::format("vram must be a size such as 40G, not \"{}\"", excerpt(value)));
    }
  });
  return submission;
}

// Each flag is tried alone, so that an error can stand beside its field.
TypedRequest read_fit_request(const refresh::ChosenClusters& clusters, web::Query& query) {
  const scheduler::Submission cards = read_cards(query);
  std::vector<std::string> words;
  for (const FlagParameter& parameter : kFlagParameters) {
    query.read(parameter.name, [&](const std::string& value) {
      const std::vector<std::string> flag{parameter.flag, std::string(trim(value))};
      TypedRequest(flag, {}, TypedRequest::Operands::Refused).read_as(*clusters.first().scheduler);
      append(words, flag);
    });
  }
  if (words.empty() && !cards.shorthand) {
    words = {"-N", "1"};
  }
  return {words, cards, TypedRequest::Operands::Refused};
}

std::string paragraph_html(const views::FitParagraph& paragraph, std::string_view css_class) {
  std::string html =
      fmt::format(R"(<h3 class="{}">{}</h3>)", css_class, escape_markup(paragraph.heading));
  if (!paragraph.reasons.empty()) {
    html += html::facts(paragraph.reasons);
  }
  for (const views::FitParagraph::Option& option : paragraph.options) {
    html += html::paragraph(option.title);
    if (!option.command.empty()) {
      html += fmt::format(R"(<code class="command">{}</code>)", escape_markup(option.command));
    }
  }
  return html;
}

std::string fit_answer_html(const refresh::ChosenClusters& clusters, TypedRequest& request) {
  refresh::FitSearch search(clusters, request, /*force=*/false);
  search.add_usual_waits();
  const std::vector<scheduler::ClusterFit>& answers = search.answers();

  std::string html;
  for (const std::string& warning : views::submission_warnings(answers)) {
    html += html::paragraph(warning, "warn");
  }
  for (const scheduler::ClusterFit& answer : answers) {
    if (answer.report.failure) {
      html += html::paragraph(fmt::format("No answer for {}: {}", answer.report.title_or_id(),
                                          answer.report.failure.message),
                              "bad");
    }
  }
  if (!scheduler::any_is_readable(answers)) return html;

  std::string_view verdict_class = scheduler::fits_anywhere(answers) ? "good" : "warn";
  for (const views::FitParagraph& paragraph : views::fit_paragraphs(answers)) {
    html += paragraph_html(paragraph, std::exchange(verdict_class, ""));
  }
  return html;
}

}  // namespace

std::vector<std::string> fit_parameters() {
  std::vector<std::string> names{"gpus", "type", "vram"};
  append(names, names_of(kFlagParameters));
  return names;
}

std::string fit_panel_html(const refresh::ChosenClusters& clusters,
                           const std::vector<Report>& reports, web::Query& query) {
  std::string answer_html;
  if (!query.given_of(fit_parameters()).empty()) {
    TypedRequest request = read_fit_request(clusters, query);
    if (query.mistakes().empty()) {
      query.check("gpus", [&] { answer_html = fit_answer_html(clusters, request); });
    }
  }

  html::Form form = fit_form(reports);
  // A count is always sent, so that a form that nobody has changed still asks.
  form.fields.front().value = first_non_empty({query.value_of("gpus"), "1"});
  if (!query.value_of("by").empty()) {
    form.fields.push_back({.kind = Kind::Hidden, .name = "by"});
  }
  return html::live_region("fit-form", query.form_html(form)) +
         html::live_region("fit-answer", answer_html);
}

}  // namespace cs::server
