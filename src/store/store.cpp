#include "store/store.hpp"

#include <utility>

namespace druse {

void Store::for_each_record(const std::function<void(Record&&)>& visit) const {
  // A page at a time, so that memory stays flat and a running search is never kept waiting.
  for (RecordId after = 0;;) {
    auto page = records_after(after, 500);
    if (page.empty()) return;
    after = page.back().id;
    for (Record& record : page) visit(std::move(record));
  }
}

void Store::copy_to(Store& other) const {
  constexpr int page = 500;
  constexpr std::size_t bytes_of_a_batch = std::size_t{1} << 26U;
  const RecordId last = last_id();
  Document marked = settings();
  if (marked.contains(unfinished_copy_key)) fail("the store to copy from is itself a copy that was cut short");
  marked[unfinished_copy_key] = true;
  other.clear();
  other.set_settings(marked);
  std::vector<Record> batch;
  std::size_t bytes = 0;
  const bool has_files = this->has_files();
  for_each_record([&](Record&& record) {
    if (has_files) record.files = files_of(record.id);
    for (const auto& [name, content] : record.files) bytes += content.size();
    batch.push_back(std::move(record));
    if (batch.size() < page && bytes < bytes_of_a_batch) return;
    other.append(std::exchange(batch, {}), {});
    bytes = 0;
  });
  other.append(batch, {});
  for (std::int64_t count = 0;; count += page) {
    const auto evaluations = evaluations_after(count, page);
    if (evaluations.empty()) break;
    other.add_evaluations(evaluations);
  }
  // A later record may have changed one that was copied already.
  if (last_id() != last) fail("the search went on while it was being copied; stop it, and copy it again");
  other.set_settings(settings());
}

}  // namespace druse
