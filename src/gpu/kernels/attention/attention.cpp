// Attention. No kernel keeps more than a few scores of a query.
#include <algorithm>
#include <bit>
#include <utility>

#include "backend/matrices.hpp"
#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/units/octets.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

// With fewer queries, most threads of the other kernels would have none.
constexpr std::int64_t few_queries = 16;
// A thread has a query's features in its registers.
constexpr std::int64_t most_features = 128;
// Mesa silently ends a thread after 65535 turns of its loops.
constexpr std::int64_t most_keys_in_software = 1 << 14;

class Attender {
 public:
  Attender(Backend& backend, const ir::Attention& how, const Work& work)
      : backend_(backend),
        how_(how),
        arrays_(work.arrays.begin(), work.arrays.end()),
        out_(work.outputs[0]),
        planes_(size(0, 0) * size(0, 1)),
        queries_(size(0, 2)),
        keys_(size(1, 2)) {
    for (std::size_t i = 0; i < copies_.size(); ++i) {
      if (!has_octets(arrays_[i], 3)) arrays_[i] = dense_copy(backend, arrays_[i], arrays_[i].dtype, copies_.at(i));
    }
    if (arrays_.size() > 3) arrays_[3].layout = arrays_[3].layout.broadcast({size(0, 0), size(0, 1), queries_, keys_});
  }

  void run() {
    if (queries_ < few_queries) return with_lone_queries();
    if (!on_units()) with_a_query_for_each_thread();
  }

 private:
  [[nodiscard]] std::int64_t size(std::size_t array, std::size_t axis) const {
    return arrays_[array].layout.shape[axis];
  }

  // A kernel loads that many elements at a time.
  Launch prepare(const char* path, const char* name, std::int64_t at_once) {
    Launch launch(backend_, path, name);
    launch.set_output(webgpu::Binding::whole(*out_.storage));
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      Operand array = arrays_[i];
      const std::int64_t unit = i < 3 ? at_once : 1;
      launch.add_input(bind(array, backend_.limits()));
      launch.pass("start", array.layout.offset / unit, i);
      for (std::size_t axis = 0; axis < (i < 3 ? 3 : 4); ++axis)
        launch.pass("step", array.layout.strides[axis] / unit, i, axis);
    }
    describe_result(launch)
        .set("BIAS", arrays_.size() > 3)
        .set("CAUSAL", how_.is_causal)
        .set("FEATURE_QUADS", size(0, 3) / 4)
        .pass("planes", planes_)
        .pass("group", size(0, 1) / size(1, 1))
        .pass("keys", keys_)
        .pass("factor", std::bit_cast<std::uint32_t>(static_cast<float>(how_.scale)));
    return launch;
  }

  Launch& describe_result(Launch& launch) const {
    return launch.set("HALF", itemsize(out_.dtype) == 2)
        .set("BRAIN_FLOAT", out_.dtype == bfloat16)
        .set("VALUE_QUADS", size(2, 3) / 4)
        .pass("heads", size(0, 1))
        .pass("queries", queries_);
  }

  [[nodiscard]] std::int64_t weight() const { return planes_ * queries_ * keys_ * (size(0, 3) + size(2, 3)) / 8; }

  // Wide values are shared out among workgroups, which each find the scores.
  [[nodiscard]] std::int64_t bands() const { return ceil_div(size(2, 3), 64); }

  void with_lone_queries() {
    const std::int64_t threads = std::max(
        power_of_two_above(size(2, 3) / 4),
        std::min<std::int64_t>(backend_.policy.attention.lone_threads, backend_.limits().max_workgroup_threads));
    const std::int64_t rows = planes_ * queries_;
    const std::int64_t splits = ceil_div(how_.is_causal ? std::min(keys_, queries_) : keys_, threads);
    const auto parts = splits > 1 ? backend_.allocate(rows * splits * 4 * (size(2, 3) + 4)) : nullptr;
    Launch launch = prepare("gpu/kernels/attention/lone.wgsl", "attention of lone queries", 4);
    launch.set("THREADS", threads)
        .set("FEATURE_TURNS", ceil_div(size(0, 3), 16))
        .set("VALUES_AT_ONCE", backend_.policy.attention.values_at_once)
        .set("PARTS", parts ? launch.add_output(webgpu::Binding::whole(*parts)) : 0)
        .pass("splits", splits)
        .run(rows * splits, 32 * weight());
    if (!parts) return;
    constexpr std::int64_t few_threads = 64;
    Launch merge(backend_, "gpu/kernels/attention/merge.wgsl", "merge attention");
    merge.set_output(webgpu::Binding::whole(*out_.storage)).add_input(webgpu::Binding::whole(*parts));
    describe_result(merge)
        .set("THREADS", few_threads)
        .pass("rows", rows)
        .pass("splits", splits)
        .run(ceil_div(rows * size(2, 3) / 4, few_threads), static_cast<std::int64_t>(parts->bytes()));
  }

  void with_a_query_for_each_thread() {
    const AttentionPolicy& policy = backend_.policy.attention;
    const std::int64_t threads =
        std::min<std::int64_t>(policy.threads, power_of_two_above(std::max<std::int64_t>(queries_, 32)));
    const std::int64_t blocks = ceil_div(queries_, threads);
    prepare("gpu/kernels/attention/rows.wgsl", "attention", 4)
        .set("THREADS", threads)
        .set("KEYS_AT_ONCE", policy.keys_at_once)
        .set("OWN_QUADS", ceil_div(size(2, 3) / 4, bands()))
        .pass("blocks", blocks)
        .pass("bands", bands())
        .run(planes_ * blocks * bands(), weight());
  }

  bool on_units() {
    const webgpu::MatrixUnits& units = backend_.matrix_units();
    const std::int64_t lanes = units.most_threads;
    if (out_.dtype != float16 || units.side == 0 || units.fewest_threads != lanes || lanes % units.side != 0)
      return false;
    const std::int64_t keys = backend_.policy.attention.unit_keys;
    const std::int64_t subgroups = std::clamp<std::int64_t>(128 / lanes, 1, 4);
    const std::int64_t threads = subgroups * lanes;
    const std::int64_t features = round_up(size(0, 3), keys);
    const std::int64_t values = round_up(ceil_div(size(2, 3), bands()), keys);
    if (std::cmp_greater(threads * (6 * keys + 32) + 2 * keys * (features + values + 16) + 16,
                         backend_.limits().max_workgroup_bytes))
      return false;
    const std::int64_t blocks = ceil_div(queries_, threads);
    prepare("gpu/kernels/attention/units.wgsl", "attention on units", 8)
        .set("SIDE", units.side)
        .set("LANES", lanes)
        .set("SUBGROUPS", subgroups)
        .set("KEYS", keys)
        .set("KEY_OCTETS", keys / 8)
        .set("DOWN", lanes / units.side)
        .set("ACROSS", keys / units.side)
        .set("STRIPS", features / keys, 1)
        .set("STRIPS", values / keys, 2)
        .set("ITEMS", ceil_div(keys * features / 8, threads), 1)
        .set("ITEMS", ceil_div(keys * values / 8, threads), 2)
        .pass("blocks", blocks)
        .pass("bands", bands())
        .run(planes_ * blocks * bands(), weight() / 4);
    return true;
  }

  Backend& backend_;
  const ir::Attention& how_;
  std::vector<Operand> arrays_;
  std::array<std::shared_ptr<backend::Storage>, 3> copies_;
  const Operand& out_;
  std::int64_t planes_;
  std::int64_t queries_;
  std::int64_t keys_;
};

}  // namespace

bool Backend::supports(const ir::Attention& /*how*/, const Work& work) const {
  const Operand& out = work.outputs[0];
  const Shape& keys = work.arrays[1].layout.shape;
  const auto fits_if_copied = [&](const Operand& array) {
    return fits(array, limits()) &&
           array.layout.count() <= binding_words(limits()) * static_cast<std::int64_t>(4 / itemsize(array.dtype));
  };
  if (out.dtype == float64 || !std::ranges::all_of(work.arrays, fits_if_copied) || !fits_if_copied(out)) return false;
  // The parts of lone queries are at most one for each 64 keys.
  if (out.layout.shape[1] < few_queries)
    return std::max(keys[3], out.layout.shape[3]) <= 512 &&
           2 * out.layout.count() * ceil_div(keys[2], 64) <= binding_words(limits());
  return keys[3] <= most_features &&
         (!webgpu::may_be_software(runtime().context().capabilities().info) || keys[2] <= most_keys_in_software);
}

void Backend::run(const ir::Attention& how, const Work& work) { Attender(*this, how, work).run(); }

}  // namespace wgx::gpu
