// The long form in which PBS prints jobs, queues, vnodes, reservations and its server: a heading,
// and then lines of "NAME = VALUE".

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cs::pbs {

// What the first line of each kind of record begins with.
inline constexpr std::string_view kJobHeading = "Job Id: ";
inline constexpr std::string_view kQueueHeading = "Queue: ";
inline constexpr std::string_view kServerHeading = "Server: ";
inline constexpr std::string_view kReservationHeading = "Resv ID: ";
/// A vnode's is its name alone.
inline constexpr std::string_view kVnodeHeading;

struct Attribute {
  std::string_view name;
  std::string_view value;
};

/// It points into the text that it was read from.
struct Record {
  std::string_view name;
  std::vector<Attribute> attributes;
  /// Owns the values that were put together from several lines.
  std::vector<std::shared_ptr<const std::string>> joined_values;

  /// The first value of that name. Empty where it was never set.
  std::string_view operator[](std::string_view attribute) const;
  bool is_true(std::string_view attribute) const;
  bool is_false(std::string_view attribute) const;
};

/// Reads a text record by record. A job's environment is never among the attributes.
class RecordReader {
 public:
  RecordReader(std::string_view text, std::string_view heading) : rest_(text), heading_(heading) {}

  /// False at the end.
  bool read(Record& record);

 private:
  bool is_heading(std::string_view line) const;
  void add_wrapped_lines(Record& record);
  void skip_environment(std::string_view first_line);

  std::string_view rest_;
  std::string_view heading_;
};

std::vector<Record> read_records(std::string_view text, std::string_view heading);
/// An empty one where there is none.
Record first_record(std::string_view text, std::string_view heading);

}  // namespace cs::pbs
