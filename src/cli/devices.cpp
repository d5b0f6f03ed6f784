#include "gpu/devices.hpp"

#include "api/device_check.hpp"
#include "base/simd.hpp"
#include "base/threads.hpp"
#include "cli/command.hpp"
#include "report/progress.hpp"
#include "search/search_settings.hpp"

namespace druse::cli {
namespace {

class DevicesCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"devices", "List the hardware, or check a GPU against the CPU.", {}, "devices --check"};
  }

  void declare(Settings& settings) override {
    settings.add("check", &checks_, "Check the warps, each kernel and whole runs, and then time a GPU.");
    declare_device(settings, device_).help =
        "The one to check. By default each card at each width, or else the emulator.";
  }

  Output run() override {
    gpu::check_device_name(device_);
    const gpu::Hardware hardware = gpu::find_hardware();
    Output output{{{"cores", thread_count(0)},
                   {"simd", simd_target_name()},
                   {"back_end", hardware.vendor},
                   {"gpus", Document::array()}},
                  fmt::format("cpu       {} cores, {}\n", thread_count(0), simd_target_name())};
    for (const gpu::Description& card : hardware.cards) {
      const double gigabytes = 1e-9 * static_cast<double>(card.memory);
      output.json["gpus"].push_back({{"name", card.name},
                                     {"width", card.width},
                                     {"memory_gb", gigabytes},
                                     {"fast_double", card.has_fast_double},
                                     {"graphs", card.has_graphs}});
      output.text += fmt::format("gpu       {} ({}), {:.0f} GB, warps of {}, {} double precision\n", card.name,
                                 hardware.vendor, gigabytes, card.width, card.has_fast_double ? "fast" : "slow");
    }
    if (hardware.cards.empty()) output.text += fmt::format("gpu       none: {}\n", hardware.trouble);
    output.text += fmt::format("emulated  warps of {}\n", fmt::join(gpu::widths, ", "));
    if (!checks_) return output;
    for (const gpu::DevicePtr& device : devices_to_check(hardware)) add_check(device, output);
    return output;
  }

 private:
  [[nodiscard]] std::vector<gpu::DevicePtr> devices_to_check(const gpu::Hardware& hardware) const {
    std::vector<gpu::DevicePtr> devices;
    if (!device_.empty()) {
      devices.push_back(gpu::open_device(device_));
      if (!devices[0]) fail("--check compares a device with the CPU; name another");
      return devices;
    }
    for (const int width : gpu::widths) {
      if (hardware.cards.empty()) devices.push_back(gpu::emulated_device(width));
      for (int card = 0; card < std::ssize(hardware.cards); ++card) {
        if (width >= hardware.cards[card].width) devices.push_back(gpu::hardware_device(card, width));
      }
    }
    return devices;
  }

  void add_check(const gpu::DevicePtr& device, Output& output) const {
    const gpu::Description& own = device->description();
    Progress progress(stderr);
    Document result = {{"name", own.name}, {"width", own.width}};
    std::string failures;
    check_device(device, [&](const Agreement& agreement) {
      progress.show(fmt::format("{}: {}", own.name, agreement.name));
      result["errors"][agreement.name] = agreement.error;
      if (!agreement.holds())
        failures += fmt::format("  {}: off by {:.2g}, over the limit of {:g}\n", agreement.name, agreement.error,
                                agreement.limit);
    });
    result["passed"] = failures.empty();
    output.text += fmt::format("\n{}, with warps of {}, {} its {} checks.\n{}", own.name, own.width,
                               failures.empty() ? "passes" : "FAILS some of", result["errors"].size(), failures);
    if (!failures.empty()) output.exit_code = 1;
    const bool is_timed = failures.empty() && (!own.is_emulated || !device_.empty()) &&
                          std::ranges::none_of(output.json["checks"],
                                               [&](const Document& earlier) { return earlier["name"] == own.name; });
    for (const DeviceTiming& timing :
         is_timed ? time_device(device, own.is_emulated ? 1 : 3) : std::vector<DeviceTiming>()) {
      result["seconds"][timing.name] = {{"device", timing.seconds}, {"baseline", timing.baseline_seconds}};
      output.text += fmt::format("  {}: {:.3g} s, {:.3g} times as fast as {}\n", timing.name, timing.seconds,
                                 timing.baseline_seconds / timing.seconds, timing.baseline);
    }
    output.json["checks"].push_back(result);
  }

  bool checks_ = false;
  std::string device_;
};

}  // namespace

std::unique_ptr<Command> devices_command() { return std::make_unique<DevicesCommand>(); }

}  // namespace druse::cli
