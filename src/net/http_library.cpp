#include "http_library.h"

#include <cerrno>
#include <chrono>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

#include <httplib.h>

namespace cs::net {
namespace {

struct RunningServer {
  httplib::Server server;
  std::thread thread;

  ~RunningServer() {
    server.stop();
    if (thread.joinable()) {
      thread.join();
    }
  }
};

// The library would compress, which with brotli takes it 3 s a megabyte, and would cut a range from
// a page that is drawn anew each time. It has no switch for either.
void ask_for_whole_plain_body(const httplib::Request& request) {
  auto& changeable = const_cast<httplib::Request&>(request);
  changeable.headers.erase("Accept-Encoding");
  changeable.ranges.clear();
}

void route_all(httplib::Server& server, const HttpLibrary::Responder& respond) {
  server.set_pre_routing_handler(
      [respond](const httplib::Request& request, httplib::Response& response) {
        ask_for_whole_plain_body(request);
        const HttpResponse ours =
            respond({.method = request.method,
                     .host = request.get_header_value("Host"),
                     .path = request.path,
                     .parameters = Parameters(request.params.begin(), request.params.end()),
                     .accept = request.get_header_value("Accept")});
        response.status = ours.status;
        response.set_content(ours.body, ours.type);
        for (const auto& [name, value] : ours.headers) {
          response.set_header(name, value);
        }
        return httplib::Server::HandlerResponse::Handled;
      });
}

// Returns the port, or -1 with the cause in `errno`.
int bind_server(httplib::Server& server, const std::string& host, int port) {
  // The library's own options would let a second server share the port unnoticed.
  const auto listener = std::make_shared<int>(-1);
  server.set_socket_options([listener](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    *listener = socket;
  });

  if (port == 0) {
    port = server.bind_to_any_port(host);
  } else if (!server.bind_to_port(host, port)) {
    port = -1;
  }
  if (port >= 0) {
    // The library's backlog is five.
    ::listen(*listener, SOMAXCONN);
  }
  return port;
}

void start_server(RunningServer& running) {
  using std::chrono::steady_clock;
  running.thread = std::thread([&running] { running.server.listen_after_bind(); });
  // A server that is not yet running would miss its stop.
  const auto deadline = steady_clock::now() + std::chrono::seconds(2);
  while (!running.server.is_running() && steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

HttpLibrary::Listening listen_with_library(const std::string& host, int port, size_t threads,
                                           const HttpLibrary::Responder& respond) {
  try {
    const auto running = std::make_shared<RunningServer>();
    running->server.new_task_queue = [threads] { return new httplib::ThreadPool(threads); };
    running->server.set_keep_alive_max_count(1);
    running->server.set_keep_alive_timeout(1);
    route_all(running->server, respond);
    const int bound = bind_server(running->server, host, port);
    if (bound < 0) return {.error = std::generic_category().message(errno)};
    start_server(*running);
    return {.server = running, .port = bound};
  } catch (const std::exception& error) {
    return {.error = error.what()};
  }
}

// Null for https in a build without TLS.
std::unique_ptr<httplib::ClientImpl> make_client(const std::string& host,
                                                 const HttpLibrary::Access& access) {
  const int port = access.relay_port == 0 ? access.port : access.relay_port;
  if (!access.is_tls) return std::make_unique<httplib::ClientImpl>(host, port);
#if defined(CPPHTTPLIB_OPENSSL_SUPPORT) || defined(CPPHTTPLIB_MBEDTLS_SUPPORT)
  auto client = std::make_unique<httplib::SSLClient>(host, port);
  client->enable_server_certificate_verification(true);
#ifdef CPPHTTPLIB_MBEDTLS_SUPPORT
  // Without a verifier, cpp-httplib 0.43 trusts any certificate of a host with a numeric address.
  client->set_server_certificate_verifier(
      [](const httplib::tls::VerifyContext& context) { return context.preverify_ok; });
#endif
  if (!access.ca_file.empty()) {
    client->set_ca_cert_path(access.ca_file);
  }
  return client;
#else
  return nullptr;
#endif
}

std::string explain_error(httplib::Error error, const HttpLibrary::Access& access) {
  std::string name = httplib::to_string(error);
  const bool broke_off = error == httplib::Error::Read || error == httplib::Error::Write;
  if (access.relay_port != 0 && broke_off) {
    return "the host is out of its reach or too slow, or its sshd allows no TCP forwarding";
  }
  if (broke_off) {
    return access.is_tls ? "it hung up, or took over 10 s"
                         : "it hung up, took over 10 s, or speaks only https://";
  }
  if (error == httplib::Error::Connection) return "no connection can be made";
  if (error == httplib::Error::SSLLoadingCerts) return "the certificates to trust cannot be read";
  // Versions of the library differ in which of these errors they have.
  if (name.find("erification") != std::string::npos) {
    return "its certificate is not trusted, has expired, or is for another name";
  }
  if (error == httplib::Error::SSLConnection) {
    return "TLS failed; it may be out of reach, speak only http://, or be not trusted";
  }
  return name;
}

HttpLibrary::Download get_with_library(const HttpRequest& request,
                                       const HttpLibrary::Access& access) {
#ifdef CPPHTTPLIB_MBEDTLS_SUPPORT
  // Its keys are in one store, which has no lock.
  static std::mutex mutex;
  const auto lock = access.is_tls ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
#endif
  try {
    const auto client = make_client(request.host, access);
    if (!client) return {.error = "this build has no TLS; install OpenSSL, and build again"};
    client->set_connection_timeout(3);
    client->set_read_timeout(10);

    httplib::Headers headers;
    if (!access.authorization.empty()) {
      headers.emplace("Authorization", access.authorization);
    }
    if (access.relay_port != 0) {
      // The certificate is still checked against the host's own name.
      client->set_hostname_addr_map({{request.host, "127.0.0.1"}});
      const bool is_ipv6 = request.host.find(':') != std::string::npos;
      const std::string host = is_ipv6 ? "[" + request.host + "]" : request.host;
      headers.emplace("Host", host + ":" + std::to_string(access.port));
    }

    const httplib::Params parameters(request.parameters.begin(), request.parameters.end());
    const auto result = client->Get(request.path, parameters, headers);
    if (!result) return {.error = explain_error(result.error(), access)};
    return {.response = HttpResponse{.status = result->status, .body = result->body}};
  } catch (const std::exception& error) {
    return {.error = error.what()};
  }
}

}  // namespace
}  // namespace cs::net

const cs::net::HttpLibrary* cluster_status_http_library() {
  static constexpr cs::net::HttpLibrary kLibrary{.listen = cs::net::listen_with_library,
                                                 .get = cs::net::get_with_library};
  return &kLibrary;
}
