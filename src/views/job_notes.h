// What the table of `jobs` and the page of one job both say.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/report.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/translator.h"

namespace cs::views {

enum class NoteScope { InList, OnOwnPage };

std::string count_or_unknown(std::optional<int64_t> count);

/// How it is doing, and what to do about that. For an array it begins with the counts.
std::string note_on_row(const Translator& tr, const JobRow& row, const Report& report,
                        NoteScope scope);

/// Printable lines no wider than `width`, each with its line feed. Past `most_lines` it is cut.
std::string indented_text(std::string_view text, int64_t indent, int64_t width, size_t most_lines);
/// A table whose lines are cut at `width`.
std::string indented_table(const TableRows& rows, size_t indent, int64_t width);

}  // namespace cs::views
