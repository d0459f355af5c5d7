// The device-wide scan, in one pass. Each workgroup scans a tile and publishes its total, and the last of a group of
// tiles publishes the group's too. A tile then adds up what lies before it: the tiles of its own group and the last,
// and the older groups. No total waits for the one before, and each is always made in the same order.
//
// WebGPU does not promise that other workgroups go on running. So a workgroup looks for a total only so often, and
// then works it out itself ("Decoupled Fallback": Smith, Levien and Owens, 2025).
//
// The kernel defines quad_total(j): the total of elements j to j + 3, from the last of them that starts a row.
#include gpu/kernels/scan/scan_tile.wgsl
const GROUP = THREADS / 2u;  // Tiles, and a whole number of spans. There are at most THREADS groups.

// The header has eight words for the kernel's own use, and the count of tiles taken. Then come planes with a word for
// each tile and group. Only single words are atomic, so a total is published in 16-bit halves, each beside p.stamp,
// which no earlier dispatch had.
@group(0) @binding(${STATES}) var<storage, read_write> states: array<atomic<u32>>;
const TAKEN = 8u;
const HEADER = 32u;
const NONE = 0xffffffffu;

// An entry is a tile, or p.tiles more than a group. Thread `number % THREADS` is the one that looks for it. That
// thread also publishes it, and so is sure to see its own store.
fn publish(entry: u32, total: Total) {
#for w in TOTAL_WORDS
  atomicStore(&states[HEADER + 2u * ${w}u * p.entries + entry], p.stamp | (to_words(total)[${w}] & 0xffffu));
  atomicStore(&states[HEADER + (2u * ${w}u + 1u) * p.entries + entry], p.stamp | (to_words(total)[${w}] >> 16u));
#end
}

struct Sighting { missing: bool, total: Total }

fn peek(entry: u32) -> Sighting {
  var stray = 0u;
  var words = vec4u();
#for w in TOTAL_WORDS
  let low${w} = atomicLoad(&states[HEADER + 2u * ${w}u * p.entries + entry]) ^ p.stamp;
  let high${w} = atomicLoad(&states[HEADER + (2u * ${w}u + 1u) * p.entries + entry]) ^ p.stamp;
  stray |= low${w} | high${w};
  words[${w}] = low${w} | (high${w} << 16u);
#end
  return Sighting(stray > 0xffffu, from_words(words));
}

struct Verdict { missing: u32, before: Before }

var<workgroup> first_missing: atomic<u32>;
var<workgroup> verdict: Verdict;
var<workgroup> taken: u32;

// GPUs start workgroups in order, or nearly. A software adapter does not, so there they take tiles from a counter.
fn take_tile(t: u32, workgroup_number: u32) -> u32 {
  if (t == 0u) { atomicStore(&first_missing, NONE); }
#if COUNTS_TILES
  if (t == 0u) {
    let tile = atomicAdd(&states[TAKEN], 1u);
    if (tile + 1u == p.tiles) { atomicStore(&states[TAKEN], 0u); }
    taken = tile;
  }
  return workgroupUniformLoad(&taken);
#else
  return workgroup_number;
#end
}

// Adds up the row that element j lies in, over the tiles from `start` to `end` and, `with_older`, the groups before
// those. The far part of the result has all the whole groups.
fn look(t: u32, j: u32, start: u32, end: u32, with_older: bool, patience: u32) -> Verdict {
  let row_start = (j - min(j, since(j))) / TILE;
  let tile = start + (t - start) % THREADS;
  var recent = Sighting(tile >= row_start && tile < end, neutral());
  var older = Sighting(with_older && t >= row_start / GROUP && t < start / GROUP, neutral());
  for (var looks = 0u; looks <= patience && (recent.missing || older.missing); looks++) {
    // Both are in flight together. One that is not wanted repeats the other.
    let first = peek(select(p.tiles + t, tile, recent.missing));
    let second = peek(select(tile, p.tiles + t, older.missing));
    if (recent.missing) { recent = first; }
    if (older.missing) { older = second; }
  }
  if (recent.missing || older.missing) { atomicMin(&first_missing, select(p.tiles + t, tile, recent.missing)); }
  workgroupBarrier();
  totals[t] = older.total;
  scan_threads(t, recent.total, t % GROUP, true);
  if (t == 0u) {
    var groups = neutral();
    for (var g = row_start / GROUP; with_older && g < start / GROUP; g++) { groups = combine(groups, totals[g]); }
    // What is left at the end of the half that has the last whole group.
    let last = span_totals[select(SPANS, SPANS / 2u, end / GROUP % 2u == 1u)];
    let in_group = select(before_span(end % THREADS), neutral(), end % GROUP < SPAN);
    let in_span = before_in_span(end % THREADS);
    verdict = Verdict(atomicExchange(&first_missing, NONE), Before(in_span, in_group, combine(groups, last)));
  }
  return workgroupUniformLoad(&verdict);
}

fn publish_tile(t: u32, tile: u32, own: Total) {
  if (p.chained != 0u && tile >= p.silent_tiles && t == tile % THREADS) { publish(tile, own); }
}

// Gives what comes before the tile in its first row. It overwrites what scan_tile left.
fn before_tile(t: u32, tile: u32) -> Before {
  var before = Before(neutral(), neutral(), neutral());
  if (p.chained == 0u) { return before; }
  // The group whose total has to be made first, if any.
  var group = select(NONE, tile / GROUP, tile >= p.silent_tiles && tile % GROUP == GROUP - 1u);
  var patience = p.patience;
  loop {
    let is_own = group == NONE;
    let start = select(group, max(tile / GROUP, 1u) - 1u, is_own) * GROUP;
    let end = select(start + GROUP, tile, is_own);
    let found = look(t, end * TILE - u32(!is_own), start, end, is_own, patience);
    if (found.missing == NONE) {
      before = found.before;
      if (is_own) { break; }
      if (t == group) { publish(p.tiles + group, before.far); }
      group = NONE;
      continue;
    }
    patience = 0u;
    if (found.missing >= p.tiles) {
      group = found.missing - p.tiles;
      continue;
    }
    for (var quad = t; quad < QUADS * THREADS; quad += THREADS) { totals[slot(quad)] = quad_total(found.missing * TILE + 4u * quad); }
    let redone = scan_tile(t, found.missing);
    if (t == found.missing % THREADS) { publish(found.missing, redone); }
  }
  return before;
}
