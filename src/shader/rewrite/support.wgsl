// What every rewritten shader has beside the user's code. The math library needs `p.zero`.
struct wgx_Grid {
  first_workgroup: vec3u,  // A grid over the device's limit runs in parts.
  zero: u32,
  workgroups: vec3u,
  slot: u32,
  // A thread is spare if it is past this one, or past `last_local` in the last workgroup along x.
  last_thread: vec3u,
  last_local: u32,
  // WebGPU binds whole words. Each buffer that ends in the middle of one has its bit here.
  padded_buffers: u32,
}
@group(0) @binding(${GRID}) var<uniform> p: wgx_Grid;

var<private> wgx_thread: vec3u;
var<private> wgx_is_spare: bool;
// The thread's first fault: its site, the index and the length. See faults.hpp.
var<private> wgx_fault: vec3u;

#if SPARES_RUN
var<private> wgx_turns_since_fault: u32;

// A spare thread goes on after its fault. But a loop may never end for the 0 that it loaded, so at last the fault counts.
fn wgx_gives_up() -> bool {
  wgx_turns_since_fault += u32(wgx_fault.x != 0u);
  wgx_is_spare &= wgx_turns_since_fault < ${SPARE_TURNS}u;
  return (wgx_fault.x != 0u) & !wgx_is_spare;
}
#else
fn wgx_gives_up() -> bool { return wgx_fault.x != 0u; }
#end

#if REPORTS
@group(0) @binding(${REPORT}) var<storage, read_write> wgx_report: array<atomic<u32>>;

fn wgx_note(is_fine: bool, fault: vec3u) -> bool {
  wgx_fault = select(fault, wgx_fault, is_fine | (wgx_fault.x != 0u));
  return is_fine;
}

fn wgx_at(index: u32, length: u32, site: u32) -> u32 {
#if SPARES_RUN
  // This index is only clamped, so it is a fault in a spare thread too.
  wgx_fault.x = select(wgx_fault.x, 0u, wgx_is_spare & (index >= length));
  wgx_is_spare &= index < length;
#end
  wgx_note(index < length, vec3u(site, index, length));
  return index;
}

fn wgx_finish() {
#if COUNTS_TURNS
  // Mesa's software adapter may give a thread only so many turns, after which each loop ends after one.
  var turns = p.zero;
  loop {
    turns++;
    if (turns == 2u + p.zero * turns) { break; }
  }
  if (turns != 2u) { wgx_fault = vec3u(${OUT_OF_TURNS}u); }
#end
  if ((wgx_fault.x != 0u) & !wgx_is_spare) {
    if (atomicExchange(&wgx_report[p.slot], 1u) == 0u) {
#for i in 3
      atomicStore(&wgx_report[p.slot + 1u + ${i}u], wgx_fault[${i}]);
      atomicStore(&wgx_report[p.slot + 4u + ${i}u], wgx_thread[${i}]);
#end
    }
  }
}
#else
fn wgx_finish() {}
#end

#if PRINTS
// See printing.hpp.
struct wgx_Printed {
  count: atomic<u32>,
  carries: atomic<u32>,
  words: array<u32>,
}
@group(0) @binding(${PRINTED}) var<storage, read_write> wgx_printed: wgx_Printed;

// Where the values of a new line go, or 0 if it is dropped.
fn wgx_new_line(format: u32) -> u32 {
  var at = 0u;
  if (!wgx_is_spare) {
    let line = atomicAdd(&wgx_printed.count, 1u);
    if (line == 0xffffffffu) { atomicAdd(&wgx_printed.carries, 1u); }
    if ((line < ${MOST_LINES}u) & (atomicLoad(&wgx_printed.carries) == 0u)) {
      at = line * ${LINE_WORDS}u + 4u;
      wgx_printed.words[at - 4u] = format;
#for i in 3
      wgx_printed.words[at - 3u + ${i}u] = wgx_thread[${i}];
#end
    }
  }
  return at;
}
#end
