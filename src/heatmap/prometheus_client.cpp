#include "prometheus_client.h"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "one_at_a_time.h"

namespace cs::heatmap {
namespace {

// The config file is read as a shell would read it, which may have taken the value's quotes away.
// Nothing where a quote is not closed.
std::optional<std::string> take_label_value(std::string_view& rest) {
  take_while(rest, is_space);
  if (!starts_with_any(rest, {"\"", "'"})) {
    return std::string(trim(take_while(rest, [](char c) { return c != ','; })));
  }
  const char quote = rest.front();
  std::string value;
  for (size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == quote) {
      rest.remove_prefix(i + 1);
      return value;
    }
    if (rest.substr(i).starts_with("\\\\") || rest.substr(i).starts_with("\\\"")) {
      ++i;
    }
    value += rest[i];
  }
  return std::nullopt;
}

// From `cluster=hpc` or `{cluster="hpc",rack=~"a.*"}`. Each is written anew, so that nothing in the
// setting can be more than a matcher.
std::vector<std::string> read_selector(std::string_view text) {
  std::string_view rest = trim(text);
  if (consume_prefix(rest, "{")) {
    consume_suffix(rest, "}");
  }
  std::vector<std::string> matchers;
  while (!trim(rest).empty()) {
    take_while(rest, is_space);
    const std::string_view name = take_while(rest, is_word);
    const std::string_view test =
        trim(take_while(rest, [](char c) { return contains(" =!~", c); }));
    const auto value = take_label_value(rest);
    if (name.empty() || !equals_any(test, {"=", "!=", "=~", "!~"}) || !value ||
        !trim(take_until(rest, ',')).empty()) {
      throw std::runtime_error(
          fmt::format("PROMETHEUS_SELECTOR needs labels as in cluster=hpc,rack=~a.*, not \"{}\"",
                      excerpt(text)));
    }
    matchers.push_back(fmt::format("{}{}{}", name, test, backslash_quoted(*value)));
  }
  return matchers;
}

std::string read_setting_file(std::string_view setting, const std::string& path) {
  constexpr size_t kLargest = 16 * os::kMebibyte;
  auto bytes = os::read_file(path, kLargest);
  if (!bytes) {
    throw std::runtime_error(
        fmt::format("{} {} cannot be read: {}", setting, path, os::why_unread(kLargest)));
  }
  return std::move(*bytes);
}

// Its errors must not quote it.
std::string read_token(const std::string& path) {
  const std::string text = decode_text_file(read_setting_file("PROMETHEUS_TOKEN_FILE", path));
  std::string_view token = trim(text);
  consume_prefix(token, "Bearer ");
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  if (token.empty() || !std::ranges::all_of(token, is_visible)) {
    throw std::runtime_error(
        fmt::format("PROMETHEUS_TOKEN_FILE {} must hold one token, and nothing else", path));
  }
  return std::string(token);
}

std::string refusal_text(const net::HttpResponse& response, const ordered_json& json) {
  if (response.status == 401 || response.status == 403) {
    return fmt::format(
        "it answered {}, so it wants another token in PROMETHEUS_TOKEN_FILE, or a password",
        response.status);
  }
  if (json.is_object()) {
    return fmt::format("it answered {} {}", response.status, as_text(member_of(json, "error")));
  }
  if (contains(response.body, "HTTPS")) return "it speaks only https://";
  return fmt::format("it answered {}, and not as its API would; check PROMETHEUS_URL",
                     response.status);
}

}  // namespace

std::string_view Series::label(std::string_view name) const {
  const std::string* found = find_value(labels, name);
  return found == nullptr ? std::string_view() : *found;
}

PrometheusClient::PrometheusClient(const refresh::Cluster& cluster)
    : service_{.base_url = cluster.settings.prometheus_url,
               .ca_file = cluster.settings.prometheus_ca_file},
      server_(service_.base_url),
      matchers_(read_selector(cluster.settings.prometheus_selector)) {
  const Settings& settings = cluster.settings;
  if (!service_.ca_file.empty() &&
      !contains(read_setting_file("PROMETHEUS_CA_FILE", service_.ca_file), "-----BEGIN ")) {
    throw std::runtime_error(
        fmt::format("PROMETHEUS_CA_FILE {} has no certificate in PEM form", service_.ca_file));
  }
  if (!settings.prometheus_token_file.empty()) {
    service_.bearer_token = read_token(settings.prometheus_token_file);
  }
  if (settings.prometheus_via_ssh && !settings.local && !settings.is_simulated()) {
    service_.tunnel = std::bind_front(refresh::tunnel_through_login_node, std::cref(cluster));
    server_ += " through " + settings.ssh_host;
  }
}

std::string PrometheusClient::series_of(std::string_view metric, std::string_view matcher) const {
  std::vector<std::string> matchers = matchers_;
  if (!matcher.empty()) {
    matchers.emplace_back(matcher);
  }
  return fmt::format("{}{{{}}}", metric, join(matchers, ","));
}

std::vector<Series> PrometheusClient::query(const std::string& promql, sys_seconds time) const {
  static OneAtATime askers(2s);
  const OneAtATime::Turn turn(askers, server_);
  const net::HttpResponse response = net::http_get(
      service_, "api/v1/query", {{"query", promql}, {"time", std::to_string(to_unix(time))}});
  const ordered_json json = parse_outside_json(response.body);
  if (member_of(json, "status") != "success") {
    throw std::runtime_error(refusal_text(response, json));
  }

  std::vector<Series> found;
  for (const ordered_json& result : member_of(member_of(json, "data"), "result")) {
    const ordered_json& labels = member_of(result, "metric");
    const ordered_json& time_and_value = member_of(result, "value");
    if (!labels.is_object() || !time_and_value.is_array() || time_and_value.size() != 2) continue;
    const auto value = as_number(time_and_value[1]);
    if (!value) continue;
    Series& series = found.emplace_back(Series{.value = *value});
    for (const auto& [name, text] : labels.items()) {
      series.labels.emplace(name, as_text(text));
    }
  }
  return found;
}

}  // namespace cs::heatmap
