#!/usr/bin/env bash
# Takes nvcc's command line, and compiles .cu files as C++ in which every load and store is checked.
set -euo pipefail

CXX='@CXX@'
TOOLKIT=$(realpath "$(dirname "$(realpath "$0")")/..")
flags=() inputs=() link_flags=() output='' link=true fmad=true language=''

fatal() {
  echo "nvcc fatal   : $1" >&2
  exit 1
}

add_host_flags() {
  local flag words
  IFS=', ' read -ra words <<<"$1"
  for flag in "${words[@]}"; do
    case $flag in
    -fsanitize*) link_flags+=("$flag") ;; # cannot be combined with the stand-in's own checks
    -fopenmp | -pthread) flags+=("$flag") link_flags+=("$flag") ;;
    -flto* | -O*) ;;
    *) flags+=("$flag") ;;
    esac
  done
}

take_option() {
  case $1 in
  -o) output=$2 ;;
  -x) language=$2 ;;
  -fmad) fmad=$2 ;;
  -std) flags+=("-std=$2") ;;
  -I | -D | -U | -include | -isystem) flags+=("$1" "$2") ;;
  -L | -l) link_flags+=("$1$2") ;;
  -Xlinker) link_flags+=("-Wl,$2") ;;
  -Xcompiler | -compiler-options) add_host_flags "$2" ;;
  -arch | -code | -gencode | -ccbin | -cudart | -Xptxas | -Xcudafe | -diag-suppress | -Werror) ;;
  -threads | -ftz | -prec-div | -prec-sqrt | -maxrregcount) ;;
  *) fatal "Unknown option '$1'" ;;
  esac
}

parse() {
  local word
  while (($#)); do
    word=${1/#--/-}
    shift
    case $word in
    -version | -V) echo "nvcc: a stand-in that runs kernels on the CPU, release 13.0, V13.0.0" && exit ;;
    -c) link=false ;;
    -g | -w) flags+=("$word") ;;
    -O[0-3] | -G | -lineinfo | -m64 | -Wno-deprecated-gpu-targets | -allow-unsupported-compiler) ;;
    -[IDULl]?*) take_option "${word:0:2}" "${word:2}" ;;
    -*=*) take_option "${word%%=*}" "${word#*=}" ;;
    -*) take_option "$word" "${1-}" && shift ;;
    *) inputs+=("$word") ;;
    esac
  done
}

# nvcc contracts unless it is told not to, so leaving out --fmad=false must show in the results.
contraction_flags() {
  if [[ $fmad == false ]]; then
    flags+=(-ffp-contract=off)
  else
    flags+=(-ffp-contract=fast -fexpensive-optimizations)
    if grep -qsw fma /proc/cpuinfo; then flags+=(-mfma); fi
  fi
}

# ThreadSanitizer's instrumentation calls a hook before each access; lib64/access.c has the hooks.
# The file's own static data move to sections by which the hooks tell them from the host's.
compile_cuda() {
  "$CXX" -x c++ -std=gnu++17 -O1 -fPIC -nostdinc++ -fno-exceptions -fno-threadsafe-statics -fno-merge-constants \
    -fno-strict-aliasing -fsanitize=thread --param=tsan-instrument-func-entry-exit=0 -U__SANITIZE_THREAD__ \
    -D__CUDACC__ -D__NVCC__ -isystem "$TOOLKIT/include" -include cuda_runtime.h "${flags[@]}" -c "$1" -o "$2"
  local name renames=()
  while read -r _ name; do
    if [[ $name == __tsan_* ]]; then renames+=(--redefine-sym "$name=standin_${name#__tsan_}"); fi
  done < <(nm --undefined-only "$2")
  for name in data bss rodata; do renames+=(--rename-section ".$name=standin_$name"); done
  objcopy "${renames[@]}" "$2"
}

# compile SOURCE OBJECT
compile() {
  if [[ $1 == *.c && $language != cu ]]; then
    "$CXX" -x c -O2 -isystem "$TOOLKIT/include" "${c_flags[@]}" -c "$1" -o "$2"
  else
    compile_cuda "$1" "$2"
  fi
}

link_program() {
  local input objects=()
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  for input in "${inputs[@]}"; do
    if [[ $input == *.cu || $input == *.c ]]; then
      objects+=("$scratch/${#objects[@]}.o")
      compile "$input" "${objects[-1]}"
    else
      objects+=("$input")
    fi
  done
  "$CXX" "${objects[@]}" -o "${output:-a.out}" -Wl,--as-needed "-L$TOOLKIT/lib64" "${link_flags[@]}" \
    -lcudart_static -lpthread
}

parse "$@"
((${#inputs[@]})) || fatal "No input files specified"
c_flags=("${flags[@]/#-std=*/-std=gnu17}")
contraction_flags
if $link; then
  link_program
else
  for source in "${inputs[@]}"; do compile "$source" "${output:-$(basename "${source%.*}").o}"; done
fi
