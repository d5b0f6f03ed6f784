#include <druse/api/search_outcome.hpp>
#include <iostream>

int main() try {
  druse::SearchSettings search;
  druse::Settings settings;
  search.declare(settings);
  settings.assign(druse::Table({{"formula", "Si8"}, {"engine", "Si.tersoff"}, {"max_relaxations", 200}}, "the search"));

  druse::Progress progress(stderr);
  const std::atomic<bool> is_interrupted = false;
  std::cout << druse::search_outcome(search, progress, is_interrupted).json << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
