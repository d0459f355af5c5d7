// Indices are checked on the device, and nobody waits for the outcome. A kernel notes a bad one in a slot of a Report.
// Its result holds a ticket for that slot, results inherit their inputs' tickets, and reading a result checks them.
#pragma once

#include <array>
#include <bitset>
#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "backend/expression.hpp"
#include "wgx/device_info.hpp"

namespace wgx::backend {

class Backend;

// Slots of zeros. A fault sets the first word of one: a lookup's is its bad index, which is never 0.
class Report {
 public:
  static constexpr std::size_t slots = 1024;
  using Slot = std::array<std::uint32_t, 8>;
  static constexpr std::size_t bytes = slots * sizeof(Slot);

  Report() = default;
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  virtual ~Report() = default;

  [[nodiscard]] virtual const Storage& storage() const = 0;
  // Starts to copy the first slots to the host, behind the work that is queued. It is called once, under the device's
  // mutex.
  virtual void send(std::size_t count) = 0;
  [[nodiscard]] virtual bool has_arrived() const = 0;
  // Waits for the copy.
  virtual std::span<const Slot> words() = 0;
};

// What a slot is about, for the error's message.
struct IndexCheck {
  std::string_view function;  // A literal.
  std::int64_t axis;
  std::int64_t size;
  bool is_signed;
};

// The same for a user's shader, which alone knows what its words mean.
struct ShaderCheck {
  struct Reader {
    virtual ~Reader() = default;
    [[noreturn]] virtual void raise(const Report::Slot& words, const DeviceInfo& device) const = 0;
  };

  std::shared_ptr<const Reader> reader;
  const DeviceInfo* device;
};

using Check = std::variant<IndexCheck, ShaderCheck>;

struct Slot {
  const Storage* report;
  std::uint32_t number;  // Of its first word.
};

// A Report, and what its slots are about.
struct TicketPage;

// A set of slots. The caller holds the device's mutex, except for check().
class Tickets {
 public:
  // Adds a new slot, and gives it.
  Slot issue(Backend& backend, Check check);
  void add(const Tickets& other) {
    if (other.entries_ && other.entries_ != entries_) merge(other);
  }
  [[nodiscard]] bool is_empty() const { return !entries_; }
  // Without the slots of shaders.
  [[nodiscard]] Tickets of_lookups() const;

  // Asks for the outcomes. They arrive no later than data that is asked for after this.
  void send() const;
  // After send(): waits for the outcomes, and raises the first fault.
  void check() const;

 private:
  struct Entry {
    std::shared_ptr<TicketPage> page;
    std::bitset<Report::slots> slots;
  };

  void merge(const Tickets& other);
  static std::optional<std::size_t> first_fault(const Entry& entry);

  // Null if there are none. They change only while they are not shared.
  std::shared_ptr<std::vector<Entry>> entries_;
};

}  // namespace wgx::backend
