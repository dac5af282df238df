#include "cluster_status/scheduler/query.h"

#include <algorithm>

#include <fmt/format.h>

#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::scheduler {
namespace {

// The statuses of `timeout`, and of a shell that cannot run a command.
constexpr int kTimedOut = 124;
constexpr int kKilled = 137;
constexpr int kNotExecutable = 126;
constexpr int kNotFound = 127;

struct Frame {
  /// The rest of the marker's line.
  std::string_view header;
  /// All from there to the next marker.
  std::string_view body;
  /// How many bytes of the text it takes to have the header.
  size_t bytes = 0;
};

std::vector<Frame> frames_in(std::string_view text, std::string_view marker) {
  const std::string separator = fmt::format("\n{} ", marker);
  std::vector<Frame> frames;
  size_t at = text.find(separator);
  while (at != std::string_view::npos) {
    const size_t next = text.find(separator, at + 1);
    const size_t start = at + separator.size();
    std::string_view body = text.substr(start, next - start);
    // A line that is cut short may say anything.
    if (!contains(body, '\n')) break;
    const std::string_view header = take_line(body);
    frames.push_back({.header = header, .body = body, .bytes = start + header.size()});
    at = next;
  }
  return frames;
}

milliseconds arrival_of(const Frame& frame, std::span<const os::Arrival> arrivals) {
  const auto found = std::ranges::lower_bound(arrivals, frame.bytes, {}, &os::Arrival::bytes);
  return found == arrivals.end() ? 0ms : found->after;
}

void add_complaints(const std::vector<Frame>& frames, Reply& reply) {
  for (Frame frame : frames) {
    if (take_until(frame.header, ' ') != "said") continue;
    if (Answer* answer = find_value(reply.answers, frame.header)) {
      answer->error = trim(frame.body);
    }
  }
}

}  // namespace

bool has_topic(const std::vector<Section>& sections, Topic topic) {
  return std::ranges::find(sections, topic, &Section::topic) != sections.end();
}

bool Query::asks_for(Topic topic) const { return has_topic(sections, topic); }

bool Answer::timed_out() const { return status == kTimedOut || status == kKilled; }

bool Answer::was_not_found() const { return status == kNotFound || status == kNotExecutable; }

std::string Answer::cause() const {
  if (timed_out()) return "no answer in time";
  const std::string_view last_line = after_last(trim(first_non_empty({error, output.view})), '\n');
  if (last_line.empty()) return fmt::format("exit status {}", status);
  return excerpt(last_line, 200);
}

Reply read_reply(const os::SharedText& out, std::string_view err, std::string_view marker,
                 std::span<const os::Arrival> arrivals) {
  Reply reply;
  std::string name;
  std::string_view output;
  milliseconds last_arrival = 0ms;
  const std::vector<Frame> frames = frames_in(out.view, marker);
  for (Frame frame : frames) {
    const std::string_view verb = take_until(frame.header, ' ');
    const milliseconds arrival = arrival_of(frame, arrivals);
    reply.complete = verb == "done";
    if (verb == "hello") {
      reply.begun = true;
      reply.startup = arrival;
      last_arrival = arrival;
    } else if (verb == "begin") {
      name = frame.header;
      output = frame.body;
    } else if (verb == "end") {
      const auto status = static_cast<int>(parse_count(take_until(frame.header, ' ')).value_or(1));
      const milliseconds took = parse_count(frame.header).value_or(0) * 10ms;
      reply.answers[name] = {.output = {.view = output, .owner = out.owner},
                             .status = status,
                             .took = took,
                             .lasted = std::max(took, arrival - last_arrival)};
      last_arrival = arrival;
    } else if (verb == "note") {
      const std::string section(take_until(frame.header, ' '));
      reply.notes[section] = frame.header;
    }
  }
  add_complaints(frames, reply);
  add_complaints(frames_in(err, marker), reply);
  return reply;
}

void AnswerStream::read(std::string_view out) {
  const std::string last_line = fmt::format("\n{} end ", marker_);
  while (true) {
    const size_t end_at = out.find(last_line, done_);
    const size_t line_feed =
        end_at == std::string_view::npos ? std::string_view::npos : out.find('\n', end_at + 1);
    if (line_feed == std::string_view::npos) return;

    const Reply part = read_reply({.view = out.substr(done_, line_feed + 1 - done_)}, "", marker_);
    done_ = line_feed;
    for (const auto& [name, answer] : part.answers) {
      receiver_(name, answer);
    }
  }
}

}  // namespace cs::scheduler
