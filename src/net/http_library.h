// All that we ask of cpp-httplib.
//
// Loading OpenSSL, and with a shared cpp-httplib the shared C++ runtime, would make every run take
// 5 ms longer. So on Linux http_library.cpp is built as a module, which the binary holds and loads
// at its first use. The two have a C++ runtime each, so no exception may cross.

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cluster_status/net/http_message.h"

namespace cs::net {

struct HttpLibrary {
  /// It must not throw.
  using Responder = std::function<HttpResponse(const HttpRequest&)>;

  struct Access {
    int port = 0;
    bool is_tls = false;
    /// Empty for the system's.
    std::string ca_file;
    /// The whole header's value. It may be empty.
    std::string authorization;
    /// Unless it is 0, this port on loopback leads to the host.
    int relay_port = 0;
  };

  struct Listening {
    /// The server stops with its last owner. Null if there is an `error`.
    std::shared_ptr<void> server;
    int port = 0;
    std::string error;
  };

  struct Download {
    std::optional<HttpResponse> response;
    /// As a phrase.
    std::string error;
  };

  /// Port 0 takes a free one.
  Listening (*listen)(const std::string& host, int port, size_t threads, const Responder& respond);
  Download (*get)(const HttpRequest& request, const Access& access);
};

/// Throws `std::runtime_error` if the module cannot be loaded.
const HttpLibrary& http_library();

}  // namespace cs::net

/// What the module exports.
extern "C" const cs::net::HttpLibrary* cluster_status_http_library();
