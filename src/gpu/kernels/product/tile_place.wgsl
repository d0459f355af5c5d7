// Which tile a workgroup makes: see product/plan.hpp.
  const BAND = 8u;  // Rows of tiles that run together, and so share B in the cache.
  let group = group_number(id, grid);
  // A plane is one matrix of the batch, for one part of k.
  let plane = group / (p.tiles_m * p.tiles_n);
  if (plane >= p.planes) { return; }
  let number = group - plane * p.tiles_m * p.tiles_n;
  let band = number / (BAND * p.tiles_n) * BAND;
  let in_band = number - band * p.tiles_n;
  let band_height = min(BAND, p.tiles_m - band);
  let corner = vec2u(band + in_band % band_height, in_band / band_height) * vec2u(${SIZE0}u, ${SIZE1}u);
  let first_k = plane / p.batches * p.chunk;
