#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace braid {

// The CSV settings of a read stage. docs/formats.md explains each option.
struct CsvOptions {
  enum class Header : uint8_t { automatic, present, absent };

  std::string encoding;   // a name that iconv knows; empty for UTF-8
  std::string separator;  // one character; empty to take it from the header or the first row
  uint32_t skip_lines = 0;
  Header header = Header::automatic;
  // By column: the header's names of its fields, whose values are joined with a space. The default is its own name.
  std::map<std::string, std::vector<std::string>> header_names;
  bool decimal_comma = false;
  std::map<std::string, std::string> time_formats;  // by column, for absl::ParseTime
  std::string time_zone;                            // of timestamps without a zone; empty for UTC
};

}  // namespace braid
