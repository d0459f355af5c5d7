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
      : stream_(stream), buffer_(context, sizeof(Words)), staging_(context, sizeof(Words), WGPUMapMode_Read) {}

  [[nodiscard]] const backend::Storage& storage() const override { return buffer_; }

  void send() override {
    stream_.copy(buffer_.handle(), 0, staging_.handle(), 0, sizeof(Words));
    stream_.flush();
    staging_.request_map();
  }

  [[nodiscard]] bool has_arrived() const override { return staging_.is_ready(); }

  const Words& words() override {
    const std::scoped_lock lock(mutex_);
    if (!copied_) std::memcpy(words_.data(), staging_.memory().data(), sizeof(Words));
    copied_ = true;
    return words_;
  }

 private:
  Stream& stream_;
  OwnBuffer buffer_;
  Staging staging_;
  std::mutex mutex_;
  bool copied_ = false;
  Words words_{};
};

}  // namespace wgx::webgpu
