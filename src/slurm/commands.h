// Asking Slurm: which functions in remote/ answer a query, and what their failures mean.

#pragma once

#include "cluster_status/model/failure.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/script.h"
#include "cluster_status/text/time.h"
#include "sections.h"

namespace cs::slurm {

void add_slurm_commands(const scheduler::Query& query, scheduler::Script& script);

Failure check_slurm_reply(const scheduler::Query& query, const scheduler::Reply& reply);

bool keep_slurm_answer(const Section& section, const scheduler::Answer& answer,
                       sys_milliseconds read_at, scheduler::Capture& capture);

bool has_worked(const Section& section, const scheduler::Answer& answer);

}  // namespace cs::slurm
