# shellcheck shell=bash
# The three builds: the product, the product with its unit tests under sanitizers, and the libFuzzer target.

# Shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# configure FOLDER [MESON OPTIONS]
configure() {
  local folder=$1 again=()
  shift
  echo "Building in $folder"
  if [[ -f $folder/build.ninja ]]; then again=(--reconfigure); fi
  quietly meson setup "${again[@]}" "$folder" "$@"
}

build_product() {
  configure "$BUILD" "$@"
  quietly ninja -C "$BUILD"
}

build_sanitized() {
  # -O1 with full debug information takes three times as long to build.
  configure "$BUILD/sanitized" -Db_sanitize=address,undefined -Doptimization=g -Ddebug=false -Dc_args=-g1 \
    -Dunit_tests=true
  quietly ninja -C "$BUILD/sanitized"
}

fuzz_pragma_parser() {
  local folder=$BUILD/libfuzzer
  CC=clang-19 configure "$folder" -Dlibfuzzer=true -Db_sanitize=address,undefined -Db_lundef=false \
    -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
  quietly ninja -C "$folder" tests/pragma_parser
  mkdir -p "$folder/corpus"
  # Each distinct pragma of the program tests, less `#pragma`, seeds the corpus.
  grep -rhoP '#\s*pragma\s+\K(amt|sir|dace|casper)\b.*' tests/programs | sort -u |
    split --lines=1 --suffix-length=4 - "$folder/corpus/seed-"
  quietly "$folder/tests/pragma_parser" -max_total_time=30 -timeout=5 -artifact_prefix="$folder/" "$folder/corpus"
  echo "The pragma parser survived 30 s of libFuzzer."
}

# After fuzz_pragma_parser, which configures the build.
fuzz_ini_parsers() {
  local folder=$BUILD/libfuzzer
  quietly ninja -C "$folder" tests/ini_parsers
  mkdir -p "$folder/ini-corpus"
  printf 'variant_id = auto\n[blur]\nvariant_id = "1" ; two\r\n[DEFAULT]\n' >"$folder/ini-corpus/crt.ini"
  cp tests/runtime/tuning/kinds.ini "$folder/ini-corpus/"
  quietly "$folder/tests/ini_parsers" -max_total_time=30 -timeout=5 -artifact_prefix="$folder/" "$folder/ini-corpus"
  echo "The .ini parsers survived 30 s of libFuzzer."
}
