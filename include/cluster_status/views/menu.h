// One menu, which is drawn for SwiftBar, a terminal or a page. Its text is raw, and each of those
// makes it safe in its own way.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/report.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/tone.h"

namespace cs::views {

struct MenuCell {
  enum class Kind {
    Text,
    /// It stands close to what it marks.
    Mark,
    /// It is aligned to the right.
    Figure,
    Bar,
    /// It takes the rest of its line, wraps where it may, and widens no column.
    Prose,
    /// It is ours, and is to be printed as it is: the old plugin's timer.
    Verbatim
  };

  std::string text;
  Tone tone = Tone::Plain;
  Kind kind = Kind::Text;
  /// Where a table is too wide, the columns with the highest number go first. Those with 0 stay.
  int dispensable = 0;
};

/// A bar is drawn with these.
inline constexpr std::string_view kBarFilled = "█";
inline constexpr std::string_view kBarEmpty = "░";

/// The cells of the lines of one table under one parent are aligned.
enum class MenuTable { None, Jobs, Cards, Kinds, Partitions, Bars, Nodes };

/// What `logs` and `cancel` need to know of a row.
struct JobTarget {
  /// Of a job, a task or a whole array.
  std::string id;
  std::string name;
  /// Its cluster's, in the config.
  int64_t place = 0;
  bool is_array = false;
  bool is_unfinished = false;

  bool operator==(const JobTarget&) const = default;
};

/// The deeper lines that follow a line are its submenu.
struct MenuLine {
  std::vector<MenuCell> cells;
  MenuTable table = MenuTable::None;
  int depth = 0;
  /// Tells a job, a kind of card, a partition or a node from the others beside it, also in the next
  /// menu. Empty for a heading or a note.
  std::string key;
  /// Its submenu has more rows like those beside it, and not its own details.
  bool is_list = false;
  /// A terminal shows its submenu unasked.
  bool is_open = false;

  /// Our own arguments to run on a click.
  std::vector<std::string> action;
  /// The menu is to be read again after it.
  bool action_changes_menu = true;
  /// An address to open on a click.
  std::string link;
  /// For a row of the user's jobs that one id stands for.
  std::optional<JobTarget> job;

  bool is_rule() const { return cells.empty(); }
};

struct Menu {
  /// For the menu bar. Any other surface has a headline for each cluster among the lines.
  std::string title;
  std::vector<MenuLine> lines;
};

/// What the table under the user's jobs lists.
enum class Lens { Types, Partitions, Nodes };

struct MenuStyle {
  enum class Surface {
    MenuBar,
    /// Printed once, so nothing opens.
    Text,
    /// In a browser, where each part has a panel.
    Page,
    Watch
  };

  enum class Clock {
    /// As it stood when the data was read.
    AsRead,
    /// For the old plugin to fill in.
    Placeholder,
    // These two run on from the time of the data to `now`.
    Minutes,
    Seconds
  };

  Surface surface = Surface::MenuBar;
  Lens lens = Lens::Types;
  Clock clock = Clock::AsRead;
  sys_seconds now;
  /// In columns, where that is known.
  int64_t width = 0;

  bool is_printed() const { return surface == Surface::Text; }
  bool is_live() const { return clock == Clock::Minutes || clock == Clock::Seconds; }
};

Menu build_menu(const Overview& overview, const MenuStyle& style);

/// One cluster's menu, for a page that tells its failure and its warnings by itself. A part that is
/// not to be shown has no lines.
struct PageMenu {
  /// "18 of 96 GPUs available".
  std::string headline;
  std::vector<MenuLine> jobs;
  std::vector<MenuLine> kinds;
  std::vector<MenuLine> partitions;
  std::vector<MenuLine> nodes;
};

/// The report has data.
PageMenu build_page_menu(const Report& report, Language language);

}  // namespace cs::views
