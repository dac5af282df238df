#include "cluster_status/html/form.h"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::html {
namespace {

std::string control_attributes(const Field& field) {
  std::string html = fmt::format(R"(id="field-{0}" name="{0}" data-usual="{1}")", field.name,
                                 escape_markup(field.usual));
  if (!field.error.empty()) {
    html += R"( aria-invalid="true")";
  }
  if (!field.error.empty() || !field.hint.empty()) {
    html += fmt::format(R"( aria-describedby="about-{}")", field.name);
  }
  return html;
}

// A browser empties a date or a number that it cannot read, and "7d" is a good value.
std::string_view input_type(const Field& field) {
  const std::string& value = field.value;
  const bool is_date =
      value.size() == std::string_view("2026-01-01").size() && parse_iso(value, 0s);
  if (field.kind == Field::Kind::Date && (value.empty() || is_date)) return R"(type="date")";
  if (field.kind == Field::Kind::Number && (value.empty() || parse_count(value))) {
    return R"(type="number" min="0")";
  }
  return field.kind == Field::Kind::Search ? R"(type="search")" : R"(type="text")";
}

std::string option_html(const Choice& choice, bool is_selected) {
  return fmt::format(R"(<option value="{}"{}>{}</option>)", escape_markup(choice.value),
                     is_selected ? " selected" : "",
                     escape_markup(first_non_empty({choice.label, choice.value})));
}

std::string options_html(const Field& field) {
  std::string html;
  for (const Choice& choice : field.choices) {
    html += option_html(choice, field.kind == Field::Kind::List && choice.value == field.value);
  }
  return html;
}

std::string input_html(const Field& field) {
  std::string html = fmt::format(R"(<input {} {} value="{}" placeholder="{}")", input_type(field),
                                 control_attributes(field), escape_markup(field.value),
                                 escape_markup(field.placeholder));
  if (field.choices.empty()) return html + ">";
  return html + fmt::format(R"( list="choices-{0}"><datalist id="choices-{0}">{1}</datalist>)",
                            field.name, options_html(field));
}

std::string list_html(const Field& field) {
  const bool is_listed =
      std::ranges::find(field.choices, field.value, &Choice::value) != field.choices.end();
  return fmt::format("<select {}>{}{}</select>", control_attributes(field), options_html(field),
                     is_listed ? "" : option_html({.value = field.value}, /*is_selected=*/true));
}

// A box that is not ticked sends nothing. Of two values, the later one counts.
std::string switch_html(const Field& field) {
  const std::string off =
      field.usual == "1" ? fmt::format(R"(<input type="hidden" name="{}" value="0">)", field.name)
                         : "";
  return off + fmt::format(R"(<input type="checkbox" {} value="1"{}>)", control_attributes(field),
                           field.value == "1" ? " checked" : "");
}

std::string remarks_html(const Field& field) {
  if (field.error.empty() && field.hint.empty()) return "";
  return fmt::format(R"(<p id="about-{}" class="{}">{}</p>)", field.name,
                     field.error.empty() ? "hint" : "error",
                     escape_markup(first_non_empty({field.error, field.hint})));
}

std::string field_html(const Field& field) {
  if (field.kind == Field::Kind::Hidden) {
    return fmt::format(R"(<input type="hidden" {} value="{}">)", control_attributes(field),
                       escape_markup(field.value));
  }
  const std::string label =
      fmt::format(R"(<label for="field-{}">{}</label>)", field.name, escape_markup(field.label));
  if (field.kind == Field::Kind::Switch) {
    return fmt::format(R"(<div class="field switch"><div>{}{}</div>{}</div>)", switch_html(field),
                       label, remarks_html(field));
  }
  return fmt::format(R"(<div class="field">{}{}{}</div>)", label,
                     field.kind == Field::Kind::List ? list_html(field) : input_html(field),
                     remarks_html(field));
}

std::string fields_html(const std::vector<Field>& fields) {
  std::string html;
  for (const Field& field : fields) {
    html += field_html(field);
  }
  return html;
}

// An address with one of these set does not push the page's content down, unless it is wrong.
std::string more_fields_html(const std::vector<Field>& fields) {
  std::vector<std::string> changed;
  bool has_error = false;
  for (const Field& field : fields) {
    if (field.value != field.usual) {
      changed.push_back(field.label);
    }
    has_error = has_error || !field.error.empty();
  }
  const std::string remark =
      changed.empty() ? "" : fmt::format(" (changed: {})", join(changed, ", "));
  return fmt::format(
      R"(<details id="more-fields"{}><summary>More options{}</summary><div class="fields">{}</div></details>)",
      has_error ? " open" : "", escape_markup(remark), fields_html(fields));
}

}  // namespace

// The server checks the values, so that every error looks the same.
std::string form(const Form& form) {
  std::string html = fmt::format(R"(<form aria-label="{}" data-anchor="{}" novalidate>)",
                                 escape_markup(form.label), form.anchor);
  html += fmt::format(R"(<div class="fields">{}<button>{}</button></div>)",
                      fields_html(form.fields), escape_markup(form.button));
  if (!form.more_fields.empty()) {
    html += more_fields_html(form.more_fields);
  }
  return html + "</form>";
}

}  // namespace cs::html
