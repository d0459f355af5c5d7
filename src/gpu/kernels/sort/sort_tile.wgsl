// Ranks a tile's items by an 8-bit digit, stably. Each team of 16 threads has a stretch of the tile, and a word for
// each digit: its upper half counts the team's items so far, and in its lower half the threads that hold that digit
// now set their bit. That tells each how many come before it, as a subgroup's ballots would.
#include gpu/kernels/sort/sort_key.wgsl
const THREADS = ${THREADS}u;
const ITEMS = ${ITEMS}u;
const TILE = THREADS * ITEMS;
const TEAMS = THREADS / 16u;
const DIGITS = ${DIGITS}u;  // How many of the 256 each thread adds up.
alias Total = u32;
fn neutral() -> u32 { return 0u; }
fn combine(a: u32, b: u32) -> u32 { return a + b; }
#include gpu/kernels/scan/scan_threads.wgsl

// The teams' words while ranking, and afterwards the items on their way to their places.
var<workgroup> board: array<atomic<u32>, max(TEAMS * 256u, TILE)>;

// Where a thread's items lie in the tile.
fn item_place(t: u32, item: u32) -> u32 { return t / 16u * 16u * ITEMS + item * 16u + t % 16u; }

// Neighbouring teams keep one digit in different banks.
fn word_of(team: u32, digit: u32) -> u32 { return team * 256u + ((digit ^ (team % 2u * 16u)) & 255u); }

alias Items = array<u32, ITEMS>;

// For this thread's digits, after rank(): where each starts in the tile, and how many items have it.
var<private> digit_starts: array<u32, DIGITS>;
var<private> digit_counts: array<u32, DIGITS>;

// Gives each item's place. Nothing may be using the board, and it is free afterwards.
fn rank(t: u32, digits: Items) -> Items {
#for k in 16
  atomicStore(&board[${k}u * THREADS + t], 0u);
#end
  workgroupBarrier();
  let bit = 1u << (t % 16u);
#for r in ITEMS
  let word${r} = word_of(t / 16u, digits[${r}]);
  atomicAdd(&board[word${r}], bit);
  workgroupBarrier();
  let seen${r} = atomicLoad(&board[word${r}]);
  workgroupBarrier();
  let ahead${r} = seen${r} & (bit - 1u);
  let rank${r} = (seen${r} >> 16u) + countOneBits(ahead${r});
  // Sums commute, so this need not come before the next item's bits.
  if (ahead${r} == 0u) { atomicAdd(&board[word${r}], (countOneBits(seen${r} & 0xffffu) << 16u) - (seen${r} & 0xffffu)); }
#end
  workgroupBarrier();

  let adds_up = t * DIGITS < 256u;
  var total = 0u;
#for d in DIGITS
  var count${d} = 0u;
  if (adds_up) {
#for team in TEAM_COUNT
    count${d} += atomicLoad(&board[word_of(${team}u, t * DIGITS + ${d}u)]) >> 16u;
#end
  }
  digit_counts[${d}] = count${d};
  total += count${d};
#end
  scan_threads(t, total, 0u, false);
  var start = before_span(t) + before_in_span(t);
  if (adds_up) {
#for d in DIGITS
    digit_starts[${d}] = start;
#for team in TEAM_COUNT
    let count${d}_${team} = atomicLoad(&board[word_of(${team}u, t * DIGITS + ${d}u)]) >> 16u;
#end
#for team in TEAM_COUNT
    atomicStore(&board[word_of(${team}u, t * DIGITS + ${d}u)], start);
    start += count${d}_${team};
#end
#end
  }
  workgroupBarrier();
  let places = Items(
#for r in ITEMS
    atomicLoad(&board[word${r}]) + rank${r},
#end
  );
  workgroupBarrier();
  return places;
}

// Puts items on the board, where all threads can read them.
fn post(places: Items, items: Items) {
#for r in ITEMS
  atomicStore(&board[places[${r}]], items[${r}]);
#end
  workgroupBarrier();
}

#if LONG
alias Words = array<Word, ITEMS>;
#else
alias Words = Items;
#end

// Moves values to their places through the board. A thread gets those at `first`, `first` + `step` and so on. The
// caller frees the board with a barrier.
fn exchange(places: Items, words: Words, first: u32, step: u32) -> Words {
#if LONG
#for w in 2
  post(places, Items(
#for r in ITEMS
    words[${r}][${w}],
#end
  ));
#for r in ITEMS
  let half${w}_${r} = atomicLoad(&board[first + ${r}u * step]);
#end
  if (${w} == 0) { workgroupBarrier(); }
#end
  return Words(
#for r in ITEMS
    vec2u(half0_${r}, half1_${r}),
#end
  );
#else
  post(places, words);
  return Words(
#for r in ITEMS
    atomicLoad(&board[first + ${r}u * step]),
#end
  );
#end
}
