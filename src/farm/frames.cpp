#include "farm/frames.hpp"

#include "base/text.hpp"

namespace druse {
namespace {

constexpr std::string_view frame_mark =
    "\x1e"
    "druse ";
constexpr long largest_frame = 1L << 32U;

}  // namespace

std::string frame_of(const Document& document) {
  std::string body;
  Document::to_cbor(document, body);
  return fmt::format("{}{}\n{}\n", frame_mark, body.size(), body);
}

void FrameReader::add(std::string_view bytes) {
  bytes_.erase(0, std::exchange(taken_, 0));
  bytes_ += bytes;
}

std::optional<Document> FrameReader::next() {
  const std::size_t mark = bytes_.find(frame_mark, taken_);
  if (mark == std::string::npos) {
    taken_ = std::max(taken_, bytes_.size() - std::min(bytes_.size(), frame_mark.size()));
    return std::nullopt;
  }
  taken_ = mark;
  const std::string_view rest = std::string_view(bytes_).substr(mark + frame_mark.size());
  const std::string_view digits = before(rest.substr(0, 20), "\n");
  if (digits.size() == rest.size()) return std::nullopt;
  const long size = parse_integer(digits).value_or(-1);
  if (size < 0 || size > largest_frame) fail("a message is damaged");
  const std::string_view body = rest.substr(digits.size() + 1, size);
  if (std::ssize(body) < size) return std::nullopt;
  Document document = Document::from_cbor(body, true, false);
  if (!document.is_object()) fail("a message is damaged");
  taken_ = body.data() + size - bytes_.data();
  return document;
}

Document task_document(const Task& task) {
  Document document;
  document["id"] = task.id;
  document["kind"] = task.kind;
  document["task"] = task.input;
  document["cores"] = task.size.cores;
  document["earlier"] = task.earlier;
  return document;
}

Task task_in(Document document) {
  return {.id = document.at("id"),
          .kind = document.at("kind"),
          .input = std::move(document.at("task")),
          .size = {document.at("cores")},
          .earlier = document.at("earlier").get<std::vector<Document>>()};
}

}  // namespace druse
