// Convolutions. A task copies the patch of input that it needs, padded, and laid out so that each tap's samples for
// all its outputs lie side by side, whatever the strides. The tail runs on its outputs while they are in the cache.
#include <cmath>
#include <cstring>
#include <numeric>

#include "backend/convolution.hpp"
#include "cpu/reader.hpp"

namespace wgx::cpu {
namespace {

using backend::Convolution;
using ir::Window;

// One axis of a patch. It has lines of samples that are a stride apart, and each tap reads one line from some place on.
struct PatchAxis {
  std::int64_t outputs;                                     // Of one patch.
  std::int64_t length;                                      // Of a line.
  std::vector<std::int64_t> firsts;                         // For each line, its first sample.
  std::vector<std::pair<std::int64_t, std::int64_t>> taps;  // The line, and the place.

  // Taps share lines where that makes those longer by no more than `most_extra`.
  PatchAxis(const Window& window, std::int64_t tap_count, std::int64_t outputs, std::int64_t most_extra)
      : outputs(outputs) {
    const std::int64_t extra = (tap_count - 1) * window.dilation / window.stride;
    const bool shares = extra <= most_extra;
    length = outputs + (shares ? extra : 0);
    const std::int64_t lines = shares ? window.stride / std::gcd(window.stride, window.dilation) : tap_count;
    for (std::int64_t tap = 0; tap < tap_count; ++tap) {
      const std::int64_t sample = tap * window.dilation;
      if (tap < lines) firsts.push_back(shares ? sample % window.stride : sample);
      taps.emplace_back(tap % lines, shares ? sample / window.stride : 0);
    }
  }

  [[nodiscard]] std::int64_t lines() const { return std::ssize(firsts); }
  [[nodiscard]] bool has_adjacent_taps() const { return lines() == 1 && taps.back().second + 1 == std::ssize(taps); }
};

class Convolver {
 public:
  // The weights are dense float32.
  Convolver(const Convolution& conv, const Expression& tail, const Operand& out)
      : conv_(conv),
        tail_(tail),
        out_(out),
        box_(elementwise_box(tail, out)),
        across_(plan_across(conv)),
        down_(plan_down(conv, across_.outputs)),
        plane_(down_.length * across_.length),
        pitch_(round_up(down_.outputs * across_.length, max_lanes) + max_lanes) {
    offsets_.reserve(conv.depth());
    for (std::int64_t channel = 0; channel < conv.channels(); ++channel) {
      for (const auto& [row_line, row] : down_.taps) {
        for (const auto& [column_line, column] : across_.taps)
          offsets_.push_back(plane_start(channel, row_line, column_line) + row * across_.length + column);
      }
    }
  }

  void run() {
    const std::int64_t bands = ceil_div(conv_.windows[0].outputs, down_.outputs);
    const std::int64_t strips = ceil_div(conv_.windows[1].outputs, across_.outputs);
    const std::int64_t patches = conv_.images() * conv_.groups() * bands * strips;
    // With few patches, threads share out the filters too.
    const std::int64_t share =
        round_up(ceil_div(conv_.filters(), ceil_div<std::int64_t>(4 * thread_count(), patches)), 8);
    const std::int64_t shares = ceil_div(conv_.filters(), share);
    const std::int64_t work = std::min(share, conv_.filters()) * down_.outputs * across_.outputs * (conv_.depth() + 16);
    parallel_ranges(patches * shares, ceil_div(64 * task_size, work), [&](std::int64_t task, std::int64_t end) {
      Reader reader(tail_, box_);
      // NOLINTNEXTLINE(*-c-arrays): a vector would be cleared first.
      const auto patch = std::make_unique_for_overwrite<float[]>(plane_start(conv_.channels(), 0, 0) + max_lanes);
      std::vector<float> totals(simd_.filters_at_once * pitch_);
      for (; task < end; ++task) {
        const std::int64_t number = task / shares;
        const Place place{number / (bands * strips), number / strips % bands * down_.outputs,
                          number % strips * across_.outputs};
        copy_patch(place, patch.get());
        make_outputs(place, task % shares * share, std::min(conv_.filters(), (task % shares + 1) * share), patch.get(),
                     totals.data(), reader);
      }
    });
  }

 private:
  struct Place {
    std::int64_t plane;  // Image and group.
    std::int64_t top;
    std::int64_t left;
  };

  // So many that the patch stays in the second cache.
  static std::int64_t pixels_of(const Convolution& conv) {
    const auto lines = [&](std::size_t axis) { return std::min(conv.taps(axis), conv.windows[axis].stride); };
    return std::clamp<std::int64_t>(65536 / (conv.channels() * lines(0) * lines(1)), 240, 4096);
  }

  static std::int64_t evenly(std::int64_t count, std::int64_t most) { return ceil_div(count, ceil_div(count, most)); }

  // What a row's lines have extra is computed too, and thrown away, except after the last row.
  static PatchAxis plan_across(const Convolution& conv) {
    const bool one_row = conv.windows[0].outputs == 1;
    const std::int64_t width = conv.windows[1].outputs;
    const std::int64_t columns = std::min(
        width, round_up(evenly(width, one_row ? pixels_of(conv) : std::max<std::int64_t>(240, pixels_of(conv) / 4)),
                        max_lanes));
    return {conv.windows[1], conv.taps(1), columns, one_row ? columns * (conv.taps(1) - 1) : columns / 10};
  }

  static PatchAxis plan_down(const Convolution& conv, std::int64_t columns) {
    const std::int64_t rows = evenly(conv.windows[0].outputs, std::max<std::int64_t>(1, pixels_of(conv) / columns));
    return {conv.windows[0], conv.taps(0), rows, rows * (conv.taps(0) - 1)};
  }

  [[nodiscard]] std::int64_t plane_start(std::int64_t channel, std::int64_t row_line, std::int64_t column_line) const {
    return ((channel * down_.lines() + row_line) * across_.lines() + column_line) * plane_;
  }

  void copy_patch(const Place& place, float* patch) const {
    const Layout& layout = conv_.input.layout;
    const auto& [down, across] = conv_.windows;
    const auto bytes = static_cast<std::int64_t>(itemsize(conv_.input.dtype));
    const float padding = conv_.takes_max() ? -HUGE_VALF : 0;
    const Simd::Load load = simd_.loads[static_cast<std::size_t>(conv_.input.dtype)];
    const std::byte* start =
        memory_of(*conv_.input.storage) + bytes * (layout.offset + place.plane / conv_.groups() * layout.strides[0] +
                                                   place.plane % conv_.groups() * layout.strides[1]);
    // The samples of each line that lie within a row of the input.
    struct Inside {
      std::int64_t from, to, position;
    };
    std::vector<Inside> insides;
    insides.reserve(across_.firsts.size());
    for (const std::int64_t first : across_.firsts) {
      const std::int64_t x = place.left * across.stride + first - across.before;
      const auto until = [&](std::int64_t edge) {
        return std::min(across_.length, ceil_div(std::max<std::int64_t>(0, edge - x), across.stride));
      };
      insides.push_back({until(0), until(layout.shape[4]), (x + until(0) * across.stride) * layout.strides[4]});
    }
    // In order, since a load may write past its end.
    for (std::int64_t channel = 0; channel < conv_.channels(); ++channel) {
      for (const std::int64_t first : down_.firsts) {
        for (const auto& [from, to, position] : insides) {
          for (std::int64_t row = 0; row < down_.length; ++row, patch += across_.length) {
            const std::int64_t y = (place.top + row) * down.stride + first - down.before;
            const bool has_samples = y >= 0 && y < layout.shape[3] && from < to;
            if (has_samples) {
              for (std::int64_t i = 0; i < from; ++i) patch[i] = padding;
              load(start + bytes * (channel * layout.strides[2] + y * layout.strides[3] + position),
                   across.stride * layout.strides[4], reinterpret_cast<Word*>(patch + from), to - from);
            }
            for (std::int64_t i = has_samples ? to : 0; i < across_.length; ++i) patch[i] = padding;
          }
        }
      }
    }
    std::fill_n(patch, max_lanes, 0.0F);
  }

  void make_outputs(const Place& place, std::int64_t filter, std::int64_t end, const float* patch, float* totals,
                    Reader& reader) const {
    const std::int64_t height = conv_.windows[0].outputs;
    const std::int64_t width = conv_.windows[1].outputs;
    const std::int64_t rows = std::min(down_.outputs, height - place.top);
    const std::int64_t columns = std::min(across_.outputs, width - place.left);
    const std::size_t adjacent = across_.has_adjacent_taps() ? across_.taps.size() : 1;
    for (std::int64_t count = 0; filter < end; filter += count) {
      count = end - filter >= simd_.filters_at_once ? simd_.filters_at_once : 1;
      const std::int64_t first_weight =
          conv_.weight.layout.offset + (place.plane % conv_.groups() * conv_.filters() + filter) * conv_.depth();
      const float* weights =
          conv_.takes_max() ? nullptr : reinterpret_cast<const float*>(memory_of(*conv_.weight.storage)) + first_weight;
      const Simd::Convolve convolve = conv_.takes_max() ? simd_.max_pool
                                      : count > 1       ? simd_.convolve_filters
                                                        : simd_.convolve_one;
      convolve({offsets_.data(), offsets_.size(), adjacent, weights, static_cast<std::size_t>(pitch_)}, patch, totals,
               (rows - 1) * across_.length + columns);

      for (std::int64_t i = 0; i < count; ++i) {
        Word* own = reinterpret_cast<Word*>(totals) + i * pitch_;
        const std::int64_t first =
            ((place.plane * conv_.filters() + filter + i) * height + place.top) * width + place.left;
        if (columns < width) {
          for (std::int64_t row = 0; row < rows; ++row)
            reader.finish(own + row * across_.length, out_, first + row * width, columns);
          continue;
        }
        for (std::int64_t row = 1; row < rows && across_.length > width; ++row)
          std::memmove(own + row * width, own + row * across_.length, width * sizeof(float));
        reader.finish(own, out_, first, rows * width);
      }
    }
  }

  const Simd& simd_ = simd();
  const Convolution& conv_;
  const Expression& tail_;
  const Operand& out_;
  backend::Box box_;
  PatchAxis across_;
  PatchAxis down_;
  std::int64_t plane_;  // The samples of one channel, for a line of each axis.
  std::int64_t pitch_;  // From one filter's totals to the next one's.
  std::vector<std::int64_t> offsets_;
};

}  // namespace

void Backend::run(const ir::Conv& primitive, const Work& work) {
  const Convolution given = Convolution::of(primitive, work.arrays);
  const Expression& tail = work.expression;
  const Operand& out = work.outputs[0];

  Convolution conv = given;
  std::shared_ptr<backend::Storage> weights;
  if (!conv.takes_max() && (conv.weight.dtype != float32 || !conv.weight.layout.is_dense()))
    conv.weight = dense_copy(*this, given.weight, float32, weights);
  runtime().launch(conv.takes_max() ? "max pool" : "conv", tail,
                   {given.input.storage, given.weight.storage, out.storage}, [&] { Convolver(conv, tail, out).run(); });
}

}  // namespace wgx::cpu
