/* The kernels into which a loop's leaf is inlined. `Leaf` has the types `environment`, `shifts` and `partial`,
 * and the functions `run`, `combine` and `take_sums`. */
namespace {

#define PRAGMACC_KERNEL(name)                                                                                \
  __global__ void name(const typename Leaf::environment environment, const typename Leaf::shifts shifts,     \
                       const pragmacc_domain domain)
/* Left alone, nvcc saves registers to make room for more threads, and so has few of a thread's loads under way.
 * Toolkits before 12.4 cannot be told otherwise. */
#ifdef __maxnreg__
#define PRAGMACC_FREE_REGISTERS __maxnreg__(255)
#else
#define PRAGMACC_FREE_REGISTERS
#endif
#define PRAGMACC_RUN(box, partial) Leaf::run(&environment, shifts.to, domain, box, partial)

/* A launch counts its points in 32 bits. This one is `step` points along `loop` from the thread's first. */
PRAGMACC_DEVICE pragmacc_box pragmacc_point(const pragmacc_domain &domain, const unsigned *at, int loop, int step) {
  pragmacc_box box = {{domain.first[0] + at[0], domain.first[1] + at[1], domain.first[2] + at[2]},
                      {1, 1, 1}, 0, step};
  box.origin = box.first[loop];
  box.first[loop] += step;
  return box;
}

PRAGMACC_DEVICE pragmacc_box pragmacc_point(const pragmacc_domain &domain, long i, long j, long k) {
  return {{domain.first[0] + i, domain.first[1] + j, domain.first[2] + k}, {1, 1, 1}, 0, 0};
}

/* Neighbours in x touch neighbouring elements. A thread's own points lie along the slowest axis, where they
 * share what they load; in one dimension they lie a block apart. */
template <class Leaf, int depth, int x, int y, int z, int repeat> PRAGMACC_KERNEL(PRAGMACC_FREE_REGISTERS pragmacc_points) {
  constexpr int slowest = depth == 1 ? x : depth == 2 ? y : z;
  const int step = depth == 1 ? blockDim.x : 1;
  unsigned at[3];
  at[x] = blockIdx.x * blockDim.x * (depth == 1 ? repeat : 1) + threadIdx.x - (depth == 1 ? 0 : domain.idle);
  at[y] = depth < 2 ? 0 : (blockIdx.y * blockDim.y + threadIdx.y) * (depth == 2 ? repeat : 1);
  at[z] = depth < 3 ? 0 : (blockIdx.z * blockDim.z + threadIdx.z) * repeat;
  if (at[0] >= (unsigned)domain.count[0] || (depth > 1 && at[1] >= (unsigned)domain.count[1]) ||
      (depth > 2 && at[2] >= (unsigned)domain.count[2]))
    return;
  if (repeat == 1 || at[slowest] + (repeat - 1) * step < (unsigned)domain.count[slowest]) {
#pragma unroll
    for (int point = 0; point < repeat; point++) PRAGMACC_RUN(pragmacc_point(domain, at, slowest, point * step), 0);
  } else {
#pragma unroll 1
    for (; at[slowest] < (unsigned)domain.count[slowest]; at[slowest] += step)
      PRAGMACC_RUN(pragmacc_point(domain, at, slowest, 0), 0);
  }
}

/* The leaf runs a thread's whole tile, from its first point. */
template <class Leaf, int x, int y, int z> PRAGMACC_KERNEL(pragmacc_panels) {
  long at[3];
  at[x] = blockIdx.x * PRAGMACC_PANEL_SIDE + threadIdx.x;
  at[y] = blockIdx.y * PRAGMACC_PANEL_SIDE + threadIdx.y;
  at[z] = blockIdx.z;
  PRAGMACC_RUN(pragmacc_point(domain, at[0], at[1], at[2]), 0);
}

template <class T> PRAGMACC_DEVICE T pragmacc_shuffle_down(const T &value, int gap) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  T shuffled;
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned &word : words) word = __shfl_down_sync(0xffffffff, word, gap);
  memcpy(&shuffled, words, sizeof value);
  return shuffled;
}

/* Neighbours first, then neighbouring pairs, so the order of the first `lanes` values is kept. The first lane
 * gets the result. */
template <class Leaf> PRAGMACC_DEVICE void pragmacc_fold_warp(typename Leaf::partial &value, long lanes) {
  const int lane = threadIdx.x % PRAGMACC_WARP;
#pragma unroll
  for (int gap = 1; gap < PRAGMACC_WARP; gap *= 2) {
    const typename Leaf::partial later = pragmacc_shuffle_down(value, gap);
    if (lane + gap < lanes) Leaf::combine(&value, &later);
  }
}

/* Takes a value from the first lane of each of the first `warps` warps. */
template <class Leaf>
PRAGMACC_DEVICE void pragmacc_fold_block(const typename Leaf::partial &value, long warps,
                                         typename Leaf::partial *result) {
  __shared__ typename Leaf::partial of_warp[PRAGMACC_FOLDING_THREADS / PRAGMACC_WARP];
  if (threadIdx.x % PRAGMACC_WARP == 0) of_warp[threadIdx.x / PRAGMACC_WARP] = value;
  __syncthreads();
  if (threadIdx.x != 0) return;
  typename Leaf::partial total = value;
  for (int warp = 1; warp < warps; warp++) Leaf::combine(&total, &of_warp[warp]);
  *result = total;
}

/* Moves on through the inner loops, and from their ends to the next outer iteration. */
template <int depth> PRAGMACC_DEVICE void pragmacc_advance(long *at, const pragmacc_domain &domain, long points) {
  at[depth - 1] += points;
#pragma unroll
  for (int loop = depth - 1; loop > 0; loop--)
    if (at[loop] >= domain.count[loop]) {
      at[loop - 1] += at[loop] / domain.count[loop];
      at[loop] %= domain.count[loop];
    }
}

#define PRAGMACC_ARGUMENTS                                                                                   \
  const typename Leaf::environment &environment, const typename Leaf::shifts &shifts, const pragmacc_domain &domain

/* These fold a warp's `count` points, which start at `at`. Here each lane first combines every 32nd. */
template <class Leaf, int depth>
PRAGMACC_DEVICE void pragmacc_fold_in_any_order(PRAGMACC_ARGUMENTS, long *at, int count, typename Leaf::partial &total) {
  const int lane = threadIdx.x % PRAGMACC_WARP;
  typename Leaf::partial next = {};
  pragmacc_advance<depth>(at, domain, lane);
  if (lane < count) PRAGMACC_RUN(pragmacc_point(domain, at[0], at[1], at[2]), &total);
#pragma unroll 4
  for (int point = lane + PRAGMACC_WARP; point < count; point += PRAGMACC_WARP) {
    pragmacc_advance<depth>(at, domain, PRAGMACC_WARP);
    PRAGMACC_RUN(pragmacc_point(domain, at[0], at[1], at[2]), &next);
    Leaf::combine(&total, &next);
  }
  pragmacc_fold_warp<Leaf>(total, count);
}

/* Each lane combines a few neighbours, and the warp then folds those. More would scatter its loads. */
template <class Leaf, int depth>
PRAGMACC_DEVICE void pragmacc_fold_in_order(PRAGMACC_ARGUMENTS, long *at, int count, typename Leaf::partial &total) {
  constexpr int neighbours = 4;
  const int first = threadIdx.x % PRAGMACC_WARP * neighbours;
  pragmacc_advance<depth>(at, domain, first);
  for (int left = count; left > 0; left -= neighbours * PRAGMACC_WARP) {
    typename Leaf::partial own = {}, next = {};
#pragma unroll
    for (int i = 0; i < neighbours; i++) {
      if (first + i < left) PRAGMACC_RUN(pragmacc_point(domain, at[0], at[1], at[2]), i ? &next : &own);
      if (first + i < left && i > 0) Leaf::combine(&own, &next);
      pragmacc_advance<depth>(at, domain, i + 1 < neighbours ? 1 : neighbours * (PRAGMACC_WARP - 1) + 1);
    }
    pragmacc_fold_warp<Leaf>(own, pragmacc_min((left + neighbours - 1) / neighbours, PRAGMACC_WARP));
    if (left == count)
      total = own;
    else
      Leaf::combine(&total, &own);
  }
}

/* The first phase of a reduction. A warp takes `rounds` neighbouring points for each of its lanes. */
template <class Leaf, int depth, bool commutes> PRAGMACC_KERNEL(pragmacc_folding) {
  const long for_warp = domain.rounds * PRAGMACC_WARP;
  const long outer = blockIdx.x / (unsigned)domain.blocks * domain.unit;
  const long start = blockIdx.x % (unsigned)domain.blocks * domain.rounds * PRAGMACC_FOLDING_THREADS;
  const long in_block = pragmacc_min(
      pragmacc_min(domain.unit, domain.count[0] - outer) * domain.count[1] * domain.count[2] - start,
      domain.rounds * PRAGMACC_FOLDING_THREADS);
  const long before = threadIdx.x / PRAGMACC_WARP * for_warp;
  const int own = pragmacc_max(pragmacc_min(in_block - before, for_warp), 0);
  long at[3] = {outer, 0, 0};
  typename Leaf::partial total = {};
  pragmacc_advance<depth>(at, domain, start + before);
  if constexpr (commutes)
    pragmacc_fold_in_any_order<Leaf, depth>(environment, shifts, domain, at, own, total);
  else
    pragmacc_fold_in_order<Leaf, depth>(environment, shifts, domain, at, own, total);
  pragmacc_fold_block<Leaf>(total, (in_block + for_warp - 1) / for_warp,
                            (typename Leaf::partial *)domain.partials + domain.first_slot + blockIdx.x);
}

/* Floating-point sums follow the processor's tree, so their bits do not depend on where they run. The outer
 * iterations are cut into blocks of `unit`. Along each row of a block, whole rounds of points go to the lanes,
 * and the rest to one more total. An empty box gives the partial result that these start from. */

template <int depth> PRAGMACC_DEVICE long pragmacc_points_in_lanes(long row) {
  return depth == 1 && row < PRAGMACC_SHORTEST_LANES ? 0 : row - row % PRAGMACC_SUM_LANES;
}

/* The first of the lanes gets their total. Every thread of the warp takes part. */
template <class Leaf> PRAGMACC_DEVICE void pragmacc_fold_lanes(typename Leaf::partial &lanes) {
#pragma unroll
  for (int half = PRAGMACC_SUM_LANES / 2; half > 0; half /= 2) {
    const typename Leaf::partial later = pragmacc_shuffle_down(lanes, half);
    Leaf::combine(&lanes, &later);
  }
}

/* A light loop with no others around it keeps each lane in a thread's registers. */
template <class Leaf> PRAGMACC_KERNEL(PRAGMACC_FREE_REGISTERS pragmacc_lanes) {
  constexpr int ahead = sizeof(typename Leaf::partial) <= 16 ? 16 : 4;
  const long thread = (long)blockIdx.x * blockDim.x + threadIdx.x, block = thread / PRAGMACC_SUM_LANES;
  const long first = block * domain.unit, count = pragmacc_max(pragmacc_min(domain.unit, domain.count[0] - first), 0);
  const long lane = thread % PRAGMACC_SUM_LANES, rounds = pragmacc_points_in_lanes<1>(count) / PRAGMACC_SUM_LANES;
  typename Leaf::partial lanes = {}, next = {};
  PRAGMACC_RUN(pragmacc_box{}, &lanes);
  typename Leaf::partial total = lanes;
  int round = 0;
  for (typename Leaf::partial terms[ahead]; round + ahead <= rounds; round += ahead) {
#pragma unroll
    for (int i = 0; i < ahead; i++)
      PRAGMACC_RUN(pragmacc_point(domain, first + lane + (long)(round + i) * PRAGMACC_SUM_LANES, 0, 0), &terms[i]);
#pragma unroll
    for (int i = 0; i < ahead; i++) Leaf::combine(&lanes, &terms[i]);
  }
#pragma unroll 4
  for (; round < rounds; round++) {
    PRAGMACC_RUN(pragmacc_point(domain, first + lane + (long)round * PRAGMACC_SUM_LANES, 0, 0), &next);
    Leaf::combine(&lanes, &next);
  }
  pragmacc_fold_lanes<Leaf>(lanes);
  if (lane > 0 || count == 0) return;
#pragma unroll 1
  for (long point = rounds * PRAGMACC_SUM_LANES; point < count; point++) {
    PRAGMACC_RUN(pragmacc_point(domain, first + point, 0, 0), &next);
    Leaf::combine(&total, &next);
  }
  Leaf::combine(&total, &lanes);
  ((typename Leaf::partial *)domain.partials)[domain.first_slot + block] = total;
}

/* Gives each of the first threads its share of the terms, which start at this column of a row. Returns the column
 * of the next term. */
template <class Leaf>
PRAGMACC_DEVICE long pragmacc_add_terms(const typename Leaf::partial *terms, int count, long column, long row,
                                        long in_rounds, typename Leaf::partial &total) {
  for (const typename Leaf::partial *end = terms + count; terms < end;) {
    const int length = pragmacc_min(end - terms, row - column);
    const int in_lanes = pragmacc_max(pragmacc_min(in_rounds - column, length), 0);
    const int first = (threadIdx.x - column) & (PRAGMACC_SUM_LANES - 1);
#pragma unroll 8
    for (int i = first; i < (threadIdx.x < PRAGMACC_SUM_LANES ? in_lanes : 0); i += PRAGMACC_SUM_LANES)
      Leaf::combine(&total, &terms[i]);
#pragma unroll 4
    for (int i = in_lanes; i < (threadIdx.x == PRAGMACC_SUM_LANES ? length : 0); i++) Leaf::combine(&total, &terms[i]);
    terms += length;
    column = column + length == row ? 0 : column + length;
  }
  return column;
}

/* What is no sum, such as the place of a maximum, needs the terms in their own order. */
template <class Leaf>
PRAGMACC_DEVICE void pragmacc_add_in_order(const typename Leaf::partial *terms, int count, typename Leaf::partial &total) {
  const int each = (count + PRAGMACC_WARP - 1) / PRAGMACC_WARP, first = threadIdx.x * each;
  typename Leaf::partial own = terms[pragmacc_min(first, count - 1)];
  for (int i = first + 1; i < pragmacc_min(first + each, count); i++) Leaf::combine(&own, &terms[i]);
  pragmacc_fold_warp<Leaf>(own, (count + each - 1) / each);
  Leaf::combine(&total, &own);
}

/* A thread's next points, `gap` apart, while any are `left`. With no branch between them, their loads overlap. */
template <class Leaf, int depth, int rounds>
PRAGMACC_DEVICE void pragmacc_compute_terms(PRAGMACC_ARGUMENTS, long *at, int gap, long left,
                                            typename Leaf::partial *terms) {
  pragmacc_box boxes[rounds];
#pragma unroll
  for (pragmacc_box &box : boxes) {
    box = pragmacc_point(domain, at[0], at[1], at[2]);
    pragmacc_advance<depth>(at, domain, gap);
  }
  if ((rounds - 1) * gap < left) {
#pragma unroll
    for (int round = 0; round < rounds; round++) PRAGMACC_RUN(boxes[round], &terms[round]);
  } else {
#pragma unroll
    for (int round = 0; round < rounds - 1; round++)
      if (round * gap < left) PRAGMACC_RUN(boxes[round], &terms[round]);
  }
}

/* The first warp adds up one batch of terms from shared memory, while the others compute the next. */
template <class Leaf, int depth, bool has_lanes, bool commutes>
PRAGMACC_KERNEL(__launch_bounds__(PRAGMACC_SUMMING_THREADS(sizeof(typename Leaf::partial))) pragmacc_summing) {
  constexpr int size = sizeof(typename Leaf::partial), rounds = size <= 24 ? 4 : size <= 48 ? 2 : 1;
  __shared__ typename Leaf::partial terms[rounds * (PRAGMACC_SUMMING_THREADS(size) - PRAGMACC_WARP)];
  const int workers = blockDim.x - PRAGMACC_WARP, worker = (int)threadIdx.x - PRAGMACC_WARP, batch = rounds * workers;
  const long outer = blockIdx.x * domain.unit;
  const long points = pragmacc_min(domain.unit, domain.count[0] - outer) * domain.count[1] * domain.count[2];
  const long row = depth == 1 ? points : domain.count[depth - 1];
  long at[3] = {outer, 0, 0}, column = 0;
  typename Leaf::partial total = {};
  PRAGMACC_RUN(pragmacc_box{}, &total);
  typename Leaf::partial in_order = total;
  if (worker >= 0) pragmacc_advance<depth>(at, domain, worker);
  for (long left = points, ready = 0; left > 0 || ready > 0; ready = pragmacc_min(left, batch), left -= ready) {
    typename Leaf::partial own[rounds] = {};
    if (worker >= 0) {
      pragmacc_compute_terms<Leaf, depth, rounds>(environment, shifts, domain, at, workers, left - worker, own);
    } else if (ready > 0) {
      column = pragmacc_add_terms<Leaf>(terms, ready, column, row, has_lanes ? pragmacc_points_in_lanes<depth>(row) : 0, total);
      if (has_lanes && !commutes) pragmacc_add_in_order<Leaf>(terms, ready, in_order);
    }
    __syncthreads();
#pragma unroll
    for (int round = 0; round < rounds; round++)
      if (worker >= 0) terms[round * workers + worker] = own[round];
    __syncthreads();
  }
  if (threadIdx.x >= PRAGMACC_WARP) return;
  typename Leaf::partial result = pragmacc_shuffle_down(total, PRAGMACC_SUM_LANES);
  if (has_lanes) {
    pragmacc_fold_lanes<Leaf>(total);
    Leaf::combine(&result, &total);
  }
  if (has_lanes && !commutes) Leaf::take_sums(&in_order, &result);
  if (threadIdx.x == 0)
    ((typename Leaf::partial *)domain.partials)[domain.first_slot + blockIdx.x] = has_lanes && !commutes ? in_order : result;
}

/* The second phase, in one block: neighbours first, then neighbouring pairs, as on the processor. */
template <class Leaf> PRAGMACC_KERNEL(pragmacc_fold) {
  typename Leaf::partial *partials = (typename Leaf::partial *)domain.partials;
  for (long gap = 1; gap < domain.count[0]; gap *= 2) {
    for (long left = 2 * gap * threadIdx.x; left + gap < domain.count[0]; left += 2 * gap * blockDim.x)
      Leaf::combine(&partials[left], &partials[left + gap]);
    __syncthreads();
  }
}

/* Merges two sorted lists of slots. */
PRAGMACC_DEVICE unsigned pragmacc_merge_lists(unsigned *links, unsigned a, unsigned b) {
  unsigned first = 0, last = 0;
  while (a && b) {
    const unsigned least = a < b ? a : b;
    (a < b ? a : b) = links[least - 1];
    if (last) links[last - 1] = least;
    last = least;
    first = first ? first : least;
  }
  if (last) links[last - 1] = a | b;
  return first ? first : a | b;
}

/* A merge sort, in which `sorted[n]` is a list of 2^n slots or none. */
PRAGMACC_DEVICE unsigned pragmacc_sort_list(unsigned *links, unsigned rest) {
  unsigned sorted[32], count = 0, all = 0;
  for (; rest; count++) {
    unsigned list = rest, level = 0;
    rest = links[list - 1];
    links[list - 1] = 0;
    for (; count >> level & 1; level++) list = pragmacc_merge_lists(links, sorted[level], list);
    sorted[level] = list;
  }
  for (unsigned level = 0; count >> level; level++)
    if (count >> level & 1) all = pragmacc_merge_lists(links, sorted[level], all);
  return all;
}

/* A thread for each element adds its terms in the serial loop's order. With `in_blocks`, the terms of each `unit`
 * slots are first added among themselves, as they are in a block's copy on the processor. */
template <class Leaf, class Element, class Term, bool multiplies, bool in_blocks> PRAGMACC_KERNEL(pragmacc_apply) {
  const pragmacc_device_log &log = domain.logs[0];
  const long index = (long)blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= domain.count[0] || !log.heads[index]) return;
  const Element neutral = multiplies ? 1 : -0.0;
  Element *element = (Element *)(log.low + log.shift) + index, total = *element, part = neutral;
  for (unsigned slot = pragmacc_sort_list(log.links, log.heads[index]), next; slot; slot = next) {
    const Term term = ((const Term *)log.terms)[slot - 1];
    Element &sum = in_blocks ? part : total;
    sum = multiplies ? sum * term : sum + term;
    next = log.links[slot - 1];
    if (!in_blocks || (next && (next - 1) / domain.unit == (slot - 1) / domain.unit)) continue;
    total = multiplies ? total * part : total + part;
    part = neutral;
  }
  *element = total;
}

/* The original of each private array has the view of the same number. */
template <class Leaf, int windows> PRAGMACC_KERNEL(pragmacc_chunks) {
  const long chunk = (long)blockIdx.x * blockDim.x + threadIdx.x, first = chunk * domain.unit;
  if (first >= domain.count[0]) return;
  const pragmacc_box box = {{domain.first[0] + first, 0, 0},
                            {pragmacc_min(domain.unit, domain.count[0] - first), domain.count[1], domain.count[2]},
                            domain.first_slot + chunk, 0};
#pragma unroll
  for (int i = 0; i < windows; i++) {
    const pragmacc_window own = pragmacc_open_window(domain, i, box.slot);
    if (domain.windows[i].copies_in)
      memcpy((void *)(own.low + own.shift), (void *)(own.low + shifts.to[i]), own.bytes);
  }
  typename Leaf::partial *partial = (typename Leaf::partial *)domain.partials + box.slot;
  if (sizeof *partial > 1) *partial = {};
  PRAGMACC_RUN(box, partial);
}

/* A tile is a strip of rows, a thread each, by `width` skewed columns. Each row trails the one above by a
 * step. */
template <class Leaf> PRAGMACC_KERNEL(pragmacc_wave) {
  const long strip = domain.first_strip + blockIdx.x, row = strip * blockDim.x + threadIdx.x;
  const long left = (domain.diagonal - strip) * domain.width - row * domain.skew;
  typename Leaf::partial unused;
  for (long step = -(long)threadIdx.x; step + threadIdx.x < domain.width + blockDim.x - 1; step++) {
    const pragmacc_box box = {{row, left + step, 0}, {1, 1, domain.count[2]}, 0, 0};
    if (step >= 0 && step < domain.width && row < domain.count[0] && box.first[1] >= 0 &&
        box.first[1] < domain.count[1])
      PRAGMACC_RUN(box, &unused);
    __syncthreads();
  }
}

} // namespace
