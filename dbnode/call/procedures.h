#pragma once

#include <string>
#include <vector>

#include "dbnode/mysql/connection.h"
#include "dbnode/mysql/private_server.h"
#include "dbnode/store/loader.h"
#include "dbnode/store/staging_directory.h"

namespace braid {

// Runs a procedure function in a private server, which starts empty and is deleted on destruction. Calls modify state,
// so they are never retried: any failure throws.
class Procedures {
 public:
  // Starts the server, loads the node's shard of the history, and runs the function's script.
  Procedures(const Plan& plan, const NodePlan& node, const Catalog& catalog, const ServerFiles& files,
             const ShowProgress& show_progress);

  // Processes `rows`, one second of event time at a time, and returns the rows of each output.
  std::vector<Multiarray> take(const Multiarray& rows);
  Counters get_counters();
  Connection& get_connection() { return connection_; }

 private:
  void insert_rows(const Multiarray& rows, size_t first, size_t end);
  void collect_output(const ProcedureFunction::Output& output, Multiarray& output_rows);

  const CallPlan& plan_;
  const ProcedureFunction& function_;
  StagingDirectory staging_directory_;
  PrivateServer server_;
  Connection connection_;
  uint64_t inserted_row_count_ = 0;
};

}  // namespace braid
