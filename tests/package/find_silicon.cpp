#include <druse/api/run_search.hpp>
#include <iostream>

int main() try {
  druse::SearchSettings search;
  druse::Settings settings;
  search.declare(settings);
  settings.assign(druse::Table({{"formula", "Si8"}, {"engine", "Si.tersoff"}, {"max_relaxations", 200}}, "the search"));

  druse::Progress progress(stderr);
  const std::atomic<bool> is_interrupted = false;
  const druse::SearchResult result = druse::run_search(search, progress, is_interrupted);
  std::cout << druse::Document{{"best", druse::describe(result.ranking[0])}} << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
