// Reads the value of one of sbatch's flags into a request. Each set_ function is an
// `SbatchFlag::Apply`, and throws `UsageError` for a bad value.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/request.h"
#include "cluster_status/text/lists.h"

namespace cs::slurm {

using NumberField = std::optional<int64_t> Request::*;

int64_t require_flag_count(std::string_view flag, std::string_view value);
/// The value is "COUNT", "TYPE:COUNT" or "TYPE".
void store_gpus(Request& request, NumberField field, std::string_view flag, std::string_view value);
/// The value is memory, such as "500M" or "64G".
void store_size(Request& request, NumberField field, std::string_view flag, std::string_view value);

template <std::string Request::*field>
void set_text(Request& request, std::string_view /*flag*/, std::string_view value) {
  request.*field = value;
}

template <std::vector<std::string> Request::*field>
void set_hosts(Request& request, std::string_view /*flag*/, std::string_view value) {
  request.*field = expand_hosts(value);
}

template <NumberField field>
void set_count(Request& request, std::string_view flag, std::string_view value) {
  request.*field = require_flag_count(flag, value);
}

template <NumberField field>
void set_gpus(Request& request, std::string_view flag, std::string_view value) {
  store_gpus(request, field, flag, value);
}

template <NumberField field>
void set_size(Request& request, std::string_view flag, std::string_view value) {
  store_size(request, field, flag, value);
}

/// The value is such as "0-15:4,20%2".
void set_array(Request& request, std::string_view flag, std::string_view value);
void set_exclusive(Request& request, std::string_view flag, std::string_view value);
void set_gres(Request& request, std::string_view flag, std::string_view list);
void set_hint(Request& request, std::string_view flag, std::string_view value);
void set_nice(Request& request, std::string_view flag, std::string_view value);
void set_nodes(Request& request, std::string_view flag, std::string_view value);
void set_overcommit(Request& request, std::string_view flag, std::string_view value);
void set_partitions(Request& request, std::string_view flag, std::string_view value);
void set_threads_per_core(Request& request, std::string_view flag, std::string_view value);
void set_time(Request& request, std::string_view flag, std::string_view value);

}  // namespace cs::slurm
