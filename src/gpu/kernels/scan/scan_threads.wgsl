// A scan across one workgroup: of each span of threads, and then of the spans, both from left to right. It needs
// THREADS, Total, neutral() and combine().
const SPAN = 16u;
const SPANS = THREADS / SPAN;
// By place in the span, and then by span. The gap spreads both ways of going through it over the banks.
var<workgroup> handed: array<array<Total, SPANS + 1u>, SPAN>;
// The last is for all of them.
var<workgroup> span_totals: array<Total, SPANS + 1u>;
var<workgroup> reach_of: array<array<u32, SPANS + 1u>, SPAN>;

// With rows, `own` is of the thread's last row, which goes back into `reach` other threads. Two calls need a barrier
// between them.
fn scan_threads(t: u32, own: Total, reach: u32, has_rows: bool) {
  handed[t % SPAN][t / SPAN] = own;
  if (has_rows) { reach_of[t % SPAN][t / SPAN] = reach; }
  workgroupBarrier();
  if (t < SPANS) {
    var run = neutral();
    for (var place = 0u; place < SPAN; place++) {
      let more = handed[place][t];
      handed[place][t] = run;
      run = select(more, combine(run, more), !has_rows || reach_of[place][t] > 0u);
    }
    span_totals[t] = run;
  }
  workgroupBarrier();
  if (t == 0u) {
    var run = neutral();
    for (var span = 0u; span < SPANS; span++) {
      let more = span_totals[span];
      span_totals[span] = run;
      run = select(more, combine(run, more), !has_rows || reach_of[SPAN - 1u][span] >= SPAN);
    }
    span_totals[SPANS] = run;
  }
  workgroupBarrier();
}

// After it: what the row that enters thread t has in the threads before it in its span, and what the row that enters
// that span has in those before.
fn before_in_span(t: u32) -> Total { return handed[t % SPAN][t / SPAN]; }
fn before_span(t: u32) -> Total { return span_totals[t / SPAN]; }
