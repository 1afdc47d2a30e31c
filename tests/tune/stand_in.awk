# Stands in for a program with variants: awk -f stand_in.awk BUILT.ini "$PRAGMACC_CRT". Its times are made up.
# `heat` is best with time_tile 16, unroll 4 and two threads, `fill` with one thread; `rare` hardly runs.
# The variable `quirk` adds a fault.
BEGIN { FS = " *= *" }
/^\[/ { gsub(/[][\r]/, ""); section = $0; split($0, words, " "); if (words[2] != "") known[section] = 1; next }
NF == 2 { value[section, $1] = $2 == "cuda" ? 1 : $2 + 0; has_gpu += $2 == "cuda" }

function id(name) { return value[name, "variant_id"] + 0 }
function key(name, which) { return value[name " " id(name), which] + 0 }
function row(name, kind, seconds) {
  if (id(name) && !((name " " id(name)) in known)) {
    print "crt.ini:1: error: '" name "' has no variant " id(name) >"/dev/stderr"
    exit 1
  }
  if (ENVIRON["PRAGMACC_PROFILE"]) print name "," id(name) "," seconds ",1,0,cpu,4,0," kind >ENVIRON["PRAGMACC_PROFILE"]
  total += seconds
}

END {
  steps = key("heat", "time_tile")
  heat = steps == 16 ? 4 : steps == 8 || steps == 32 ? 6 : 8
  if (key("heat", "unroll") == 4) heat *= 0.75
  if (key("heat", "threads") == 2) heat *= 0.9
  is_odd = key("heat", "vectorsize") == 2
  if (is_odd && quirk ~ /differs|crashes|file/) heat = 0.1
  if (is_odd && quirk == "lucky" && (getline line <"was-lucky") < 0) { heat = 0.1; print "" >"was-lucky" }
  if (has_gpu) row("heat+fill", "group", key("heat+fill", "target") ? (key("heat+fill", "block") == 64 ? 1 : 2) : 10)
  if (!has_gpu) row("heat", "group", heat)
  if (!has_gpu) row("fill", "loop", key("fill", "threads") == 1 ? 1 : 2)
  row("rare", "loop", key("rare", "threads") ? 0.001 : 0.01)
  if (quirk == "kernel") row("blur", "kernel", key("blur", "rows") == 8 ? 1 : 3)
  if (quirk == "task") { row("whole", "task", total); total /= 2 }
  if (quirk == "elsewhere" && total < 10) total += 20
  if (quirk == "unprofiled" && total < 10 && !ENVIRON["PRAGMACC_PROFILE"]) total += 20
  print "took " total " s"
  print "result " (is_odd && quirk == "differs" ? 43 : 42)
  print (is_odd && quirk == "file") >"result.dat"
  exit is_odd && quirk == "crashes"
}
