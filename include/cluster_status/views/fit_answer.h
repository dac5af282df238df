// What `fit` prints.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/scheduler/cluster_fit.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {

/// One part of the answer. Any of these may be empty.
struct FitParagraph {
  struct Option {
    std::string title;
    /// The line to type.
    std::string command;
  };

  std::string heading;
  /// Each has a partition, and what is to be said of it.
  TableRows reasons;
  std::vector<Option> options;
};

/// The first one's heading is the verdict.
std::vector<FitParagraph> fit_paragraphs(const std::vector<scheduler::ClusterFit>& answers);

ordered_json fit_json(const std::vector<scheduler::ClusterFit>& answers);
std::string fit_text(const std::vector<scheduler::ClusterFit>& answers);

/// Those about the request, each once.
std::vector<std::string> submission_warnings(const std::vector<scheduler::ClusterFit>& answers);

}  // namespace cs::views
