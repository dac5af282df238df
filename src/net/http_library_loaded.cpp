// Loads the module that the binary holds. It is built only on Linux.

#include <dlfcn.h>
#include <sys/mman.h>

#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/os/terminal.h"
#include "http_library.h"

asm(".pushsection .rodata\n"
    "kHttpModuleBegin: .incbin \"" CLUSTER_STATUS_HTTP_MODULE
    "\"\n"
    "kHttpModuleEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char kHttpModuleBegin[], kHttpModuleEnd[];

namespace cs::net {
namespace {

const HttpLibrary& load_http_module() {
  // It stays open, since the module is known by this path.
  const int file = memfd_create("cluster-status-http", MFD_CLOEXEC);
  if (file < 0 || !os::write_all(file, std::string_view(kHttpModuleBegin, kHttpModuleEnd))) {
    throw std::runtime_error("Cannot load the HTTP library: " + os::last_error().message());
  }
  void* module = dlopen(fmt::format("/proc/self/fd/{}", file).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, "cluster_status_http_library");
  if (entry == nullptr) {
    throw std::runtime_error(fmt::format(
        "Cannot load the HTTP library: {}. After an upgrade of cpp-httplib, install again",
        dlerror()));
  }
  return *reinterpret_cast<decltype(&cluster_status_http_library)>(entry)();
}

}  // namespace

const HttpLibrary& http_library() {
  static const HttpLibrary& library = load_http_module();
  return library;
}

}  // namespace cs::net
