#include "runtime/process/node_main.h"
#include "splitter/splitter.h"

int main(int argc, char** argv) { return braid::node_main(argc, argv, braid::make_role<braid::Splitter>); }
