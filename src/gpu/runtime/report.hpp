// A Report on a GPU. Its buffers are its own, since WebGPU makes new ones zero.
#pragma once

#include <cstring>
#include <mutex>

#include "backend/tickets.hpp"
#include "gpu/runtime/staging.hpp"
#include "gpu/runtime/stream.hpp"

namespace wgx::webgpu {

class Report final : public backend::Report {
 public:
  Report(Context& context, Stream& stream)
      : stream_(stream), buffer_(context, bytes), staging_(context, bytes, WGPUMapMode_Read) {}

  [[nodiscard]] const backend::Storage& storage() const override { return buffer_; }

  void send(std::size_t count) override {
    words_.resize(count);
    stream_.copy(buffer_.handle(), 0, staging_.handle(), 0, count * sizeof(Slot));
    stream_.flush();
    staging_.request_map();
  }

  [[nodiscard]] bool has_arrived() const override { return staging_.is_ready(); }

  std::span<const Slot> words() override {
    const std::scoped_lock lock(mutex_);
    if (!copied_) std::memcpy(words_.data(), staging_.memory().data(), words_.size() * sizeof(Slot));
    copied_ = true;
    return words_;
  }

 private:
  Stream& stream_;
  OwnBuffer buffer_;
  Staging staging_;
  std::mutex mutex_;
  bool copied_ = false;
  std::vector<Slot> words_;
};

}  // namespace wgx::webgpu
