#include "store/store.hpp"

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

}  // namespace druse
