// Changes to copies of nodes, for asking what would fit then.

#pragma once

#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/request.h"
#include "placement.h"

namespace cs {

std::vector<Node> copies_of(const NodeList& nodes);
NodeList list_of(const std::vector<Node>& nodes);

/// Takes one of the node's running jobs off it. How a job lies on its nodes is not known, so it is
/// taken to be spread evenly.
void release_job(Node& node, const Queue& queue, size_t job);

/// As it would be with no job, plan or reservation, and in service.
void make_pristine(Node& node);

/// Puts a new job's part on it.
void occupy(Node& node, const NodeGrant& grant, const Request& request);

}  // namespace cs
