// How the workgroups of one tile hand their parts to the last of them, which merges them in a fixed order. WGSL does not
// order atomics between workgroups, so a word holds 16 bits and a mark, and the last asks until it has seen every mark.
// Those words have all been written by then, so it waits for no workgroup. It leaves zeros behind.
@group(0) @binding(${MEETING}) var<storage, read_write> meeting: array<atomic<u32>>;
const MARK = 0x10000u;
var<workgroup> arrived: u32;

fn place_of(kept: u32, split: u32) -> u32 { return p.tiles + (kept * p.splits + split) * PART_WORDS * 2u; }

fn leave_word(at: u32, word: u32) {
  atomicStore(&meeting[at], (word & 0xffffu) | MARK);
  atomicStore(&meeting[at + 1u], (word >> 16u) | MARK);
}

fn leave(kept: u32, split: u32, own: One) {
  if (kept >= p.kept) { return; }
#for w in WORDS
  leave_word(place_of(kept, split) + 2u * ${w}u, to_words(own.total)[${w}]);
#end
#if POSITION
  leave_word(place_of(kept, split) + 2u * ${WORDS}u, own.at);
#end
}

fn hand_over(kept: u32, split: u32, part: Part) {
#if ALONG_ROWS
  leave(kept, split, part.r0);
#else
#for k in 4
  leave(kept + ${k}u, split, part.r${k});
#end
#end
}

fn is_last_to_arrive(tile: u32, t: u32) -> bool {
  storageBarrier();
  if (t == 0u) {
    arrived = atomicAdd(&meeting[tile], 1u) + 1u;
    if (arrived == p.splits) { atomicStore(&meeting[tile], 0u); }
  }
  return workgroupUniformLoad(&arrived) == p.splits;
}

// The words of a total, and a position.
struct Halves { low: vec4u, high: vec4u, at: vec2u }

// Gives whether it is whole.
fn ask(at: u32, seen: ptr<function, Halves>) -> bool {
  var marks = MARK;
#for w in WORDS
  (*seen).low[${w}] = atomicLoad(&meeting[at + 2u * ${w}u]);
  (*seen).high[${w}] = atomicLoad(&meeting[at + 2u * ${w}u + 1u]);
  marks &= (*seen).low[${w}] & (*seen).high[${w}];
#end
#if POSITION
  (*seen).at = vec2u(atomicLoad(&meeting[at + 2u * ${WORDS}u]), atomicLoad(&meeting[at + 2u * ${WORDS}u + 1u]));
  marks &= (*seen).at.x & (*seen).at.y;
#end
  return marks != 0u;
}

fn take_over(kept: u32, lane: u32) -> Part {
  let lanes = 1u << p.lane_bits;
  var part = Part(neutral(), neutral(), neutral(), neutral());
  for (var split = lane; split < p.splits; split += lanes * WIDTH) {
#for k in 4
#if ALONG_ROWS
    let whose${k} = vec2u(kept, split + ${k}u * lanes);
#else
    let whose${k} = vec2u(kept + ${k}u, split);
#end
    let exists${k} = all(whose${k} < vec2u(p.kept, p.splits));
    var seen${k} = Halves();
#end
    for (var is_whole = false; !is_whole;) {
      is_whole = true;
#for k in 4
      // With no branch, all the questions are on their way at once.
      is_whole &= ask(select(0u, place_of(whose${k}.x, whose${k}.y), exists${k}), &seen${k}) | !exists${k};
#end
    }
#for k in 4
    let words${k} = (seen${k}.low & vec4u(0xffffu)) | (seen${k}.high << vec4u(16u));
    let one${k} = one_of(from_words(words${k}), (seen${k}.at.x & 0xffffu) | (seen${k}.at.y << 16u));
    if (exists${k}) {
      part.r${k} = merge_one(part.r${k}, one${k});
      for (var w = 0u; w < 2u * PART_WORDS; w++) { atomicStore(&meeting[place_of(whose${k}.x, whose${k}.y) + w], 0u); }
    }
#end
  }
  return part;
}
