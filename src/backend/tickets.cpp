#include "backend/tickets.hpp"

#include <algorithm>
#include <bit>

#include "backend/backend.hpp"
#include "core/fail.hpp"

namespace wgx::backend {

struct TicketPage {
  std::unique_ptr<Report> report;
  std::vector<IndexCheck> checks;
  bool sent = false;

  void send() {
    if (!sent) report->send();
    sent = true;
  }
};

Slot Tickets::issue(Backend& backend, const IndexCheck& check) {
  std::shared_ptr<TicketPage>& page = backend.ticket_page;
  // A full page is sent though nobody has asked, so that sets can drop it and stay small in a loop that never reads.
  if (page && page->checks.size() == std::tuple_size_v<Report::Words>) page->send();
  if (!page || page->sent) page = std::make_shared<TicketPage>(TicketPage{backend.runtime().new_report()});
  const auto number = static_cast<std::uint32_t>(page->checks.size());
  page->checks.push_back(check);
  Tickets one;
  one.entries_ = std::make_shared<const std::vector<Entry>>(1, Entry{page, std::uint64_t{1} << number});
  add(one);
  return {&page->report->storage(), number};
}

std::optional<std::size_t> Tickets::first_fault(const Entry& entry) {
  const Report::Words& words = entry.page->report->words();
  for (std::uint64_t slots = entry.slots; slots != 0; slots &= slots - 1) {
    if (words[std::countr_zero(slots)] != 0) return std::countr_zero(slots);
  }
  return {};
}

void Tickets::merge(const Tickets& other) {
  if (!entries_) {
    entries_ = other.entries_;
    return;
  }
  std::vector<Entry> all = *entries_;
  for (const Entry& entry : *other.entries_) {
    const auto found = std::ranges::find(all, entry.page, &Entry::page);
    if (found == all.end()) {
      all.push_back(entry);
    } else {
      found->slots |= entry.slots;
    }
  }
  // Of the outcomes that are known, only the first fault matters.
  bool faulty = false;
  std::erase_if(all, [&](const Entry& entry) {
    if (faulty || !entry.page->sent || !entry.page->report->has_arrived()) return faulty;
    faulty = first_fault(entry).has_value();
    return !faulty;
  });
  entries_ = all.empty() ? nullptr : std::make_shared<const std::vector<Entry>>(std::move(all));
}

void Tickets::send() const {
  if (!entries_) return;
  for (const Entry& entry : *entries_) entry.page->send();
}

void Tickets::check() const {
  if (!entries_) return;
  for (const Entry& entry : *entries_) {
    const std::optional<std::size_t> slot = first_fault(entry);
    if (!slot) continue;
    const IndexCheck& about = entry.page->checks[*slot];
    const std::uint32_t word = entry.page->report->words()[*slot];
    const std::int64_t index = about.is_signed ? std::int64_t{static_cast<std::int32_t>(word)} : word;
    // 64-bit indices saturate on their way into a kernel.
    const char* beyond = index == INT32_MAX ? " or more" : index == INT32_MIN ? " or less" : "";
    fail<IndexError>(about.function, "index {}{} is out of range for axis {} of size {}{}", index, beyond, about.axis,
                     about.size,
                     index < 0 && index >= -about.size ? ": here, negative indices do not count from the end" : "");
  }
}

}  // namespace wgx::backend
