#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/clock.hpp"
#include "farm/frames.hpp"

namespace druse {
namespace {

struct Dismissed {};

/// A thread of its own reads, and shows that the worker lives, while the tasks run.
class Server {
 public:
  Server(int input, int output, const std::function<bool()>& is_interrupted)
      : output_(output),
        is_interrupted_(is_interrupted),
        listener_([this, input](const std::stop_token& stop) { listen(input, stop); }) {}

  void run(const std::function<Worker(const Document&)>& make_worker) {
    const Worker worker = set_up(make_worker);
    send({{"ready", true}});
    for (Document message; !(message = receive()).contains("last");) {
      const Task task = task_in(std::move(message));
      const Stopwatch clock;
      const TaskLink link{[&] { checkpoint(); },
                          [&](Document interim) { send({{"id", task.id}, {"interim", std::move(interim)}}); }};
      Document output = worker(task, link);
      checkpoint();  // a signal may be why it failed
      send({{"id", task.id}, {"output", std::move(output)}, {"seconds", clock.seconds()}});
    }
  }

 private:
  Worker set_up(const std::function<Worker(const Document&)>& make_worker) {
    const Document first = receive();
    if (first.value("version", "") != farm_version)
      fail("the search is by Druse {}, and this node has {}", first.value("version", "?"), farm_version);
    heartbeat_ = first.at("heartbeat").get<double>();
    return make_worker(first.at("setup"));
  }

  void checkpoint() const {
    if (is_dismissed_ || is_interrupted_()) throw Dismissed();
  }

  Document receive() {
    std::unique_lock lock(inbox_mutex_);
    while (!arrived_.wait_for(lock, std::chrono::milliseconds(500), [&] { return !inbox_.empty() || is_dismissed_; }))
      checkpoint();
    checkpoint();
    Document message = std::move(inbox_.front());
    inbox_.pop_front();
    return message;
  }

  void send(const Document& message) {
    const std::string frame = frame_of(message);
    const std::scoped_lock lock(output_mutex_);
    for (std::string_view rest = frame; !rest.empty() && !is_dismissed_;) {
      const ssize_t count = write(output_, rest.data(), rest.size());
      if (count < 0 && errno != EINTR) is_dismissed_ = true;
      if (count > 0) rest.remove_prefix(count);
    }
  }

  void listen(int input, const std::stop_token& stop) {
    FrameReader reader;
    std::array<char, 1U << 16U> chunk{};
    pollfd ready{input, POLLIN, 0};
    for (Stopwatch silence; !stop.stop_requested() && !is_dismissed_;) {
      if (silence.seconds() > heartbeat_) {
        send(Document::object());
        silence.restart();
      }
      if (poll(&ready, 1, 200) <= 0) continue;
      const ssize_t count = read(input, chunk.data(), chunk.size());
      const std::scoped_lock lock(inbox_mutex_);
      try {
        if (count <= 0) fail("the search has gone");
        reader.add({chunk.data(), static_cast<std::size_t>(count)});
        while (auto message = reader.next()) {
          if (message->contains("last")) ready.fd = -1;
          inbox_.push_back(std::move(*message));
        }
      } catch (const Error&) {
        is_dismissed_ = true;
      }
      arrived_.notify_one();
    }
  }

  int output_;
  const std::function<bool()>& is_interrupted_;
  std::mutex inbox_mutex_, output_mutex_;
  std::condition_variable arrived_;
  std::deque<Document> inbox_;
  std::atomic<bool> is_dismissed_ = false;
  std::atomic<double> heartbeat_ = 60;
  std::jthread listener_;  // last, so that it stops first
};

}  // namespace

void serve_tasks(int input, int output, const std::function<Worker(const Document&)>& make_worker,
                 const std::function<bool()>& is_interrupted) {
  try {
    Server(input, output, is_interrupted).run(make_worker);
  } catch (const Dismissed&) {  // NOLINT(bugprone-empty-catch): the usual end
  }
}

}  // namespace druse
