// Indices are checked on the device, and nobody waits for the outcome. A kernel notes a bad one in a slot of a Report.
// Its result holds a ticket for that slot, results inherit their inputs' tickets, and reading a result checks them.
#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "backend/expression.hpp"

namespace wgx::backend {

class Backend;

// Slots that start as 0, which is never a bad index.
class Report {
 public:
  using Words = std::array<std::uint32_t, 64>;

  Report() = default;
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  virtual ~Report() = default;

  [[nodiscard]] virtual const Storage& storage() const = 0;
  // Starts the copy to the host, behind the work that is queued. It is called once, under the device's mutex.
  virtual void send() = 0;
  [[nodiscard]] virtual bool has_arrived() const = 0;
  // Waits for the copy.
  virtual const Words& words() = 0;
};

// What a slot is about, for the error's message.
struct IndexCheck {
  std::string_view function;  // A literal.
  std::int64_t axis;
  std::int64_t size;
  bool is_signed;
};

struct Slot {
  const Storage* report;
  std::uint32_t number;
};

// A Report, and what its slots are about.
struct TicketPage;

// A set of slots. The caller holds the device's mutex, except for check().
class Tickets {
 public:
  // Adds a new slot, and gives it.
  Slot issue(Backend& backend, const IndexCheck& check);
  void add(const Tickets& other) {
    if (other.entries_ && other.entries_ != entries_) merge(other);
  }
  [[nodiscard]] bool is_empty() const { return !entries_; }

  // Asks for the outcomes. They arrive no later than data that is asked for after this.
  void send() const;
  // After send(): waits for the outcomes, and raises IndexError if an index was bad.
  void check() const;

 private:
  struct Entry {
    std::shared_ptr<TicketPage> page;
    std::uint64_t slots;  // A bit for each.
  };

  void merge(const Tickets& other);
  static std::optional<std::size_t> first_fault(const Entry& entry);

  std::shared_ptr<const std::vector<Entry>> entries_;  // Null if there are none.
};

}  // namespace wgx::backend
