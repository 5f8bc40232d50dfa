#include "runtime/formats/archive_decoder.h"

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <memory>
#include <optional>

#include <cstring>
#include "proto/error.h"
#include "runtime/formats/field_errors.h"

namespace braid {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

Archive make_archive() {
  Archive reader(archive_read_new(), archive_read_free);
  for (const int filter : {ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_LZ4, ARCHIVE_FILTER_ZSTD}) {
    archive_read_support_filter_by_code(reader.get(), filter);
  }
  archive_read_support_format_zip_streamable(reader.get());
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  return reader;
}

bool is_zip(const Archive& reader) {
  return (archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
}

class ArchiveDecoder {
 public:
  ArchiveDecoder(std::string name, BlockReader input) : name_(std::move(name)), input_(std::move(input)) {
    check_status(archive_read_open(archive_.get(), this, nullptr, read_input, nullptr));
    entry_name_ = find_next_file();
    if (!entry_name_ && is_zip(archive_)) throw Error("{} is a ZIP archive with no file in it", name_);
    if (!entry_name_) verify_all_decoded();
    if (entry_name_ == "[Content_Types].xml" || entry_name_ == "mimetype") {
      throw Error("{} is a workbook; save its sheet as CSV in UTF-8", name_);
    }
  }

  std::string_view read_block() {
    const void* block = nullptr;
    size_t size = 0;
    while (size == 0 && entry_name_) {
      la_int64_t offset = 0;
      if (check_status(archive_read_data_block(archive_.get(), &block, &size, &offset))) continue;
      verify_end();
      return {};
    }
    return {static_cast<const char*>(block), size};
  }

 private:
  static la_ssize_t read_input(archive* /*reader*/, void* context, const void** bytes) {
    auto& self = *static_cast<ArchiveDecoder*>(context);
    try {
      const std::string_view block = self.read_input_block();
      *bytes = block.data();
      return static_cast<la_ssize_t>(block.size());
    } catch (...) {
      self.input_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  std::string_view read_input_block() {
    const std::string_view block = input_();
    input_bytes_ += block.size();
    constexpr size_t max_zip_trailer_bytes = 22 + UINT16_MAX;
    tail_ += block.substr(block.size() - std::min(block.size(), max_zip_trailer_bytes));
    tail_.erase(0, tail_.size() - std::min(tail_.size(), max_zip_trailer_bytes));
    return block;
  }

  // Returns false at the end of an entry or of the archive.
  bool check_status(int status) const {
    if (input_failure_) std::rethrow_exception(input_failure_);
    if (status == ARCHIVE_OK || status == ARCHIVE_EOF) return status == ARCHIVE_OK;
    const char* cause = archive_error_string(archive_.get());
    throw Error("{} is damaged or truncated{}{}", name_, cause != nullptr ? ": " : "", cause != nullptr ? cause : "");
  }

  // Skips directories, and the metadata that macOS adds to a ZIP archive.
  std::optional<std::string> find_next_file() {
    for (archive_entry* entry = nullptr;;) {
      // libarchive warns of a name that the locale cannot represent.
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (!check_status(status == ARCHIVE_WARN ? ARCHIVE_OK : status)) return std::nullopt;
      ++entry_count_;
      const char* path = archive_entry_pathname(entry);
      std::string name = path != nullptr ? path : "(unnamed)";
      if (!name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store")) return name;
    }
  }

  void verify_end() {
    const std::string first_name = *std::exchange(entry_name_, std::nullopt);
    if (!is_zip(archive_)) return verify_all_decoded();
    const std::optional<std::string> other_name = find_next_file();
    if (!other_name) return verify_zip_trailer();
    throw Error("{} holds more than one file ({} and {}); extract them, and give the read stage their paths", name_,
                escape_for_message(first_name), escape_for_message(*other_name));
  }

  // libarchive skips an entry with a damaged header, and stops at the first directory of concatenated archives.
  void verify_zip_trailer() {
    if (archive_filter_count(archive_.get()) > 1) return;
    while (!read_input_block().empty()) continue;
    const size_t start = tail_.rfind("PK\5\6");
    if (start == std::string::npos || tail_.size() < start + 22) throw Error("{} is truncated", name_);
    struct [[gnu::packed]] {
      uint16_t entry_count;
      uint32_t directory_bytes, directory_offset;
    } trailer{};
    std::memcpy(&trailer, &tail_[start + 10], sizeof(trailer));
    constexpr uint64_t zip64_trailer_bytes = 76;
    const uint64_t gap = input_bytes_ - tail_.size() + start - trailer.directory_offset - trailer.directory_bytes;
    const bool is_adjacent = gap == 0 || gap == zip64_trailer_bytes || trailer.directory_offset == UINT32_MAX;
    if (is_adjacent && (trailer.entry_count == entry_count_ || trailer.entry_count == UINT16_MAX)) return;
    throw Error("{} is damaged: its ZIP directory does not match its entries", name_);
  }

  // The filters mistake a member with a damaged header for the end of the input.
  void verify_all_decoded() {
    const uint64_t decoded_bytes = archive_filter_bytes(archive_.get(), -1);
    if (archive_filter_count(archive_.get()) == 1 || (decoded_bytes == input_bytes_ && input_().empty())) return;
    throw Error("{} is damaged: the bytes from offset {} on are not {} data", name_, decoded_bytes,
                archive_filter_name(archive_.get(), 0));
  }

  std::string name_;
  BlockReader input_;
  uint64_t input_bytes_ = 0;
  std::string tail_;  // the last bytes of the input
  uint64_t entry_count_ = 0;
  std::exception_ptr input_failure_;       // an exception must not pass through the library
  std::optional<std::string> entry_name_;  // nullopt at the end
  Archive archive_ = make_archive();
};

}  // namespace

bool is_archive(std::string_view start) {
  if (start.empty()) return false;
  const Archive reader = make_archive();
  archive_entry* entry = nullptr;
  // Only a decoder can fail, since `start` is not all of its input.
  if (archive_read_open_memory(reader.get(), start.data(), start.size()) != ARCHIVE_OK) return true;
  archive_read_next_header(reader.get(), &entry);
  return archive_filter_count(reader.get()) > 1 || is_zip(reader);
}

BlockReader decode_archive(std::string name, BlockReader input) {
  return std::bind_front(&ArchiveDecoder::read_block,
                         std::make_shared<ArchiveDecoder>(std::move(name), std::move(input)));
}

}  // namespace braid
