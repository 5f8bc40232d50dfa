#include "coordinator/config/config_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <format>
#include <fstream>
#include <utility>

#include "proto/error.h"
#include "runtime/formats/transcoder.h"

namespace braid {
namespace {

constexpr size_t max_file_bytes = 1 << 20;

std::string decode_utf16(const std::string& path, std::string_view bytes) try {
  const BlockReader read_block = transcode_to_utf8(path, "UTF-16", [&] { return std::exchange(bytes, {}); });
  std::string text;
  for (std::string_view block; !(block = read_block()).empty();) text += block;
  return text;
} catch (const Error&) {
  throw UsageError("{}: this is not valid UTF-16; save the file as UTF-8", path);
}

}  // namespace

std::string read_config_text(const std::string& path) {
  std::ifstream file(path);
  std::string text(max_file_bytes + 1, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (text.size() > max_file_bytes) throw UsageError("{}: this is too large for a topology; the limit is 1 MiB", path);
  if (!file.eof()) throw UsageError("cannot read {}: {}", path, errno_text());

  // YAML allows these encodings and line ends. yaml-cpp ignores a lone CR, and its offsets count UTF-8 without a mark.
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) text = decode_utf16(path, text);
  text = absl::StrReplaceAll(text, {{"\ufeff", ""}, {"\r\n", "\n"}, {"\r", "\n"}});
  if (!text.ends_with('\n')) text += '\n';

  const auto control =
      std::ranges::find_if(text, [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; });
  if (control != text.end()) {
    throw UsageError("{}: this is the control character {:#04x}; remove it, or save the file as plain text in UTF-8",
                     format_source_location(path, text, control - text.begin()), static_cast<int>(*control));
  }
  return text;
}

std::string format_source_location(const std::string& path, std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return std::format("{}:{}:{}", path, std::ranges::count(before, '\n') + 1, offset - (before.rfind('\n') + 1) + 1);
}

}  // namespace braid
