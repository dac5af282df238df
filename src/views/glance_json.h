// The rows of the one-glance view, with their words and tones, for the card to draw.

#pragma once

#include <vector>

#include "cluster_status/model/report.h"
#include "cluster_status/text/json.h"
#include "cluster_status/views/translator.h"
#include "note.h"

namespace cs::views {

/// Adds `headcount` and `gpu_kinds`.
void add_gpu_glance(ordered_json& json, const Translator& tr, const Report& report);

/// Adds `job_rows` and what goes with it.
void add_job_glance(ordered_json& json, const Translator& tr, const Report& report);

/// A list of `text` and `tone`, without the empty ones.
ordered_json notes_json(const std::vector<Note>& notes);

}  // namespace cs::views
