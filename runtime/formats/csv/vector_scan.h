#pragma once

#include <span>
#include <string_view>

#include "proto/multiarray.h"
#include "runtime/formats/csv/shapes.h"

// The inner loops of reading CSV. They are compiled for each instruction set, and dispatched at run time.
namespace braid::csv {

// Records stay in the first-level cache between being written and being turned into columns.
constexpr size_t max_records = 128;

// Writes the offset after each `terminator` to `starts`, which needs text.size() + 2 elements, and returns their count.
size_t find_line_starts(std::string_view text, char terminator, uint32_t* starts);

// Reads lines until one has no known shape or a number out of range, and returns how many it read. Line i lies from
// starts[i] to starts[i + 1], and `shape_bytes` must be readable from its start.
size_t read_shaped_lines(const char* text, const uint32_t* starts, const Shapes& shapes, std::span<Record> records);

// Adds the first `count` of `records` to `rows`.
void append_records(std::span<const Record, max_records> records, size_t count, Multiarray& rows);

}  // namespace braid::csv
