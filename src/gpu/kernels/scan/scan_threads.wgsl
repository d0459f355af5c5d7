// A scan across one workgroup. It needs THREADS, Total and combine().
var<workgroup> handed: array<array<Total, THREADS>, 2>;

// Gives the total of the threads before `t`, or rubbish for the first. A total goes back `reach` threads at most,
// which is how a scan stops at the start of a row. Two calls need a barrier between them.
fn scan_threads(t: u32, own: Total, reach: u32) -> Total {
  var total = own;
#for round in THREAD_ROUNDS
  handed[${round}u % 2u][t] = total;
  workgroupBarrier();
#for m in 3
  {
    let back = (${m}u + 1u) << (2u * ${round}u);
    total = select(total, combine(handed[${round}u % 2u][(t - back) % THREADS], total), back <= reach);
  }
#end
#end
  handed[${THREAD_ROUNDS}u % 2u][t] = total;
  workgroupBarrier();
  return handed[${THREAD_ROUNDS}u % 2u][(t - 1u) % THREADS];
}
