#include "merger/merger.h"
#include "runtime/process/node_main.h"

int main(int argc, char** argv) { return braid::node_main(argc, argv, braid::make_role<braid::Merger>); }
