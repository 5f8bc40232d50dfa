#pragma once

#include <memory>
#include <string_view>

#include "proto/row_source.h"

// The sources behind the path `generate:ARGUMENTS`. linearroad/generator defines them.
namespace braid::lr {

std::unique_ptr<RowSource> generate_traffic_from_arguments(std::string_view arguments);
std::unique_ptr<RowSource> generate_toll_history_from_arguments(std::string_view arguments);
std::unique_ptr<RowSource> generate_segment_history_from_arguments(std::string_view arguments);

}  // namespace braid::lr
