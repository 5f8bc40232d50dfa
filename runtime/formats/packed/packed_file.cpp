#include "runtime/formats/packed/packed_file.h"

#include <algorithm>
#include <array>
#include <bit>
#include <format>

#include "proto/batch/value_text.h"
#include "proto/error.h"
#include "runtime/formats/input_file.h"
#include "runtime/formats/row_checks.h"
#include "runtime/storage/checksum.h"

namespace braid {
namespace {

static_assert(std::endian::native == std::endian::little, "files and messages hold little-endian columns");

constexpr std::string_view magic{
    "\x89"
    "braid\r\n",
    8};
constexpr uint64_t version = 1;
constexpr size_t max_block_rows = 1 << 20;

// Precedes each block. The last header of a file has no rows.
struct BlockHeader {
  uint64_t row_count;
  uint64_t checksum;
};

// A line such as "lr.tolls vid:u32 time:i32".
std::string format_schema_line(const Schema& schema) {
  constexpr std::array type_names{"i8", "u8", "i16", "u16", "i32", "u32", "i64"};
  std::string text = schema.name;
  for (const ColumnInfo& column : schema.columns) {
    text += std::format(" {}:{}", column.name, type_names[static_cast<size_t>(column.type)]);
    if (column.value != ValueType{}) text += std::format("({})", format_type(column.value));
  }
  return text + '\n';
}

class PackedSource : public FileReader {
 public:
  PackedSource(std::unique_ptr<InputFile> file, const Schema& schema) : file_(std::move(file)), schema_(schema) {
    read<std::array<char, magic.size()>>();
    if (const auto found = read<uint64_t>(); found != version) {
      throw Error("{} is a packed file of version {}; this Braid reads version {}", file_->name(), found, version);
    }
    for (const char expected : format_schema_line(schema)) {
      if (read<char>() != expected) throw Error("{} is a packed file, but not of {}", file_->name(), schema.name);
    }
  }

  std::optional<Multiarray> next() override {
    if (ended_) return std::nullopt;
    const auto header = read<BlockHeader>();
    ended_ = header.row_count == 0;
    if (header.row_count > max_block_rows || (ended_ && (header.checksum != 0 || !file_->peek().empty())))
      fail("is damaged");
    if (ended_) return std::nullopt;

    const Bytes block = read_block(header.row_count);
    if (const uint64_t actual = compute_checksum(block.text()); actual != header.checksum) {
      throw Error("{} is damaged after row {}: checksum mismatch: expected {:#x}, got {:#x}", file_->name(),
                  read_row_count_, header.checksum, actual);
    }
    Multiarray rows = Multiarray::unpack(schema_, header.row_count, block);
    std::optional<BadRow> bad = find_out_of_range(rows);
    if (!bad) bad = checks_.check(rows);
    if (bad) throw Error("{}: row {}: {}", file_->name(), read_row_count_ + bad->row + 1, bad->cause);
    read_row_count_ += rows.size();
    return rows;
  }

  std::vector<FileDigest> digests() const override { return {file_->digest()}; }

  FilePosition get_position() const override {
    FilePosition position = file_->get_position(file_->get_offset());
    position.line_count = read_row_count_;
    position.latest_time = checks_.get_latest_time();
    return position;
  }

  void seek(const FilePosition& position) override {
    file_->seek(position);
    read_row_count_ = position.line_count;
    checks_ = RowChecks(position.latest_time);
  }

 private:
  [[noreturn]] void fail(std::string_view what) const {
    throw Error("{} {} after row {}", file_->name(), what, read_row_count_);
  }

  void read(std::span<char> to) {
    if (file_->read(to) != to.size()) fail("is truncated");
  }

  Bytes read_block(size_t row_count) {
    Bytes start = Bytes::allocate(Multiarray::packed_size(schema_, row_count));
    read({reinterpret_cast<char*>(start.data.get()), start.size});
    const size_t text_bytes = Multiarray::long_text_size(schema_, {start.data.get(), start.size});
    if (text_bytes == 0) return start;
    if (text_bytes > INT32_MAX) fail("is damaged");
    Bytes block = Bytes::allocate(start.size + text_bytes);
    std::copy_n(start.data.get(), start.size, block.data.get());
    read({reinterpret_cast<char*>(block.data.get()) + start.size, text_bytes});
    return block;
  }

  template <class T>
  T read() {
    T value;
    read({reinterpret_cast<char*>(&value), sizeof value});
    return value;
  }

  std::unique_ptr<InputFile> file_;
  const Schema& schema_;
  RowChecks checks_;
  uint64_t read_row_count_ = 0;
  bool ended_ = false;
};

}  // namespace

std::string encode_packed_header(const Schema& schema) {
  return std::string(magic).append(get_bytes(version)) + format_schema_line(schema);
}

std::string encode_packed_block(const Multiarray& rows) {
  std::string bytes;
  for (size_t first = 0; first < rows.size(); first += max_block_rows) {
    const size_t count = std::min(max_block_rows, rows.size() - first);
    const Bytes block = (count == rows.size() ? rows : rows.slice(first, count)).pack();
    bytes.append(get_bytes(BlockHeader{count, compute_checksum(block.text())})).append(block.text());
  }
  return bytes;
}

std::string encode_packed_trailer() { return std::string(get_bytes(BlockHeader{})); }

bool is_packed(std::string_view first_bytes) { return first_bytes.starts_with(magic); }

std::unique_ptr<FileReader> read_packed(std::unique_ptr<InputFile> file, const Schema& schema) {
  return std::make_unique<PackedSource>(std::move(file), schema);
}

}  // namespace braid
