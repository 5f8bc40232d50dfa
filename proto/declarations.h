#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/column.h"

// Schemas with columns of text, decimals and times, as a topology or a plug-in declares them.
namespace braid {

struct Schema;

struct ColumnDeclaration {
  std::string name;
  ValueType type;
};

struct SchemaDeclaration {
  std::string name;
  std::vector<ColumnDeclaration> columns;
  std::string time;  // may be empty
};

Schema make_schema(const SchemaDeclaration& declaration);

}  // namespace braid
