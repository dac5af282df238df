#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/tone.h"
#include "note.h"

namespace cs::views {

/// Adds lines to a menu, for the code that builds its parts.
class MenuWriter {
 public:
  /// While it lives, lines go into the submenu of the line before it.
  class Submenu {
   public:
    explicit Submenu(MenuWriter& menu) : menu_(menu) { ++menu_.depth_; }
    Submenu(const Submenu&) = delete;
    Submenu& operator=(const Submenu&) = delete;
    ~Submenu() { --menu_.depth_; }

   private:
    MenuWriter& menu_;
  };

  MenuLine& add_text(std::string text, Tone tone = Tone::Plain);
  /// The same, unless the text is empty.
  void add_note(std::string text, Tone tone = Tone::Plain);
  void add_notes(const std::vector<Note>& notes);
  MenuLine& add_row(MenuTable table, std::string key, std::vector<MenuCell> cells);
  /// A line whose submenu is to hold more rows.
  MenuLine& add_list(std::string key, std::string text, Tone tone = Tone::Plain);
  /// There is never one at the top, nor two in a row.
  void add_rule();
  /// A row for each measured card.
  void add_cards(const std::vector<Card>& cards);

  std::vector<MenuLine> finish() { return std::move(lines_); }

  /// Lines that are added while this is set are faint, as old data is.
  bool is_dimmed = false;
  /// It keeps the keys of several clusters apart.
  std::string key_prefix;

 private:
  std::vector<MenuLine> lines_;
  int depth_ = 0;
};

/// The filled part is what is available.
MenuCell availability_bar(int64_t available, int64_t total);
MenuCell figure_cell(std::string text, Tone tone = Tone::Plain, int dispensable = 0);
MenuCell prose_cell(std::string text, Tone tone = Tone::Plain);

/// A name from the cluster, cut to what a menu of that style has room for.
std::string short_name(std::string_view name, const MenuStyle& style);

}  // namespace cs::views
