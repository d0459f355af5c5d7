// One step of Conway's Game of Life, on a square board whose edges wrap. docs/tool.md runs it.
@group(0) @binding(0) var<storage> now: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;
override size: u32;

@compute @workgroup_size(8, 8)
fn life(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= vec2u(size))) { return; }
  var around = 0u;  // With the cell itself.
  for (var k = 0u; k < 9; k++) {
    around += now[(id.y + size + k / 3 - 1) % size * size + (id.x + size + k % 3 - 1) % size];
  }
  let at = id.y * size + id.x;
  next[at] = u32(around == 3 || (around == 4 && now[at] == 1));
}
