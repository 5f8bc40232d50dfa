#pragma once

#include "coordinator/planner/plan_builder.h"

namespace braid {

// Declares the schemas in the topology's `schemas:` section.
void declare_schemas(PlanBuilder& builder);

// A schema that a stage derives from its input is named after the stage.
inline std::string get_derived_schema_name(const ConfigNode& stage) { return stage.key + ":rows"; }

}  // namespace braid
