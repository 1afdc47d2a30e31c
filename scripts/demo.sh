#!/usr/bin/env bash
# usage: demo.sh BUILD_FOLDER
# Builds one sample with plain cc and with pragmacc, and compares their results and times.
set -euo pipefail
export LC_ALL=C
export PRAGMACC_FLAGS=--strict # a loop left as written would make the comparison meaningless

sample=samples/shallow_water.c
pragmacc=$1/pragmacc
out=$1/demo
mkdir -p "$out"

# Only x86-64 has no FMA by default; elsewhere the compiler's freedom to fuse would change last bits.
flags=(-O2)
if [[ $(uname -m) != x86_64 ]]; then flags+=(-ffp-contract=off); fi

# build_and_run NAME COMPILER: leaves the output in NAME.txt and the microseconds taken in `elapsed`.
build_and_run() {
  printf '\n$ %s %s %s -lm && ./a.out\n' "$(basename "$2")" "${flags[*]}" "$sample"
  "$2" "${flags[@]}" "$sample" -o "$out/$1" -lm
  local start=${EPOCHREALTIME/./}
  "$out/$1" >"$out/$1.txt"
  elapsed=$((${EPOCHREALTIME/./} - start))
  cat "$out/$1.txt"
}

printf '\n%s is ordinary C with these pragmas:\n' "$sample"
grep -n '^ *#pragma' "$sample"

build_and_run plain cc
plain=$elapsed
build_and_run fast "$pragmacc"
fast=$elapsed

if ! cmp -s "$out/plain.txt" "$out/fast.txt"; then
  printf '\nThe results differ.\n' >&2
  exit 1
fi
awk -v plain="$plain" -v fast="$fast" -v cores="$(nproc)" 'BEGIN {
  printf "\nThe results are equal. cc: %.2f s, pragmacc: %.2f s, speed-up %.1f on %d cores.\n",
    plain / 1e6, fast / 1e6, plain / fast, cores
}'
