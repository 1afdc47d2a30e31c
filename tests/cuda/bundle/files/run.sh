#!/usr/bin/env bash
# Checks the cases on a GPU, and then times the benchmark kernels. README.md says more.
set -euo pipefail
cd "$(dirname "$0")"

BUNDLE=$PWD
CC=${CC:-cc}
nvcc=$(command -v "${CUDA_HOME:+$CUDA_HOME/bin/}nvcc") || {
  echo "run.sh: no nvcc; put it on PATH, or set CUDA_HOME" >&2
  exit 2
}
read -ra nvcc_flags <<<"-O3 --fmad=false ${NVCC_FLAGS--arch=native}"
c_flags=(-O2 -ffp-contract=off -Wno-unknown-pragmas "-I$BUNDLE/include")

# compile OUT SOURCE [FLAGS]
compile() {
  local object=$1/${2//\//-}.o
  if [[ $2 == *.cu ]]; then
    "$nvcc" "${nvcc_flags[@]}" "-I$BUNDLE/include" -c "$2" -o "$object"
  else
    "$CC" "${c_flags[@]}" -fopenmp -DPRAGMACC_CUDA "${@:3}" -c "$2" -o "$object"
  fi
}

# Compiles the .cu files under the present folder, and links them with the objects in OUT.
finish_program() {
  local out=$1 source
  while read -r source; do compile "$out" "${source#./}"; done < <(find . -name '*.cu')
  "$nvcc" "${nvcc_flags[@]}" "$out"/*.o -Xcompiler -fopenmp,-pthread -lm -o "$out/fast"
}

# Whether two outputs have the same words, except that decimal numbers may differ by the tolerance.
agree() {
  cmp -s "$1" "$2" && return
  [[ $3 != 0 ]] && paste <(tr -s ' \t' '\n' <"$1") <(tr -s ' \t' '\n' <"$2") | awk -v tolerance="$3" '
    $1 "" != $2 "" && !(NF == 2 && $0 ~ /\./ && $2 != 0 && ($1 / $2 - 1) ^ 2 <= tolerance ^ 2) { exit 1 }'
}

ran_on_gpu() {
  awk -F, 'NR > 1 { on_gpu += $6 == "cuda"; fallbacks += $5 } END { exit !on_gpu || fallbacks }' "$1"
}

fail() {
  echo "$1"
  exit 1
}

# one_case build|cases NAME
one_case() {
  local out=$BUNDLE/out/$2 sources=() flags=() plain_flags=() variables=() tolerance=0 source round
  # shellcheck source=/dev/null
  source "cases/$2/settings"
  cd "cases/$2/original"
  "$CC" "${c_flags[@]}" "${flags[@]}" "${plain_flags[@]}" "${sources[@]}" -lm -pthread -o "$out/plain"
  cd ../rewritten
  for source in "${sources[@]}"; do compile "$out" "$source" "${flags[@]}"; done
  finish_program "$out"
  if [[ $1 == build ]]; then return; fi
  cd "$out"
  env "${variables[@]}" ./plain >plain.txt
  for round in 1 2; do env "${variables[@]}" PRAGMACC_FORCE=1 PRAGMACC_PROFILE=profile.csv ./fast >"fast$round.txt"; done
  agree fast1.txt plain.txt "$tolerance" || fail "fast1.txt differs from plain.txt"
  cmp -s fast1.txt fast2.txt || fail "two runs differ"
  ran_on_gpu profile.csv || fail "profile.csv shows a fallback, or nothing on the GPU"
}

# Each case is a process of its own, so that its first error ends it and no other.
report_case() {
  rm -rf "out/$2"
  mkdir -p "out/$2"
  if ./run.sh one-case "$@" >"out/$2/log" 2>&1; then
    echo "ok   $2"
  else
    echo "FAIL $2: $(tail -n 1 "out/$2/log") (see out/$2/log)"
  fi
}

all_cases() {
  local passed total
  mkdir -p out
  total=$(find cases -name settings | wc -l)
  find cases -name settings | cut -d/ -f2 | sort | xargs -n 1 -P "$(nproc)" ./run.sh report-case "$1" | tee out/cases.txt
  passed=$(grep -c '^ok' out/cases.txt || true)
  echo "$passed passed, $((total - passed)) failed"
  ((passed == total)) || status=1
}

build_benchmarks() (
  local out=$BUNDLE/out/bench kernel
  mkdir -p "$out"
  cd bench
  compile "$out" main.c
  for kernel in jacobi2d heat3d hdiff dot; do compile "$out" "$kernel.c" "-Dmain=${kernel}_main"; done
  finish_program "$out"
)

benchmarks() {
  build_benchmarks
  PRAGMACC_FORCE=1 PRAGMACC_PROFILE=out/bench/profile.csv out/bench/fast "$@"
  ran_on_gpu out/bench/profile.csv || fail "FAIL: out/bench/profile.csv shows a fallback, or nothing on the GPU"
}

status=0
case ${1:-all} in
all) all_cases cases; benchmarks ;;
cases) all_cases cases ;;
bench) benchmarks "${@:2}" ;;
build) all_cases build; build_benchmarks ;;
report-case) report_case "${@:2}" ;;
one-case) one_case "${@:2}" ;;
*) echo "usage: ./run.sh [cases | bench [small] | build]" >&2; status=2 ;;
esac
exit $status
