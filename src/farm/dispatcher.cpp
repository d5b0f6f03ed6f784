// The executor for clusters: hands tasks to a scheduler's workers, and tries them again where a worker or a node fails.
#include <algorithm>
#include <deque>
#include <list>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "farm/frames.hpp"
#include "farm/node_health.hpp"

namespace druse {
namespace {

// The work in a batch, in seconds: enough to hide a message's way to a step, or a job's wait for its turn.
constexpr double batch_for_a_step = 0.1;
constexpr double batch_for_a_job = 600;

constexpr int most_lost_workers = 4;
constexpr int most_faults = 3;
constexpr int most_doublings = 2;

bool tells_of_memory(std::string_view why) {
  const std::string text = lowercase(why);
  return std::ranges::any_of(split("oom-kill|oom_kill|out of memory|memory limit|memory usage", "|"),
                             [&](std::string_view sign) { return holds(text, sign); });
}

class Dispatcher final : public Executor, Scheduler::Listener {
 public:
  Dispatcher(std::unique_ptr<Scheduler> scheduler, const Document& setup, const FarmSettings& settings, FarmHost host)
      : scheduler_(std::move(scheduler)),
        health_(*scheduler_, std::move(host)),
        patience_(settings.patience),
        most_workers_(settings.tasks > 0 ? settings.tasks : std::numeric_limits<int>::max()) {
    scheduler_->prepare(frame_of({{"setup", setup}, {"heartbeat", patience_ / 5}, {"version", farm_version}}));
  }

  void submit(Task task) override {
    waiting_.push_back(task.id);
    pending_[task.id].task = std::move(task);
  }

  std::optional<TaskResult> next(const std::function<bool()>& gives_up) override {
    // While results are at hand, new tasks gather into batches.
    if (since_attended_.seconds() > 0.02) attend(0);
    while (finished_.empty()) {
      attend(0.1);
      if (finished_.empty() && gives_up()) {
        cancel();
        return std::nullopt;
      }
    }
    TaskResult result = std::move(finished_.front());
    finished_.pop_front();
    return result;
  }

  std::vector<Document> take_interim() override { return std::exchange(interim_, {}); }

  void cancel() override {
    std::erase_if(hands_, [&](const auto& entry) {
      if (!entry.second.tasks.empty()) scheduler_->stop(entry.first);
      return !entry.second.tasks.empty();
    });
    pending_.clear();
    waiting_.clear();
    finished_.clear();
  }

 private:
  struct Pending {
    Task task;
    NodeNames failed_on;
    int failures = 0, doublings = 0;
  };

  /// A worker.
  struct Hand {
    TaskSize size;
    std::string node;                ///< empty while it waits for one
    std::deque<std::int64_t> tasks;  ///< it works on the first
    FrameReader reader;
    bool is_ready = false;
    Stopwatch silence, on_task;
  };

  void attend(double seconds) {
    hand_out();
    scheduler_->poll(seconds, *this);
    if (since_inspected_.seconds() > 0.5) inspect();
    since_attended_.restart();
  }

  void hand_out() {
    for (auto place = waiting_.begin(); place != waiting_.end();) {
      const Pending& first = pending_.at(*place);
      const TaskSize size = first.task.size;
      const bool is_choosy = !first.failed_on.empty() && health_.knows_node_besides(first.failed_on, size);
      const int batch = first.failures > 0 ? 1 : batch_size(first.task);
      if (const auto worker = worker_for(size, is_choosy ? first.failed_on : NodeNames(), batch)) {
        place = give(*worker, place, batch);
      } else if (is_choosy) {
        ++place;
      } else {
        return;
      }
    }
  }

  [[nodiscard]] int batch_size(const Task& task) const {
    if (!task.is_short) return 1;
    const bool keeps_workers = scheduler_->keeps_workers();
    const int slots = std::clamp(scheduler_->slots(task.size), 1, most_workers_);
    const double fair_share = static_cast<double>(pending_.size()) / (2 * slots);
    return std::max(1, static_cast<int>(std::min(fair_share, (keeps_workers ? batch_for_a_step : batch_for_a_job) /
                                                                 usual_seconds_.value_or(10))));
  }

  /// An idle one, or else a new one, or else one that will soon need more.
  std::optional<WorkerId> worker_for(TaskSize size, NodeNames avoided, int batch) {
    std::optional<WorkerId> least_busy;
    std::size_t least = batch > 1 ? batch + 1 : 1;
    for (const auto& [id, hand] : hands_) {
      if (!scheduler_->keeps_workers()) break;
      if (hand.size != size || hand.tasks.size() >= least || avoided.contains(hand.node) ||
          (!hand.tasks.empty() && is_held_up(hand)))
        continue;
      if (hand.tasks.empty()) return id;
      least_busy = id;
      least = hand.tasks.size();
    }
    avoided.insert(health_.excluded().begin(), health_.excluded().end());
    if (std::ssize(hands_) < most_workers_ && scheduler_->start(last_worker_ + 1, size, avoided)) {
      hands_[++last_worker_].size = size;
      return last_worker_;
    }
    std::erase_if(hands_, [&](const auto& entry) {
      const Hand& hand = entry.second;
      const bool is_in_the_way =
          hand.tasks.empty() && (hand.size != size || (std::ssize(hands_) >= most_workers_ && !least_busy));
      if (is_in_the_way) scheduler_->stop(entry.first);
      return is_in_the_way;
    });
    if (hands_.empty() && !health_.has_room_for(size))
      fail("the nodes that are left cannot run a task of {} cores; the same command resumes", size.cores);
    return least_busy;
  }

  std::list<std::int64_t>::iterator give(WorkerId worker, std::list<std::int64_t>::iterator place, int batch) {
    Hand& hand = hands_.at(worker);
    if (hand.tasks.empty()) hand.on_task.restart();
    std::string frames;
    for (int given = 0; given < batch && place != waiting_.end(); ++given, place = waiting_.erase(place)) {
      const Pending& pending = pending_.at(*place);
      if (given > 0 && (pending.task.size != hand.size || !pending.task.is_short || pending.failures > 0)) break;
      frames += frame_of(task_document(pending.task));
      hand.tasks.push_back(*place);
    }
    if (!scheduler_->keeps_workers()) frames += frame_of({{"last", true}});
    scheduler_->send(worker, std::move(frames));
    return place;
  }

  /// Whether its task takes so much longer than most that none should wait behind it.
  [[nodiscard]] bool is_held_up(const Hand& hand) const {
    return hand.is_ready && usual_seconds_ && hand.on_task.seconds() > 1 + 10 * *usual_seconds_;
  }

  void inspect() {
    since_inspected_.restart();
    std::vector<WorkerId> silent;
    for (auto& [id, hand] : hands_) {
      if (!hand.node.empty() && hand.silence.seconds() > patience_) silent.push_back(id);
      if (hand.tasks.size() < 2 || !is_held_up(hand)) continue;
      waiting_.insert(waiting_.begin(), hand.tasks.begin() + 1, hand.tasks.end());
      hand.tasks.resize(1);
    }
    const std::string why = fmt::format("it has been silent for {:g} s", patience_);
    // If all fall silent together, as when a job is suspended, no node is to blame.
    const bool do_others_speak = since_heard_.seconds() < patience_ / 2;
    for (const WorkerId id : silent) {
      if (do_others_speak) health_.exclude(hands_.at(id).node, why);
      ended(id, why, false);
    }
    std::vector<WorkerId> unwanted;
    for (const auto& [id, hand] : hands_) {
      if (health_.excluded().contains(hand.node)) unwanted.push_back(id);
    }
    for (const WorkerId id : unwanted) ended(id, "", true);
  }

  void placed(WorkerId worker, const std::string& node) override {
    if (!hands_.contains(worker)) return;
    hands_.at(worker).node = node;
    hands_.at(worker).silence.restart();
  }

  void heard(WorkerId worker, std::string_view bytes) override {
    if (!hands_.contains(worker)) return;
    Hand& hand = hands_.at(worker);
    hand.silence.restart();
    since_heard_.restart();
    hand.reader.add(bytes);
    try {
      while (auto message = hand.reader.next()) take(hand, *message);
    } catch (const Error& error) {
      ended(worker, error.what(), false);
      return;
    }
    if (hand.tasks.empty() && !scheduler_->keeps_workers()) ended(worker, "", true);
  }

  void take(Hand& hand, Document& message) {
    if (message.contains("ready")) {
      hand.is_ready = true;
      hand.on_task.restart();
      health_.has_started(hand.node);
    }
    // It may be of a task that has since gone to another.
    if (hand.tasks.empty() || message.value("id", std::int64_t{-1}) != hand.tasks.front()) return;
    Pending& pending = pending_.at(hand.tasks.front());
    if (message.contains("interim")) {
      pending.task.earlier.push_back(message["interim"]);
      interim_.push_back(std::move(message["interim"]));
      return;
    }
    hand.tasks.pop_front();
    hand.on_task.restart();
    const auto hope = fault_in(message.at("output"));
    if (hope && is_tried_again(pending, hand.node, *hope, false)) return;
    if (!hope) health_.has_succeeded(hand.node, pending.failed_on);
    if (!hope && pending.task.is_short) {
      const double seconds = message.at("seconds");
      usual_seconds_ = 1e-6 + 0.97 * usual_seconds_.value_or(seconds) + 0.03 * seconds;
    }
    finish(pending.task.id, std::move(message["output"]));
  }

  void ended(WorkerId worker, const std::string& why, bool is_blameless) override {
    if (!hands_.contains(worker)) return;
    Hand hand = std::move(hands_.extract(worker).mapped());
    scheduler_->stop(worker);
    const bool is_at_fault = !is_blameless && !health_.excluded().contains(hand.node);
    if (is_at_fault && hand.is_ready && !hand.tasks.empty()) {
      const std::int64_t id = hand.tasks.front();
      hand.tasks.pop_front();
      if (!is_tried_again(pending_.at(id), hand.node, tells_of_memory(why) ? Hope::more_cores : Hope::another_node,
                          true)) {
        Document output = {{"note", fmt::format("its worker was lost each time\n{}", why)}};
        mark_fault(output, Hope::none);
        finish(id, std::move(output));
      }
    }
    waiting_.insert(waiting_.begin(), hand.tasks.begin(), hand.tasks.end());
    if (is_at_fault && !hand.is_ready) health_.has_failed_to_start(hand.node, why);
  }

  bool is_tried_again(Pending& pending, const std::string& node, Hope hope, bool was_lost) {
    if (hope == Hope::none) return false;
    TaskSize& size = pending.task.size;
    if (hope == Hope::more_cores && pending.doublings < most_doublings &&
        health_.has_room_for({2 * size.cores, size.starts_steps})) {
      size.cores *= 2;
      ++pending.doublings;
    } else {
      pending.failed_on.insert(node);
      const int most_here = health_.knows_node_besides(pending.failed_on, size) ? most_faults : most_faults - 1;
      if (++pending.failures >= (was_lost ? most_lost_workers : most_here)) return false;
    }
    waiting_.push_front(pending.task.id);
    return true;
  }

  void finish(std::int64_t id, Document output) {
    finished_.push_back({id, std::move(output)});
    pending_.erase(id);
  }

  std::unique_ptr<Scheduler> scheduler_;
  NodeHealth health_;
  double patience_;
  int most_workers_;
  std::map<std::int64_t, Pending> pending_;
  std::list<std::int64_t> waiting_;
  std::deque<TaskResult> finished_;
  std::vector<Document> interim_;
  std::map<WorkerId, Hand> hands_;
  WorkerId last_worker_ = 0;
  std::optional<double> usual_seconds_;  ///< of a short task
  Stopwatch since_attended_, since_inspected_, since_heard_;
};

}  // namespace

std::unique_ptr<Executor> make_dispatcher(std::unique_ptr<Scheduler> scheduler, const Document& setup,
                                          const FarmSettings& settings, FarmHost host) {
  return std::make_unique<Dispatcher>(std::move(scheduler), setup, settings, std::move(host));
}

}  // namespace druse
