// HTTP through cpp-httplib, without TLS. Failures throw `std::runtime_error`.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "cluster_status/text/strings.h"

namespace cs::telemetry {

using HttpParameters = std::vector<std::pair<std::string, std::string>>;

struct HttpResponse {
  int status = 200;
  std::string type = "text/plain; charset=utf-8";
  std::string body = {};
  std::map<std::string, std::string> headers = {};
};

/// Read-only: it answers GET and HEAD, on several threads, until it is destroyed.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const std::string& path, const HttpParameters& parameters)>;
  /// `address` is PORT, HOST or HOST:PORT; the host is 127.0.0.1 unless given, and port 0 takes a free one. With
  /// `host_names`, a Host header must be one of them, localhost or a numeric address: a web page that rebinds its own
  /// name to this machine then gets nothing.
  HttpServer(View address, Int default_port, std::optional<Strings> host_names, Handler handler);
  const std::string& url() const { return url_; }

 private:
  struct Running;
  std::shared_ptr<Running> running_;
  std::string url_;
};

HttpResponse http_get(View base_url, const std::string& path, const HttpParameters& parameters);

}  // namespace cs::telemetry
