#include <braid/plugin.h>

#include "linearroad/plugin/catalog.h"

void braid_plugin(braid::Catalog& catalog) { braid::lr::add_functions(catalog); }
