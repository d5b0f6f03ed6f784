#pragma once

#include <map>
#include <set>

#include "farm/executor.hpp"
#include "farm/farm_settings.hpp"

namespace druse {

using WorkerId = std::int64_t;
using NodeNames = std::set<std::string>;

/// The cores of each node, by name.
using Nodes = std::map<std::string, int>;

/// How a farm deals with the user while it waits for something.
struct FarmHost {
  std::function<void(std::string_view)> say;
  std::function<bool()> is_interrupted;

  /// Throws if it is interrupted.
  void pause(double seconds) const;
};

/// Starts `druse task` on a cluster's nodes, and carries bytes to and from it. All that it has started ends with it.
class Scheduler {
 public:
  class Listener {
   public:
    virtual void placed(WorkerId worker, const std::string& node) = 0;
    virtual void heard(WorkerId worker, std::string_view bytes) = 0;

    /// It is blameless if the scheduler only wanted the cores for something else.
    virtual void ended(WorkerId worker, const std::string& why, bool is_blameless) = 0;

   protected:
    ~Listener() = default;
  };

  virtual ~Scheduler() = default;

  /// Empty if they are not known.
  [[nodiscard]] virtual const Nodes& nodes() const = 0;

  /// How many tasks of this size can run at once.
  [[nodiscard]] virtual int slots(TaskSize size) const = 0;

  /// Whether a worker can be sent more after its start. If not, each is a job that waits its turn.
  [[nodiscard]] virtual bool keeps_workers() const = 0;

  /// What each worker is to read first.
  virtual void prepare(std::string frames) = 0;

  /// False if there is no room now. If there is, send() must follow.
  virtual bool start(WorkerId worker, TaskSize size, const NodeNames& avoided) = 0;
  virtual void send(WorkerId worker, std::string frames) = 0;

  /// Nothing more is told of it.
  virtual void stop(WorkerId worker) = 0;

  /// Tells what has happened, and waits up to that long if nothing has. Throws once the allocation is ending.
  virtual void poll(double seconds, Listener& listener) = 0;
};

/// How many tasks of a size the nodes hold.
int slots_on(const Nodes& nodes, TaskSize size);

/// Any kind but threads. It waits until there are nodes.
std::unique_ptr<Scheduler> make_scheduler(const FarmSettings& settings, const FarmHost& host);

/// What that would submit for tasks of these sizes, which are named.
std::string describe_submissions(const FarmSettings& settings,
                                 const std::vector<std::pair<std::string, TaskSize>>& sizes);

/// Each worker makes itself ready from the setup.
std::unique_ptr<Executor> make_dispatcher(std::unique_ptr<Scheduler> scheduler, const Document& setup,
                                          const FarmSettings& settings, FarmHost host);

}  // namespace druse
