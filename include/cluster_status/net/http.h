// HTTP through cpp-httplib. Only the client has TLS. Failures throw `std::runtime_error`.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/net/http_message.h"
#include "cluster_status/os/process.h"

namespace cs::net {

struct ListenOptions {
  /// PORT, HOST or HOST:PORT. The host is 127.0.0.1 unless given, and port 0 takes a free one.
  std::string address;
  int64_t default_port = 0;
  /// With these, a Host header must be one of them, localhost or a numeric address. A web page that
  /// rebinds its own name to this machine then gets nothing.
  std::optional<std::vector<std::string>> host_names;
  /// How many requests it works on at once.
  size_t threads = 8;
};

/// It is read-only: it answers GET and HEAD, on several threads, until it is destroyed.
class HttpServer {
 public:
  /// A `UsageError` becomes status 400, and any other exception 500.
  using Handler = std::function<HttpResponse(const HttpRequest& request)>;

  HttpServer(ListenOptions options, Handler handler);

  const std::string& url() const { return url_; }

 private:
  std::shared_ptr<void> running_;
  std::string url_;
};

/// Another's server, and all that it takes to reach it.
struct HttpService {
  /// http:// or https://. It may have a user and a password in it.
  std::string base_url;
  /// The certificates to trust. Empty takes SSL_CERT_FILE, or else the system's.
  std::string ca_file;
  std::string bearer_token;
  /// If it is set, it gives a command whose standard streams lead to that address.
  std::function<os::Command(const std::string& host, int64_t port)> tunnel;
};

/// It follows no redirect, which could take the token elsewhere.
HttpResponse http_get(const HttpService& service, const std::string& path,
                      const Parameters& parameters);

}  // namespace cs::net
