#include "dbnode/call/procedures.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <format>

#include "proto/event_time.h"

namespace braid {
namespace {

// A server parses longer statements more slowly.
constexpr size_t max_statement_rows = 500;

// The state need not outlive the server, so durability is disabled.
std::vector<std::string> get_engine_flags(const std::string& engine) {
  std::vector<std::string> flags{"--max-heap-table-size=64G", "--sort-buffer-size=16M", "--key-buffer-size=256M"};
  if (engine == "InnoDB") {
    flags.insert(flags.end(), {"--innodb-buffer-pool-size=512M", "--innodb-flush-log-at-trx-commit=0",
                               "--innodb-doublewrite=OFF", "--innodb-file-per-table=OFF"});
    flags.emplace_back(ServerProgram::get_installed().mariadb ? "--innodb=ON"
                                                              : "--loose-innodb-redo-log-capacity=256M");
  }
  return flags;
}

void run_script(Sql& sql, const std::string& script) {
  std::string statement;
  for (const absl::string_view line : absl::StrSplit(script, '\n')) {
    statement.append(line.data(), line.size()) += '\n';
    const bool is_unindented = !line.empty() && !absl::ascii_isspace(line.front()) && line.front() != '-';
    if (is_unindented && line.back() == ';') sql.execute(std::exchange(statement, {}));
  }
}

}  // namespace

Procedures::Procedures(const Plan& plan, const NodePlan& node, const Catalog& catalog, const ServerFiles& files,
                       const ShowProgress& show_progress)
    : plan_(std::get<CallPlan>(node.role)),
      function_(catalog.procedures.at(plan_.function)),
      staging_directory_(plan_.data),
      server_({.data = staging_directory_.create_subdirectory("mysql"),
               .temporary = files.temporary,
               .log = files.log,
               .system_tables = true,
               .flags = get_engine_flags(plan_.engine)}),
      connection_(server_.get_address(), long_timeout_seconds) {
  if (plan_.history) {
    const Manifest required =
        describe_required_shard({*plan_.history}, node.number, plan_.shards, plan.multiplication, catalog, {});
    load_shard(required,
               {.server = server_.get_address(), .scratch = staging_directory_.create_subdirectory("scratch")}, catalog,
               show_progress);
  }
  connection_.execute(std::format("SET @has_history = {}, default_storage_engine = {}", plan_.history.has_value(),
                                  quote_name(plan_.engine)));
  run_script(connection_, function_.script);
}

std::vector<Multiarray> Procedures::take(const Multiarray& rows) {
  std::vector<Multiarray> output_rows;
  for (const ProcedureFunction::Output& output : function_.outputs) output_rows.emplace_back(*output.schema);
  for (size_t first = 0; first < rows.size();) {
    for (const size_t end = first_after(rows, first, time_of(rows, first)); first < end;) {
      const size_t batch_end = std::min<size_t>(first + plan_.batch, end);
      insert_rows(rows, first, batch_end);
      connection_.execute("CALL take_input()");
      first = batch_end;
    }
    for (size_t output = 0; output < output_rows.size(); ++output)
      collect_output(function_.outputs[output], output_rows[output]);
  }
  return output_rows;
}

void Procedures::insert_rows(const Multiarray& rows, size_t first, size_t end) {
  const size_t column_count = rows.schema().columns.size();
  while (first < end) {
    std::string statement = "INSERT INTO input VALUES";
    const auto add = [&](char separator, int64_t value) { (statement += separator) += std::to_string(value); };
    for (const size_t stop = std::min(first + max_statement_rows, end); first < stop; ++first) {
      add('(', static_cast<int64_t>(inserted_row_count_++));
      for (size_t column = 0; column < column_count; ++column) add(',', rows.at(column, first));
      statement += "),";
    }
    statement.pop_back();
    connection_.execute(statement);
  }
}

void Procedures::collect_output(const ProcedureFunction::Output& output, Multiarray& output_rows) {
  const size_t previous_size = output_rows.size();
  const size_t column_count = output.schema->columns.size();
  connection_.select(std::format("SELECT * FROM {} ORDER BY n", quote_name(output.table)), [&](const SqlRow& row) {
    output_rows.resize(output_rows.size() + 1);
    for (size_t column = 0; column < column_count; ++column)
      output_rows.set(column, output_rows.size() - 1, row.integer(column + 1));
  });
  if (output_rows.size() > previous_size) connection_.execute("DELETE FROM " + quote_name(output.table));
}

Counters Procedures::get_counters() {
  Counters counters;
  connection_.select("SELECT name, total FROM counters",
                     [&](const SqlRow& row) { counters[row.bytes(0)] = row.integer(1); });
  return counters;
}

}  // namespace braid
