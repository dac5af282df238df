// The modes that keep running.
#pragma once

#include "clusters.h"

namespace cs::commands {

int follow(const Choice& choice);
int watch(const Choice& choice);
bool wants_colour();

}  // namespace cs::commands
