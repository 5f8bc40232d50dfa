#pragma once

#include <memory>
#include <string>
#include <string_view>
#include "runtime/formats/file_reader.h"

// A packed file holds multiarrays as they are in memory. docs/formats.md describes its layout.
namespace braid {

class InputFile;

// A complete file is a header, any number of blocks, and a trailer.
std::string encode_packed_header(const Schema& schema);
std::string encode_packed_block(const Multiarray& rows);
std::string encode_packed_trailer();

bool is_packed(std::string_view first_bytes);
std::unique_ptr<FileReader> read_packed(std::unique_ptr<InputFile> file, const Schema& schema);

}  // namespace braid
