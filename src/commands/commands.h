// Each command takes the arguments after its name, and returns the exit status.
#pragma once

#include "cluster_status/text/strings.h"

namespace cs::commands {

inline constexpr int kNo = 1;
inline constexpr int kWrongCall = 2;
inline constexpr int kUnreadable = 3;

int status(const Strings& arguments);
int fit(const Strings& arguments);
int jobs(const Strings& arguments);
int doctor(const Strings& arguments);
int login(const Strings& arguments);
int capture(const Strings& arguments);
int agent(const Strings& arguments);
int dcgm(const Strings& arguments);
int record(const Strings& arguments);
int heatmap(const Strings& arguments);
int serve(const Strings& arguments);
int export_events(const Strings& arguments);
int analyze(const Strings& arguments);
/// Not for people: delivers the notifications on its standard input.
int deliver(const Strings& arguments);

/// The list of commands, for --help.
std::string command_list();

}  // namespace cs::commands
