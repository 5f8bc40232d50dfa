#include "proto/declarations.h"

#include "proto/schema.h"

namespace braid {

Schema make_schema(const SchemaDeclaration& declaration) {
  Schema schema{.name = declaration.name, .forms = {{}}, .declared = true};
  for (const auto& [name, type] : declaration.columns) {
    const Column<int64_t> column{schema.columns.size()};
    schema.columns.emplace_back(column.index, name, Type::i64, type);
    schema.forms.front().push_back(stored(name, column));
  }
  for (size_t i = 0; i < declaration.columns.size(); ++i) {
    if (!declaration.columns[i].type.optional) continue;
    schema.columns[i].empty_flags = schema.columns.size();
    schema.columns.emplace_back(schema.columns.size(), "(empty " + declaration.columns[i].name + ")", Type::u8);
  }
  schema.loose_time_column = schema.find_column(declaration.time);
  return schema;
}

}  // namespace braid
