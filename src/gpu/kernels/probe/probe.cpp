#include "gpu/kernels/probe/probe.hpp"

#include <map>

#include "core/fail.hpp"
#include "core/strings.hpp"

namespace wgx::gpu {
namespace {

// In the order of probe.wgsl.
constexpr std::array<std::string_view, 9> facts{"NaN and infinities",
                                                "signed zeros",
                                                "the order of sums",
                                                "rounding to nearest",
                                                "division",
                                                "square roots",
                                                "float16",
                                                "fused products",
                                                "float64"};

}  // namespace

std::vector<std::string_view> probe(webgpu::Runtime& runtime, wgsl::Arithmetic arithmetic) {
  wgsl::Settings settings;
  settings.set("IS_IEEE", arithmetic.is_ieee);
  const std::string source = wgsl::link(wgsl::expand("gpu/kernels/probe/probe.wgsl", settings), arithmetic);
  std::unique_lock lock(runtime.mutex);
  const auto out = runtime.new_state(16);
  const std::array bindings{webgpu::Binding::whole(*out)};
  const std::array<std::uint32_t, 1> zero{};
  runtime.dispatch({.pipeline = runtime.pipelines().compile(source, "probe", source, 1, 1, 1),
                    .bindings = bindings,
                    .parameters = zero,
                    .workgroups = 1});
  lock.unlock();
  std::uint32_t hold = 0;
  runtime.download(*out, 0, std::as_writable_bytes(std::span(&hold, 1)));
  std::vector<std::string_view> failed;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    if ((hold >> i & 1U) == 0) failed.push_back(facts.at(i));
  }
  return failed;
}

wgsl::Arithmetic first_sound(wgsl::Arithmetic hoped,
                             const std::function<std::vector<std::string_view>(wgsl::Arithmetic)>& failures,
                             std::string_view device) {
  const wgsl::Arithmetic plain{std::min(hoped.longs, wgsl::Longs::flushing)};
  std::vector<wgsl::Arithmetic> forms{hoped, plain, {plain.longs, false, true}, {wgsl::Longs::lowered, false, true}};
  forms.erase(std::unique(forms.begin(), forms.end()), forms.end());
  std::string failed;
  for (const wgsl::Arithmetic form : forms) {
    const std::vector<std::string_view> found = failures(form);
    if (found.empty()) return form;
    failed = join(std::vector<std::string>(found.begin(), found.end()), ", ");
    log_message(LogLevel::debug, text("{} needs safer arithmetic for {}", device, failed));
  }
  fail<NoDeviceError>(
      "device",
      "{} would give wrong results: its driver fails wgx's test of {}. Update the driver, or use the device cpu",
      device, failed);
}

wgsl::Arithmetic trusted_arithmetic(webgpu::Runtime& runtime, const webgpu::Adapter& adapter) {
  const webgpu::Capabilities& has = runtime.context().capabilities();
  const wgsl::Arithmetic hoped{!has.longs    ? wgsl::Longs::lowered
                               : has.is_ieee ? wgsl::Longs::native
                                             : wgsl::Longs::flushing,
                               has.is_ieee};
  using Key = std::tuple<const webgpu::Api*, std::string, std::string, wgsl::Arithmetic>;
  const Key key{adapter.api, adapter.info.id, adapter.info.name, hoped};
  static std::mutex mutex;
  static auto* const known = new std::map<Key, wgsl::Arithmetic>;
  std::unique_lock lock(mutex);
  // Nothing tells one adopted device from another.
  if (const auto found = known->find(key); found != known->end() && !adapter.adopted) return found->second;
  lock.unlock();
  const wgsl::Arithmetic sound =
      first_sound(hoped, [&](wgsl::Arithmetic form) { return probe(runtime, form); }, adapter.info.name);
  runtime.reset_counters();
  lock.lock();
  return (*known)[key] = sound;
}

}  // namespace wgx::gpu
