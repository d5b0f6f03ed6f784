#include "base/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

namespace druse {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();

/// The number after a label in one of the kernel's files, or the first number if the label is empty.
double number_after(const std::filesystem::path& file, std::string_view label) {
  std::ifstream stream(file);
  for (std::string word; word != label && stream >> word;) {
  }
  double number = 0;
  if (stream >> number) return number;
  return no_limit;
}

/// Containers and batch systems set their limits on a control group, or on one above it.
double control_group_limit() {
  double limit = no_limit;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_2 = line.starts_with("0::");
    if (!is_version_2 && line.find(":memory:") == std::string::npos) continue;
    for (std::filesystem::path group = line.substr(line.find(":/") + 2);; group = group.parent_path()) {
      limit = std::min(limit, number_after(is_version_2 ? "/sys/fs/cgroup" / group / "memory.max"
                                                        : "/sys/fs/cgroup/memory" / group / "memory.limit_in_bytes",
                                           ""));
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

}  // namespace

double usable_memory() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const double kibibytes =
      number_after("/proc/meminfo", "MemAvailable:") + number_after("/proc/self/status", "RssAnon:");
  return std::min({1024 * kibibytes, control_group_limit(), static_cast<double>(address_space.rlim_cur)});
}

void prefer_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (bytes > 2 * huge_page && std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

void keep_freed_memory() {
  constexpr int mebibyte = 1024 * 1024;
  // NOLINTBEGIN(concurrency-mt-unsafe): called before any thread starts
  mallopt(M_MMAP_THRESHOLD, 32 * mebibyte);
  mallopt(M_TRIM_THRESHOLD, 128 * mebibyte);
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace druse
