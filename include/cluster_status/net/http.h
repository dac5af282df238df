// HTTP through cpp-httplib, without TLS. Failures throw `std::runtime_error`.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/errors.h"
#include "cluster_status/text/unicode.h"

namespace cs::net {

/// Names and values.
using Parameters = std::vector<std::pair<std::string, std::string>>;

inline constexpr const char* kPlainTextType = "text/plain; charset=utf-8";
inline constexpr const char* kHtmlType = "text/html; charset=utf-8";
inline constexpr const char* kJsonType = "application/json";
inline constexpr const char* kXmlType = "application/xml";

struct HttpResponse {
  int status = 200;
  std::string type = kPlainTextType;
  std::string body;
  std::map<std::string, std::string> headers;
};

struct ListenOptions {
  /// PORT, HOST or HOST:PORT. The host is 127.0.0.1 unless given, and port 0 takes a free one.
  std::string address;
  int64_t default_port = 0;
  /// With these, a Host header must be one of them, localhost or a numeric address. A web page that
  /// rebinds its own name to this machine then gets nothing.
  std::optional<std::vector<std::string>> host_names;
};

/// It is read-only: it answers GET and HEAD, on several threads, until it is destroyed.
class HttpServer {
 public:
  /// A `UsageError` becomes status 400, and any other exception 500.
  using Handler =
      std::function<HttpResponse(const std::string& path, const Parameters& parameters)>;

  HttpServer(ListenOptions options, Handler handler);

  const std::string& url() const { return url_; }

 private:
  struct Running;

  std::shared_ptr<Running> running_;
  std::string url_;
};

/// The base may have a user and a password in it.
HttpResponse http_get(std::string_view base_url, const std::string& path,
                      const Parameters& parameters);

/// For a page's handler. Throws `UsageError`.
[[noreturn]] inline void refuse_parameter(std::string_view name) {
  throw UsageError(fmt::format("{} is not a parameter of this page", excerpt(name)));
}

}  // namespace cs::net
