#include "backend/tickets.hpp"

#include <algorithm>
#include <mutex>

#include "backend/backend.hpp"
#include "core/fail.hpp"

namespace wgx::backend {

struct TicketPage {
  explicit TicketPage(std::unique_ptr<Report> report) : report(std::move(report)) {}

  std::unique_ptr<Report> report;
  std::vector<Check> checks;
  std::bitset<Report::slots> lookups;
  // Known once it has arrived.
  std::once_flag is_read;
  std::bitset<Report::slots> faults;
  bool sent = false;

  void send() {
    if (!sent) report->send(checks.size());
    sent = true;
  }
};

Slot Tickets::issue(Backend& backend, Check check) {
  std::shared_ptr<TicketPage>& page = backend.ticket_page;
  // A full page is sent though nobody has asked, so that sets can drop it and stay small in a loop that never reads.
  if (page && page->checks.size() == Report::slots) page->send();
  if (!page || page->sent) page = std::make_shared<TicketPage>(backend.runtime().new_report());
  const std::size_t number = page->checks.size();
  page->lookups[number] = std::holds_alternative<IndexCheck>(check);
  page->checks.push_back(std::move(check));
  if (entries_.use_count() == 1 && entries_->back().page == page) {
    entries_->back().slots.set(number);
  } else {
    Tickets one;
    one.entries_ = std::make_shared<std::vector<Entry>>(1, Entry{page, std::bitset<Report::slots>().set(number)});
    add(one);
  }
  return {&page->report->storage(), static_cast<std::uint32_t>(number * std::tuple_size_v<Report::Slot>)};
}

Tickets Tickets::of_lookups() const {
  if (!entries_) return {};
  std::vector<Entry> kept;
  for (const auto& [page, slots] : *entries_) {
    if ((slots & page->lookups).any()) kept.push_back({page, slots & page->lookups});
  }
  Tickets result;
  if (!kept.empty()) result.entries_ = std::make_shared<std::vector<Entry>>(std::move(kept));
  return result;
}

std::optional<std::size_t> Tickets::first_fault(const Entry& entry) {
  TicketPage& page = *entry.page;
  const std::span<const Report::Slot> words = page.report->words();
  std::call_once(page.is_read, [&] {
    for (std::size_t slot = 0; slot < page.checks.size(); ++slot) page.faults[slot] = words[slot][0] != 0;
  });
  const auto faults = page.faults & entry.slots;
  for (std::size_t slot = 0; faults.any(); ++slot) {
    if (faults[slot]) return slot;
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
  entries_ = all.empty() ? nullptr : std::make_shared<std::vector<Entry>>(std::move(all));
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
    const Report::Slot& words = entry.page->report->words()[*slot];
    if (const auto* shader = std::get_if<ShaderCheck>(&entry.page->checks[*slot]))
      shader->reader->raise(words, *shader->device);
    const auto& about = std::get<IndexCheck>(entry.page->checks[*slot]);
    const std::uint32_t word = words[0];
    const std::int64_t index = about.is_signed ? std::int64_t{static_cast<std::int32_t>(word)} : word;
    // 64-bit indices saturate on their way into a kernel.
    const char* beyond = index == INT32_MAX ? " or more" : index == INT32_MIN ? " or less" : "";
    fail<IndexError>(about.function, "index {}{} is out of range for axis {} of size {}{}", index, beyond, about.axis,
                     about.size,
                     index < 0 && index >= -about.size ? ": here, negative indices do not count from the end" : "");
  }
}

}  // namespace wgx::backend
