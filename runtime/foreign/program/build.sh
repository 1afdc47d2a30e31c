# shellcheck shell=sh
# Compiles foreign kernels and their binding into one object file: the first argument, or this script's name with .o.
# It heeds CC, CXX, HALIDE_ROOT and PRAGMACC_PYTHON. The sources of the binding and the list of kernels follow below.
set -euf
here=$(cd "$(dirname "$0")" && pwd)
object=${1:-${0%.sh}.o}
obstacle=${2:-} # why no kernel can be built
work=$(mktemp -d "${TMPDIR:-/tmp}/pragmacc-kernels.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
export PYTHONDONTWRITEBYTECODE=1
CC=${CC:-cc} CXX=${CXX:-c++}
MISSING=3 # a status: the toolchain is not there
newline='
'

missing() {
  echo "$1"
  exit $MISSING
}

compile() {
  # shellcheck disable=SC2086 # CC may be several words
  $CC -O2 -fPIC -std=gnu11 -I"$work" -c "$@"
}

add() {
  cat >"$work/$1"
}

# Sets halide_include, halide_main and halide_library.
find_halide() {
  set +f
  if [ -n "${HALIDE_ROOT:-}" ]; then set -- "$HALIDE_ROOT/include"; else set -- /usr/include/halide* /usr/local/include /usr/include; fi
  for halide_include; do
    root=${halide_include%/include*} version=${halide_include##*/include}
    for halide_main in "$root/src$version/GenGen.cpp" "$root/share/Halide/tools/GenGen.cpp" "$root/share/tools/GenGen.cpp"; do
      for halide_library in "$root"/lib*/"libHalide${version#/halide}.so" "$root"/lib/*/"libHalide${version#/halide}.so"; do
        if [ -f "$halide_include/Halide.h" ] && [ -f "$halide_main" ] && [ -f "$halide_library" ]; then
          set -f
          return
        fi
      done
    done
  done
  missing "Halide is not installed${HALIDE_ROOT:+ in $HALIDE_ROOT}; install its development package, or set HALIDE_ROOT"
}

# Sets generator. Kernels share it if they share its file, and all share Halide's runtime.
build_generator() {
  generator=$work/generator$(printf %s "$file" | cksum | tr -d ' ')
  [ ! -f "$generator" ] || return 0
  command -v "${CXX%% *}" >/dev/null || missing "there is no C++ compiler '$CXX'; set CXX"
  # shellcheck disable=SC2086
  $CXX -std=c++17 -I"$halide_include" -include "$halide_main" -c "$file" -o "$generator.o"
  # shellcheck disable=SC2086
  $CXX "$generator.o" "$halide_library" -Wl,-rpath,"${halide_library%/*}" -lpthread -ldl -o "$generator"
}

# Each argument is a variant: its target, and its generator parameters on further lines.
build_halide() {
  find_halide
  build_generator
  number=0 table=
  for variant; do
    IFS=$newline
    # shellcheck disable=SC2086
    set -- $variant
    unset IFS
    target=$1-no_runtime-user_context-no_bounds_query
    shift
    "$generator" -g "$entry" -f "variant$number" -e object -o . "target=$target" "$@"
    echo "int variant${number}_argv(void **); const void *variant${number}_metadata(void);" >>pipelines.c
    table="$table{variant${number}_argv, variant${number}_metadata, (int[128]){0}}, "
    number=$((number + 1))
  done
  echo "const struct { int (*run)(void **); const void *(*metadata)(void); int *binding; } pipelines[] = {$table{0}};" >>pipelines.c
  case $(uname -m) in x86_64) target=x86-64-linux ;; aarch64) target=arm-64-linux ;; *) target=host ;; esac
  [ -f "$work/runtime.o" ] || "$generator" -r runtime -e object -o "$work" target=$target
  cp "$work/runtime.o" .
  compile -I"$halide_include" pipelines.c "$work/halide.c"
}

pythons() {
  if [ -n "${PRAGMACC_PYTHON:-}" ]; then echo "$PRAGMACC_PYTHON"; else printf '%s\n' python3 /usr/bin/python3; fi
}

# The first interpreter that has the modules which the file imports, else the first that can be embedded.
build_python() {
  IFS=$newline
  for option in --needs-imports ""; do
    for python in $(pythons); do
      command -v "$python" >/dev/null || continue
      status=0
      "$python" "$work/embed.py" "$file" "$entry" "$work/caller.py" ${option:+"$option"} >program.c || status=$?
      [ $status -eq $MISSING ] || break 2
    done
  done
  unset IFS
  [ "${status:-$MISSING}" -ne $MISSING ] || missing "no Python with a shared library is installed; install libpython3, or set PRAGMACC_PYTHON"
  [ "$status" -eq 0 ]
  compile program.c "$work/python.c"
}

# The argument is the code of the tensor's type.
build_ufl() {
  IFS=$newline found=
  for python in $(pythons); do
    if "$python" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("ffcx"))' 2>/dev/null; then
      found=$python
      break
    fi
  done
  unset IFS
  [ -n "$found" ] || missing "FFCx is not installed; install python3-ffcx, or set PRAGMACC_PYTHON"
  "$found" "$work/compile_form.py" "$file" "$entry" "$1"
  compile -I"$(cat include)" form.c "$work/ufl.c"
}

# Only the kernel's own symbol stays visible, and it is weak, since several files may include its pragma.
seal() {
  [ -f "$work/binding.o" ] || (cd "$work" && compile binding.c check.c)
  compile parameters.c
  set +f
  ld -r --force-group-allocation ./*.o "$work/binding.o" -o whole
  # shellcheck disable=SC2086
  $CC whole "$work/check.o" -lpthread -ldl -lm -o check
  ./check
  objcopy --redefine-sym "run_kernel=$symbol" -G "$symbol" -G pragmacc_python_lock whole
  objcopy -W "$symbol" whole "$work/$symbol.kernel"
}

# kernel PLACE TITLE SEVERITY LANGUAGE FILE ENTRY SYMBOL ARGUMENT..., with the C table of parameters as its input.
# SEVERITY is that of a missing toolchain.
kernel() {
  place=$1 title=$2 severity=$3 language=$4 file=$5 entry=$6 symbol=$7
  shift 7
  case $file in /*) ;; *) file=$here/$file ;; esac
  mkdir "$work/$symbol"
  cat >"$work/$symbol/parameters.c"
  set +e
  (
    set -e
    cd "$work/$symbol"
    [ -z "$obstacle" ] || missing "$obstacle"
    "build_$language" "$@"
    seal
  ) >"$work/log" 2>&1 </dev/null
  result=$?
  set -e
  if [ $result -eq $MISSING ] && [ "$severity" = warning ]; then
    echo "$place: warning: $title runs its C body: $(cat "$work/log")" >&2
  elif [ $result -ne 0 ]; then
    echo "$place: error: $title cannot be built: $(sed -e "s|$work/||g" -e 's/^Unhandled exception: Error: //' "$work/log")" >&2
    exit 1
  fi
}

finish() {
  : >"$work/none.c"
  compile "$work/none.c" -o "$work/none.kernel"
  set +f
  ld -r "$work"/*.kernel -o "$work/all.o"
  mv "$work/all.o" "$object"
}
