#include "cluster_status/commands/run.h"

int main(int argc, char** argv) { return cs::commands::run_program({argv + 1, argv + argc}); }
