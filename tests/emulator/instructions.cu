// Runs PTX instructions on edge cases and random bits, and prints a hash of each one's results, or with any argument
// all of them.
#include <cinttypes>
#include <cstdio>
#include <vector>

// The inputs are a, b, c (32 bits), ha, hb (16), A, B, C (64), s (below 128) and the predicate q. The result is r, R,
// the double D, whose NaNs count as one, or the predicate p.
// clang-format off
#define ROUNDED(X, name, rest) X(name ".rn" rest) X(name ".rz" rest) X(name ".rm" rest) X(name ".rp" rest)
#define TO_WHOLE(X, rest) X("cvt.rni" rest) X("cvt.rzi" rest) X("cvt.rmi" rest) X("cvt.rpi" rest)
#define INTEGER(X, name) X(name ".s32 r,a,b") X(name ".u32 r,a,b") X(name ".s64 R,A,B") X(name ".u64 R,A,B")
#define REAL(X, name) X(name ".f32 r,a,b") X(name ".f64 D,A,B")
#define ORDER(X, name) X("setp." name ".s32 p,a,b") X("setp." name ".u64 p,A,B") X("setp." name ".s16 p,ha,hb") \
  X("setp." name ".f32 p,a,b") X("setp." name "u.f64 p,A,B")
#define ATOMIC(X, name) X("st.shared.b32 [own],a; atom.shared." name " c,[own],b; ld.shared.b32 r,[own]; cvt.u64.u32 R,c; shl.b64 R,R,32")
#define INSTRUCTIONS(X) \
  INTEGER(X, "add") INTEGER(X, "sub") INTEGER(X, "mul.lo") INTEGER(X, "mul.hi") INTEGER(X, "min") INTEGER(X, "max") \
  X("or.b32 b,b,2; div.s32 r,a,b") X("or.b32 b,b,2; div.u32 r,a,b") X("or.b32 b,b,2; rem.s32 r,a,b") X("or.b32 b,b,2; rem.u32 r,a,b") \
  X("or.b64 B,B,2; div.s64 R,A,B") X("or.b64 B,B,2; div.u64 R,A,B") X("or.b64 B,B,2; rem.s64 R,A,B") X("or.b64 B,B,2; rem.u64 R,A,B") \
  X("mad.lo.s32 r,a,b,c") X("mad.hi.s32 r,a,b,c") X("mad.hi.u64 R,A,B,C") X("mul.wide.s32 R,a,b") X("mad.wide.u32 R,a,b,C") \
  X("mul.wide.s16 r,ha,hb") X("mul24.lo.s32 r,a,b") X("mul24.hi.u32 r,a,b") X("mad24.hi.s32 r,a,b,c") X("sad.s32 r,a,b,c") \
  X("abs.s32 r,a") X("neg.s64 R,A") X("add.cc.u64 R,A,B; addc.u32 r,a,b") X("sub.cc.u64 R,A,B; subc.cc.u32 c,a,b; subc.u32 r,c,0") \
  X("mad.lo.cc.u32 c,a,b,c; madc.hi.u32 r,a,b,c") X("lop3.b32 r,a,b,c,0xb4") X("cnot.b32 r,a") \
  X("shl.b32 r,a,s") X("shl.b64 R,A,s") X("shr.s32 r,a,s") X("shr.u32 r,a,b") X("shr.s64 R,A,s") X("shr.u64 R,A,s") \
  X("shr.s16 ha,ha,s; cvt.u32.u16 r,ha") X("shf.l.wrap.b32 r,a,b,s") X("shf.l.clamp.b32 r,a,b,s") X("shf.r.wrap.b32 r,a,b,s") \
  X("shf.r.clamp.b32 r,a,b,s") X("and.b32 b,b,63; bmsk.clamp.b32 r,s,b") X("bmsk.wrap.b32 r,a,b") X("popc.b32 r,a") X("popc.b64 r,A") \
  X("clz.b32 r,a") X("clz.b64 r,A") X("brev.b32 r,a") X("brev.b64 R,A") X("bfind.s32 r,a") X("bfind.shiftamt.u64 r,A") \
  X("and.b32 b,b,63; bfe.u32 r,a,s,b") X("and.b32 b,b,63; bfe.s32 r,a,s,b") X("and.b32 b,b,127; bfe.s64 R,A,s,b") \
  X("and.b32 c,c,63; bfi.b32 r,a,b,s,c") X("and.b32 c,c,127; bfi.b64 R,A,B,s,c") X("prmt.b32 r,a,b,c") \
  X("mov.b64 {b,r},A") X("mov.b64 R,{a,b}") X("mov.b32 r,{ha,hb}") X("selp.b64 R,A,B,q") \
  ROUNDED(X, "add", ".f32 r,a,b") ROUNDED(X, "mul", ".f64 D,A,B") ROUNDED(X, "fma", ".f32 r,a,b,c") ROUNDED(X, "fma", ".f64 D,A,B,C") \
  ROUNDED(X, "div", ".f64 D,A,B") ROUNDED(X, "sqrt", ".f64 D,A") REAL(X, "sub.rn") REAL(X, "min") REAL(X, "max") \
  X("add.rn.f64 D,A,B") X("mul.rn.f32 r,a,b") X("div.rn.f32 r,a,b") X("sqrt.rn.f32 r,a") X("rcp.rn.f32 r,a") X("rcp.rn.f64 D,A") \
  X("abs.f32 r,a") X("neg.f32 r,a") X("abs.f64 D,A") X("neg.f64 D,A") X("copysign.f64 D,A,B") X("copysign.f32 r,a,b") \
  X("add.rn.ftz.f32 r,a,b") X("add.rn.sat.f32 r,a,b") X("add.rn.f32 r,a,1.5") X("mul.rn.f64 D,A,0dBFF8000000000000") \
  ORDER(X, "eq") ORDER(X, "ne") ORDER(X, "lt") ORDER(X, "le") ORDER(X, "gt") ORDER(X, "ge") X("setp.nan.f64 p,A,B") \
  X("setp.hs.u32 p,a,b") X("setp.eq.ftz.f32 p,a,b") X("setp.lt.and.s32 p,a,b,!q") X("setp.lt.xor.s32 q|p,a,b,q") X("setp.lt.s32 q|p,a,b") \
  X("testp.finite.f64 p,A") X("testp.normal.f32 p,a") X("testp.subnormal.f64 p,A") X("testp.notanumber.f32 p,a") \
  X("cvt.s32.s8 r,a") X("cvt.u64.u16 R,ha") X("cvt.s64.s32 R,a") X("cvt.u64.s32 R,a") X("cvt.sat.s32.s64 r,A") X("cvt.sat.u8.s32 r,a") \
  ROUNDED(X, "cvt", ".f32.f64 r,A") ROUNDED(X, "cvt", ".f64.u64 D,A") ROUNDED(X, "cvt", ".f32.s32 r,a") X("cvt.rn.f32.s64 r,A") \
  X("cvt.rn.f64.s64 D,A") X("cvt.f64.f32 D,a") X("cvt.sat.f32.f32 r,a") TO_WHOLE(X, ".f64.f64 D,A") TO_WHOLE(X, ".f32.f32 r,a") \
  TO_WHOLE(X, ".s32.f64 r,A") X("cvt.rzi.u32.f64 r,A") X("cvt.rzi.s64.f64 R,A") X("cvt.rni.u64.f64 R,A") X("cvt.rzi.s32.f32 r,a") \
  X("cvt.rzi.u32.f32 r,a") X("cvt.rzi.s64.f32 R,a") X("cvt.rzi.u64.f32 R,a") \
  X("shfl.sync.up.b32 r|p,a,s,0x1800,-1") X("shfl.sync.down.b32 r|p,a,s,0x101f,-1") X("shfl.sync.bfly.b32 r|p,a,s,0x181f,-1") \
  X("shfl.sync.idx.b32 r|p,a,s,0x1c1f,-1") X("vote.sync.ballot.b32 r,!q,-1") X("vote.sync.all.pred p,q,-1") X("vote.sync.any.pred p,q,-1") \
  X("vote.sync.uni.pred p,q,-1") X("match.any.sync.b32 r,s,-1") X("match.all.sync.b64 r|p,B,-1") X("redux.sync.add.s32 r,a,-1") \
  X("redux.sync.min.s32 r,a,-1") X("redux.sync.max.u32 r,a,-1") X("redux.sync.xor.b32 r,a,-1") X("bar.red.popc.u32 r,0,q") \
  X("bar.red.or.pred p,0,!q") X("mov.u32 r,%%lanemask_le") X("mov.u32 r,%%lanemask_gt") \
  ATOMIC(X, "add.u32") ATOMIC(X, "min.s32") ATOMIC(X, "max.u32") ATOMIC(X, "inc.u32") ATOMIC(X, "dec.u32") ATOMIC(X, "xor.b32") \
  ATOMIC(X, "exch.b32") X("st.shared.b32 [own],a; atom.shared.cas.b32 c,[own],b,c; ld.shared.s8 r,[own+1]")

#define RUN(text) \
  asm volatile("{ .reg .b16 ha,hb; .reg .b32 a,b,c,s,r,own; .reg .b64 A,B,C,R,D; .reg .pred p,q;" \
               "mov.b32 a,%1; mov.b32 b,%2; mov.b32 c,%3; mov.b64 A,%4; mov.b64 B,%5; mov.b64 C,%6; mov.b32 own,%7;" \
               "cvt.u16.u32 ha,a; cvt.u16.u32 hb,b; and.b32 s,c,127; setp.lt.s32 q,a,b;" \
               "mov.b32 r,0; mov.b64 R,0; mov.b64 D,0; mov.pred p,0;" text ";" \
               "setp.nan.f64 q,D,D; @q mov.b64 D,-1; @p not.b64 D,D; cvt.u64.u32 A,r; xor.b64 R,R,A; xor.b64 %0,R,D; }" \
               : "=l"(*out) \
               : "r"(in.small[0]), "r"(in.small[1]), "r"(in.small[2]), "l"(in.large[0]), "l"(in.large[1]), "l"(in.large[2]), \
                 "r"(unsigned(__cvta_generic_to_shared(own + threadIdx.x))) \
               : "memory"); \
  out += N;
// clang-format on

constexpr int N_EDGES = 24, BLOCK = 64, N = 2048;

struct inputs_t {
  uint32_t small[3];
  uint64_t large[3];
};

static __global__ void run_all(const inputs_t *inputs, uint64_t *results)
{
  __shared__ uint32_t own[BLOCK];
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  const inputs_t in = inputs[i];
  uint64_t *out = results + i;
  INSTRUCTIONS(RUN)
}

static uint64_t next_random()
{
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state ^ state >> 29;
}

// Every pair of edge cases; then random bits, every other time with an exponent that keeps reals near to each other.
static inputs_t inputs_of(int i)
{
  static const uint32_t small[N_EDGES] = {0,          1,          2,          31,         32,         0xff,
                                          0x8000,     0x7fffff,   0x800000,   0x3f000000, 0x3f800000, 0x3fc00000,
                                          0x40200000, 0x4f000000, 0x5f000000, 0x7f7fffff, 0x7f800000, 0x7fffffff,
                                          0x80000000, 0x80000001, 0xbf800000, 0xcf000001, 0xff800000, 0xffffffff};
  static const uint64_t tops[N_EDGES] = {0,      0,      0,      0x000f, 0x0010, 0x3690, 0x3fe0, 0x3ff0,
                                         0x3ff8, 0x4004, 0x41e0, 0x41f0, 0x43e0, 0x43f0, 0x7fef, 0x7ff0,
                                         0x7ff8, 0x8000, 0xbfe0, 0xbff0, 0xc1e0, 0xc3e1, 0xfff0, 0xffff};
  inputs_t in;
  for (int k = 0; k < 3; k++) {
    const uint64_t bits = next_random();
    const int edge = k == 0 ? i % N_EDGES : k == 1 ? i / N_EDGES : int(bits % N_EDGES);
    if (i < N_EDGES * N_EDGES) {
      in.small[k] = small[edge];
      in.large[k] = tops[edge] == 0xffff ? UINT64_MAX : tops[edge] << 48 | (edge < 3 ? edge : 0);
    } else {
      in.small[k] = i % 2 ? uint32_t(bits) : (uint32_t(bits) & 0x87ffffff) | 0x40000000;
      in.large[k] = i % 2 ? bits : (bits & 0x81ffffffffffffff) | 0x4000000000000000;
    }
  }
  return in;
}

int main(int argc, char **)
{
#define NAME(text) text,
  const std::vector<const char *> names = {INSTRUCTIONS(NAME)};
  inputs_t *inputs;
  uint64_t *results;
  if (cudaMallocHost(&inputs, N * sizeof *inputs) || cudaMallocHost(&results, names.size() * N * sizeof *results))
    return 1;
  for (int i = 0; i < N; i++)
    inputs[i] = inputs_of(i);
  run_all<<<N / BLOCK, BLOCK>>>(inputs, results);
  if (cudaGetLastError() || cudaDeviceSynchronize())
    return 1;
  for (const char *name : names) {
    uint64_t hash = 0;
    for (int i = 0; i < N; i++, results++) {
      hash = (hash ^ hash >> 31 ^ *results) * 0x9e3779b97f4a7c15;
      if (argc > 1)
        printf("%s %x %x %" PRIx64 " %" PRIx64 ": %" PRIx64 "\n", name, inputs[i].small[0], inputs[i].small[1],
               inputs[i].large[0], inputs[i].large[1], *results);
    }
    printf("%016" PRIx64 " %s\n", hash, name);
  }
}
