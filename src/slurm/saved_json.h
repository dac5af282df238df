// The output of `sacct --json`, from Slurm 21.08 on.

#pragma once

#include <optional>
#include <string_view>

#include "saved_row.h"

namespace cs::slurm {

/// The text from its opening brace on. A prompt or a warning may stand above that.
std::optional<std::string_view> find_sacct_json(std::string_view text);

void read_sacct_json(std::string_view text, std::string_view name,
                     const SavedRowReceiver& receiver);

}  // namespace cs::slurm
