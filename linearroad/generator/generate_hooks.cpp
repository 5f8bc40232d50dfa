#include "linearroad/schemas/generate_hooks.h"

#include "linearroad/generator/generator.h"

namespace braid::lr {

std::unique_ptr<RowSource> generate_traffic_from_arguments(std::string_view arguments) {
  return generate_traffic(GeneratorArguments::parse(arguments).scenario);
}

std::unique_ptr<RowSource> generate_toll_history_from_arguments(std::string_view arguments) {
  const auto [scenario, extent] = GeneratorArguments::parse(arguments);
  return generate_toll_history(scenario, extent);
}

std::unique_ptr<RowSource> generate_segment_history_from_arguments(std::string_view arguments) {
  const auto [scenario, extent] = GeneratorArguments::parse(arguments);
  return generate_segment_history(scenario, extent);
}

}  // namespace braid::lr
