#include "http_library.h"

namespace cs::net {

const HttpLibrary& http_library() { return *cluster_status_http_library(); }

}  // namespace cs::net
