// Times an engine on a structure: druse_evaluation_timer STRUCTURE ENGINE SECONDS
#include <iostream>

#include "api/one_structure.hpp"
#include "base/clock.hpp"

namespace {

/// Microseconds for one evaluation: the fastest of five runs.
double microseconds(druse::Engine& engine, const druse::Structure& structure, double seconds, bool is_from_scratch) {
  std::array<double, 5> runs{};
  for (double& run : runs) {
    const druse::Stopwatch clock;
    int count = 0;
    for (; count == 0 || clock.seconds() < seconds / runs.size(); ++count) {
      if (is_from_scratch) engine.reset();
      engine.evaluate(structure, {});
    }
    run = 1e6 * clock.seconds() / count;
  }
  return std::ranges::min(runs);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) druse::fail("usage: druse_evaluation_timer STRUCTURE ENGINE SECONDS");
  const druse::Structure structure = druse::FrameChoice().read(argv[1]);
  const auto engine = druse::engine_for(druse::Table(argv[2], "ENGINE"), structure);
  druse::Document result = druse::describe(engine->evaluate(structure, {}));
  result["microseconds"] = microseconds(*engine, structure, std::stod(argv[3]), false);
  result["microseconds_from_scratch"] = microseconds(*engine, structure, std::stod(argv[3]), true);
  std::cout << result << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
