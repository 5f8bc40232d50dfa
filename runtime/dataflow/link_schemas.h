#pragma once

#include <algorithm>

#include "runtime/dataflow/role.h"

// The schemas of the links at a node.
namespace braid {

// The node must have an input.
inline const Schema& get_input_schema(const RoleContext& context) {
  const auto is_input = [&](const LinkPlan& link) { return context.plan.nodes[link.to].name == context.node.name; };
  return *context.catalog.schemas.at(std::ranges::find_if(context.plan.links, is_input)->schema);
}

// Returns the schema that the rows of `output` must have if a consumer needs their sequence keys, and otherwise null.
inline const Schema* get_sequenced_output_schema(const RoleContext& context, size_t output) {
  for (const ExchangePlan& exchange : context.node.outputs.at(output).exchanges) {
    const Schema* schema = context.catalog.schemas.at(context.plan.links[exchange.links.at(0)].schema);
    if (schema->untraced != nullptr) return schema;
  }
  return nullptr;
}

}  // namespace braid
