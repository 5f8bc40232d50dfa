#pragma once

#include "proto/procedure_function.h"

namespace braid::lr {

// The concatenated .sql files of this directory.
extern const char* const sql_script;

// Types 0, 2 and 3, with all their state and logic in MySQL.
ProcedureFunction make_sql_expressways();

}  // namespace braid::lr
