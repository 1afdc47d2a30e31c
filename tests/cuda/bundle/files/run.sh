#!/usr/bin/env bash
# Checks the cases on a GPU, and then times kernels and whole programs. README.md says more.
set -euo pipefail
cd "$(dirname "$0")"

SANITIZED_SHARE=6
LIMIT_S=60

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

sanitize() {
  local sanitizer tool
  sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer) || return 0
  for tool in memcheck racecheck; do
    PRAGMACC_FORCE=1 timeout $LIMIT_S "$sanitizer" --tool $tool --error-exitcode 1 ./fast >"$tool.txt" ||
      fail "see $tool.txt"
  done
  echo sanitized
}

# one_case NUMBER NAME
one_case() {
  local variables=() tolerance=0 round
  cd "out/cases/$2"
  # shellcheck source=/dev/null
  source settings
  if ((${#variables[@]})); then export "${variables[@]}"; fi
  ./plain >plain.txt
  timeout $LIMIT_S ./fast >unforced.txt
  for round in 1 2; do PRAGMACC_FORCE=1 PRAGMACC_PROFILE=profile.csv timeout $LIMIT_S ./fast >"fast$round.txt"; done
  agree fast1.txt plain.txt "$tolerance" || fail "fast1.txt differs from plain.txt"
  agree unforced.txt plain.txt "$tolerance" || fail "unforced.txt differs from plain.txt"
  cmp -s fast1.txt fast2.txt || fail "two runs differ"
  ran_on_gpu profile.csv || fail "profile.csv shows a fallback, or nothing on the GPU"
  if (($1 % SANITIZED_SHARE == 1)); then sanitize; fi
}

# Each case is a process of its own, so that its first error ends it and no other.
report_case() {
  local log=out/cases/$2/log
  if ./run.sh one-case "$@" >"$log" 2>&1; then
    echo "ok   $2 $(grep -x sanitized "$log")"
  else
    echo "FAIL $2: $(tail -n 1 "$log") (see $log)"
  fi
}

all_cases() {
  local passed total
  find out/cases -name settings | cut -d/ -f3 | sort | nl |
    OMP_NUM_THREADS=2 xargs -n 2 -P "$(nproc)" ./run.sh report-case | tee out/cases.txt
  passed=$(grep -c '^ok' out/cases.txt || true) total=$(wc -l <out/cases.txt)
  echo "$(grep -c ' sanitized$' out/cases.txt) ran under compute-sanitizer"
  echo "$passed passed, $((total - passed)) failed"
  ((passed == total)) || status=1
}

# The whole run counts, with the start of CUDA and all transfers.
seconds_on() {
  local TIMEFORMAT=%R arguments
  read -ra arguments <"$2"
  if [[ $1 != unforced ]]; then export PRAGMACC_TARGET=$1; fi
  { time timeout $LIMIT_S ./fast "${arguments[@]}" >"$1.txt" 2>"$1.log"; } 2>&1
}

whole_program() (
  local target seconds=() verdict=agree
  cd "$1"
  for target in cpu cuda unforced; do
    seconds+=("$(seconds_on $target "$2")") || verdict=FAILED
    cmp -s cpu.txt $target.txt || verdict=DIFFER
  done
  printf '%-10s %-6s %8s %8s %9s  %s\n' "${1##*/}" "$2" "${seconds[@]}" $verdict
  [[ $verdict == agree ]]
)

patterns() {
  PRAGMACC_TARGET=cpu out/patterns "$@" >out/patterns-cpu.txt
  PRAGMACC_TARGET=cuda out/patterns "$@" >out/patterns-cuda.txt
  out/patterns "$@" >out/patterns-unforced.txt
  printf '%-15s %9s %9s %9s %9s  %s\n' pattern 'cpu ms' 'cuda ms' unforced 'cuda GB/s' results
  paste out/patterns-{cpu,cuda,unforced}.txt | awk '{
    differs = $4 "" != $8 "" || $4 "" != $12 ""; failed += differs
    printf "%-15s %9s %9s %9s %9s  %s\n", $1, $2, $6, $10, $7, differs ? "DIFFER" : "agree"
  } END { exit failed > 0 }'
}

benchmarks() {
  local folder size sizes=(large small)
  if [[ ${1:-} == small ]]; then sizes=(small); fi
  PRAGMACC_TARGET=cuda out/kernels "$@" || status=1
  patterns "$@" || status=1
  printf '%-10s %-6s %8s %8s %9s  %s\n' program size 'cpu s' 'cuda s' unforced results
  for folder in out/whole/*; do
    for size in "${sizes[@]}"; do whole_program "$folder" "$size" || status=1; done
  done
}

status=0
[[ -d out ]] || { mkdir out && tar -xf programs.tar.xz -C out; }
case ${1:-all} in
all) all_cases; benchmarks ;;
cases) all_cases ;;
bench) benchmarks "${@:2}" ;;
report-case) report_case "${@:2}" ;;
one-case) one_case "${@:2}" ;;
*) echo "usage: ./run.sh [cases | bench [small]]" >&2; status=2 ;;
esac
exit $status
