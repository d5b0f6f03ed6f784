#pragma once

#include <optional>
#include <string>

#include "farm/executor.hpp"

// Documents on a stream of bytes: a marked line with the length, that much CBOR, and a newline, for which srun waits.
//
// To a worker:   {setup, heartbeat, version}, then any number of {task}, and perhaps {last}.
// From a worker: {ready}, then {id, interim} and {id, output, seconds} for each task, and {} to show that it lives.
namespace druse {

inline constexpr const char* farm_version = DRUSE_VERSION "/1";

std::string frame_of(const Document& document);

/// Takes frames out of a stream that may have other text between them.
class FrameReader {
 public:
  void add(std::string_view bytes);

  /// Throws if a frame is damaged.
  std::optional<Document> next();

 private:
  std::string bytes_;
  std::size_t taken_ = 0;
};

Document task_document(const Task& task);
Task task_in(Document document);

/// The worker's end: does the tasks that come from one file descriptor, and answers on another. It stops at once if the
/// input ends without {last}, or on being interrupted. The function makes a worker from the setup.
void serve_tasks(int input, int output, const std::function<Worker(const Document&)>& make_worker,
                 const std::function<bool()>& is_interrupted);

}  // namespace druse
