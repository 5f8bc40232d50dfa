#include "dbnode/store/table.h"

#include <xxhash.h>

#include <format>

#include "proto/detail/format_text.h"

namespace braid {
namespace {

constexpr size_t max_statement_rows = 256;
constexpr size_t max_statement_bytes = 1 << 20;

// `value` is in the text form that MySQL prints.
uint64_t extend_fingerprint(uint64_t fingerprint, std::string_view value) {
  return XXH3_64bits_withSeed(value.data(), value.size(), fingerprint);
}

}  // namespace

TableInserter::TableInserter(Connection& connection, std::string table, std::function<void()> before_statement)
    : connection_(connection), table_(std::move(table)), before_statement_(std::move(before_statement)) {}

// A value's placeholder is shorter than its parameter, so the size covers the statement's text too.
bool TableInserter::has_capacity_for(std::initializer_list<SqlValue> row) const {
  size_t packet_bytes = Connection::packet_overhead_bytes + table_.size() + bytes_.size() +
                        (values_.size() + row.size()) * Connection::parameter_overhead_bytes;
  for (const SqlValue& value : row) {
    if (const auto* bytes = std::get_if<std::string_view>(&value)) packet_bytes += bytes->size();
  }
  return packet_bytes <= connection_.get_max_packet_bytes();
}

void TableInserter::add(std::initializer_list<SqlValue> row) {
  if (row_count_ > 0 && !has_capacity_for(row)) flush();
  uint64_t fingerprint = 0;
  for (const SqlValue& value : row) {
    values_.push_back(value);
    if (const auto* bytes = std::get_if<std::string_view>(&value)) {
      bytes_ += *bytes;
      fingerprint = extend_fingerprint(fingerprint, *bytes);
    } else {
      fingerprint = extend_fingerprint(fingerprint, std::to_string(std::get<int64_t>(value)));
    }
  }
  digest_.add(fingerprint);
  if (++row_count_ == max_statement_rows || bytes_.size() >= max_statement_bytes) flush();
}

Digest TableInserter::finish() {
  if (row_count_ > 0) flush();
  return digest_;
}

void TableInserter::flush() {
  std::string_view remaining = bytes_;
  for (SqlValue& value : values_) {
    if (auto* bytes = std::get_if<std::string_view>(&value)) {
      *bytes = remaining.substr(0, bytes->size());
      remaining.remove_prefix(bytes->size());
    }
  }
  const std::string placeholders = std::format("({})", join_text(std::string(values_.size() / row_count_, '?'), ","));
  std::string statement = std::format("INSERT INTO {} VALUES {}", table_, placeholders);
  for (size_t row = 1; row < row_count_; ++row) (statement += ',') += placeholders;
  before_statement_();
  connection_.execute(statement, values_);
  row_count_ = 0;
  values_.clear();
  bytes_.clear();
}

Digest compute_table_digest(Connection& connection, const std::string& table) {
  Digest digest;
  connection.scan("SELECT * FROM " + table, [&](const SqlRow& row) {
    uint64_t fingerprint = 0;
    for (size_t column = 0; column < row.columns(); ++column) {
      fingerprint = extend_fingerprint(fingerprint, row.bytes(column));
    }
    digest.add(fingerprint);
  });
  return digest;
}

}  // namespace braid
