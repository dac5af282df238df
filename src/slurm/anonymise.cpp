#include "cluster_status/slurm/anonymise.h"

#include "cluster_status/slurm/parse.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/lists.h"
#include "fields.h"

namespace cs::slurm {
namespace {

// What a value is. A `Shared` name (a partition's, a QOS's) is replaced only where it is also someone's.
enum class Kind { Keep, Drop, User, Account, Group, Host, Job, Reservation, Cluster, Shared };

Kind kind_of_key(View key) {
  const std::initializer_list<std::pair<Kind, View>> keys{
      {Kind::User, " Users UserName Owner "},
      {Kind::Account, " Account Accounts ParentAccount AllowAccounts DenyAccounts "},
      {Kind::Group, " Groups AllowGroups MCS_label "},
      {Kind::Host, " NodeName NodeHostName Nodes "},
      {Kind::Reservation, " ReservationName "},
      {Kind::Cluster, " ClusterName "},
      {Kind::Shared, " PartitionName Partition Partitions AllowedPartitions Alternate QoS QOS AllowQos DenyQos "},
      {Kind::Drop, " NodeAddr BcastAddr AllocNodes NodeSets Lineage InstanceId Topology BurstBuffer "}};
  for (const auto& [kind, names] : keys) {
    if (contains(names, fill(" {} ", key))) return kind;
  }
  return Kind::Keep;
}

class Anonymiser {
 public:
  std::map<Section, std::string> all(const Capture& capture, const Snapshot& snapshot) {
    using K = Kind;
    std::map<Section, std::string> files;
    const auto text = [&](Section section) { return capture.text(section); };
    files[Section::Identity] = fill("user={}\ngroups={}\nversion={}\n", name(K::User, snapshot.user),
                                    replace_all(value(K::Group, join(snapshot.groups, ",")), ",", " "),
                                    identity_value(text(Section::Identity), "version"));
    files[Section::Clock] = capture.has(Section::Clock) ? text(Section::Clock) : View();
    files[Section::Nodes] = keyed(text(Section::Nodes));
    files[Section::Partitions] = keyed(text(Section::Partitions));
    files[Section::Reservations] = keyed(text(Section::Reservations));
    View limits = text(Section::Limits);
    files[Section::Limits] = keyed(take(limits, kRecord));
    files[Section::Config] = settings(text(Section::Config));
    files[Section::Queue] =
        table(text(Section::Queue), '|', {K::Shared, K::Keep, K::User, K::Keep, K::Keep, K::Keep, K::Account});
    files[Section::Associations] =
        table(text(Section::Associations), '|', {K::Cluster, K::Account, K::Shared, K::Shared, K::Shared});
    files[Section::Qos] = table(text(Section::Qos), '|', {K::Shared});
    files[Section::NodeGpus] = table(text(Section::NodeGpus), ',', {K::Host});
    files[Section::JobGpus] = table(text(Section::JobGpus), '@', {K::Keep, K::Host});
    files[Section::Agents] = agents(text(Section::Agents));
    files[Section::OwnJobs] = own_jobs(text(Section::OwnJobs));
    if (!limits.empty()) files[Section::Limits] += kRecord + own_jobs(limits);
    files[Section::Accounting] = accounting(text(Section::Accounting));
    for (const auto& job : snapshot.jobs) {
      if (job.state == JobState::Running)
        files[Section::RunningJobs] +=
            fill("{}|{}|{}|{}|{}|{}|{}\n", job.id, name(K::Job, job.name), value(K::Shared, job.partition), job.elapsed,
                 job.limit, value(K::Host, job.nodes), job.gres);
    }
    std::erase_if(files, [&](const auto& file) { return file.second.empty() && !capture.has(file.first); });
    return files;
  }

 private:
  // Users, accounts and groups share their aliases, since a label or a partition may be named after any of them.
  std::string name(Kind kind, View original) {
    if (unless_null(original).empty() || (kind != Kind::Job && one_of(original, {"root", "ALL"})))
      return std::string(original);
    constexpr std::array<View, 9> kStems{"", "", "user", "account", "group", "node", "job", "reservation", "cluster"};
    auto& known = aliases_[kind <= Kind::Group || kind == Kind::Shared ? Kind::User : kind];
    const auto found = known.find(original);
    if (found != known.end() || kind == Kind::Shared)
      return found != known.end() ? found->second : std::string(original);
    return known[std::string(original)] = fill("{}{:03}", kStems.at(static_cast<size_t>(kind)), ++counts_[kind]);
  }

  std::string value(Kind kind, View text) {
    if (kind == Kind::Keep || unless_null(text).empty()) return std::string(text);
    if (kind == Kind::Drop || kind == Kind::Job) return kind == Kind::Job ? name(kind, text) : "";
    Strings items = kind == Kind::Host ? expand_hosts(text) : split_list(text);
    for (auto& item : items) {
      View rest = item;
      const bool negated = skip(rest, "-");
      const View head = before(rest, '(');
      item = fill("{}{}{}", negated ? "-" : "", name(kind, head), rest.substr(head.size()));
    }
    return join(items, ",");
  }

  // Only Key=Value words survive, and only in lines that we read.
  std::string keyed(View text) {
    std::string out;
    bool commented = false;
    while (!text.empty()) {
      const View line = take_line(text);
      const bool opens =
          any(std::array<View, 5>{"NodeName=", "PartitionName=", "ReservationName=", "ClusterName=", "QOS="},
              [&](View key) { return line.starts_with(key); });
      if (opens && (!commented || !line.starts_with("NodeName=") || contains(line, " CoresPerSocket=")))
        commented = false;
      if (commented || (!opens && !line.starts_with(' '))) continue;
      commented = contains(line, " Comment=") || contains(line, " Extra=");
      out += (opens ? "" : "  ") + keyed_line(line) + "\n";
    }
    return out;
  }

  std::string keyed_line(View line) {
    Strings words;
    Kind holders = Kind::Account;
    for (const auto& word : split_words(line)) {
      View rest = word;
      const View key = take(rest, '=');
      if (key == "Reason") words.emplace_back("Reason=removed");
      if (key == "Reason" || key == "Extra" || (key == "Comment" && !line.starts_with("ClusterName="))) break;
      if (word == "User") holders = Kind::User;
      if (one_of(word, {"User", "Account"})) words.push_back(word + " Limits");
      if (!contains(word, "=") || key == "Limits" || key == "Comment" || kind_of_key(key) == Kind::Drop) continue;
      words.push_back(rest.starts_with('{') ? fill("{}={}", to_int(key) ? std::string(key) : value(holders, key), rest)
                                            : fill("{}={}", key, value(kind_of_key(key), rest)));
    }
    return join(words, " ");
  }

  static std::string settings(View text) {
    std::string out;
    while (!text.empty()) {
      const View line = take_line(text);
      if (any(std::array<View, 8>{"SelectType", "AccountingStorageType", "AccountingStorageEnforce", "PrivateData",
                                  "SLURM_VERSION", "DefMem", "MaxMem", "JobDefaults"},
              [&](View key) { return line.starts_with(key); }))
        out += fill("{}\n", line);
    }
    return out;
  }

  std::string row(View text, char separator, const std::vector<Kind>& kinds) {
    Strings cells;
    for (const View cell : split(text, separator))
      cells.push_back(value(cells.size() < kinds.size() ? kinds[cells.size()] : Kind::Keep, cell));
    return join(cells, View(&separator, 1));
  }

  std::string table(View text, char separator, const std::vector<Kind>& kinds) {
    std::string out;
    while (!text.empty()) {
      if (const View line = take_line(text); line.find(separator) != npos || contains(line, ","))
        out += row(line, separator, kinds) + "\n";
    }
    return out;
  }

  std::string agents(View text) {
    std::string out;
    while (!text.empty()) {
      const View line = take_line(text);
      out += row(line, '\t', {Kind::Keep, line.starts_with("node") ? Kind::Host : Kind::Keep}) + "\n";
    }
    return out;
  }

  // `format` names the fields. The job's name, and whatever follows it, becomes one alias.
  std::string record(View text, const Strings& format) {
    const std::initializer_list<std::pair<View, Kind>> fields{
        {"User", Kind::User},     {"Group", Kind::Group},      {"Account", Kind::Account},
        {"NodeList", Kind::Host}, {"Partition", Kind::Shared}, {"QOS", Kind::Shared},
        {"StdOut", Kind::Drop},   {"WorkDir", Kind::Drop},     {"Command", Kind::Drop}};
    std::string out;
    for (size_t i = 0; i + 1 < format.size(); ++i) {
      const auto field = std::find_if(fields.begin(), fields.end(),
                                      [&](const auto& entry) { return format[i].starts_with(entry.first); });
      const View cell = take(text, kField);
      // A reason may go on to list nodes.
      out += value(field == fields.end() ? Kind::Keep : field->second,
                   format[i].starts_with("Reason") && !contains(cell, "maintenance") ? before(before(cell, ','), '(')
                                                                                     : cell) +
             kField;
    }
    return out + name(Kind::Job, before(text, kField));
  }

  std::string own_jobs(View text) {
    std::string out;
    const Strings format = split_list(job_format(false));
    while (!text.empty()) {
      if (const View entry = take(text, kRecord);
          static_cast<size_t>(std::count(entry.begin(), entry.end(), kField)) + 1 >= format.size())
        out += record(entry, format) + kRecord;
    }
    return out;
  }

  std::string accounting(View text) {
    std::string out;
    const Strings format = split_list(accounting_format(false));
    while (!text.empty()) {
      if (const View line = take_line(text);
          static_cast<size_t>(std::count(line.begin(), line.end(), kField)) + 1 >= format.size())
        out += record(line, format) + "\n";
    }
    return out;
  }

  std::map<Kind, std::map<std::string, std::string, std::less<>>> aliases_;
  std::map<Kind, Int> counts_;
};

}  // namespace

std::map<Section, std::string> anonymise(const Capture& capture, const Snapshot& snapshot) {
  // The first pass learns everyone's names, which the second then also finds among partitions and QOS.
  Anonymiser anonymiser;
  anonymiser.all(capture, snapshot);
  return anonymiser.all(capture, snapshot);
}

}  // namespace cs::slurm
