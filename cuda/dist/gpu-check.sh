#!/usr/bin/env bash
# Runs everything that needs a GPU, from an unpacked archive.
#
#   gpu-check.sh [--device=N] [--out=DIR]
#
# Reports and logs go to a new folder DIR. The exit status is 0 if every step that ran passed, 1 if
# one failed, 2 for bad usage, and 3 if no GPU could be used.
set -u

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd) || exit 2
conform=$root/bin/conform
device=--device=0
out=gpu-check-$(date -u +%Y%m%d-%H%M%S)

for argument in "$@"; do
  case $argument in
    --device=?*) device=$argument ;;
    --out=?*) out=${argument#--out=} ;;
    *) echo "usage: gpu-check.sh [--device=N] [--out=DIR]" >&2; exit 2 ;;
  esac
done
# An old report must never pass for a new one.
if ! mkdir -- "$out"; then
  echo "gpu-check.sh: cannot create $out; name a new folder with --out" >&2
  exit 2
fi
out=$(cd -- "$out" && pwd) || exit 2

# The machine's own copies are preferred, since our C++ runtime may need a newer glibc than it has.
if ldd "$root"/bin/* "$root"/lib/conform/*.so 2>&1 | grep -q 'not found'; then
  export LD_LIBRARY_PATH=$root/lib/fallback${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi

failed=0
gpu_passed=0

record() { # NAME RESULT
  printf '%-24s %s\n' "$1" "$2" >> "$out/summary.txt"
}

fail() { # NAME CAUSE
  failed=1
  record "$1" "FAILED: $2"
}

finish() {
  local status=0 verdict="Every step that ran passed."
  if ((failed)); then
    status=1 verdict="FAILED."
  elif ((!gpu_passed)); then
    status=3 verdict="No GPU ran, so nothing is shown about one."
  fi
  echo "$verdict" >> "$out/summary.txt"
  printf '\n== Summary; reports and logs are in %s\n' "$out"
  cat "$out/summary.txt"
  exit "$status"
}

trap 'record interrupted "later steps did not run"; exit 130' INT

logged() { # NAME COMMAND...: gives the command's status
  local name=$1
  shift
  printf '\n== %s\n' "$name"
  "$@" 2>&1 | tee "$out/$name.log"
  return "${PIPESTATUS[0]}"
}

gate() { # NAME OPTION...
  local name=$1
  shift
  logged "$name" "$conform" run "--json=$out/$name.json" "--junit=$out/$name.xml" "$@"
}

judge() { # NAME STATUS [REMARK]
  if (($2 == 0)); then
    record "$1" "passed${3:+ ($3)}"
  else
    fail "$1" "exit status $2; see $1.log"
  fi
}

# A case is skipped, for one, when the GPU has too little memory for it.
skips_in() { # NAME
  local count
  count=$(grep -o '"outcome": *"skipped"' "$out/$1.json" 2> /dev/null | wc -l)
  if ((count > 0)); then echo "$count cases skipped"; fi
}

check_tiers() {
  local tier impl status
  for tier in quick full huge; do
    for impl in strict fast; do
      gate "$tier-$impl" --backend=cuda "$device" "--impl=$impl" "--tier=$tier"
      status=$?
      # Only at first does status 3 mean that there is no GPU; later, it means that one was lost.
      if [[ $status == 3 && $tier-$impl == quick-strict ]]; then
        record "$tier-$impl" "unavailable; see $tier-$impl.log"
        record "all later steps" "not run"
        finish
      fi
      if ((status == 0)); then gpu_passed=1; fi
      judge "$tier-$impl" "$status" "$(skips_in "$tier-$impl")"
    done
  done
}

# stdout carries the protocol, so the sanitizer writes to files, one for each worker. The gate does
# not read them: any line but the banner and a clean summary is a finding.
check_with_sanitizer() {
  local sanitizer impl name status
  if ! sanitizer=$(PATH=$PATH:${CUDA_PATH:-/usr/local/cuda}/bin command -v compute-sanitizer); then
    record sanitizer "skipped: compute-sanitizer is not on PATH"
    return
  fi
  for impl in strict fast; do
    name=sanitizer-$impl
    gate "$name" --tier=quick --timeout=600 -- \
      "$sanitizer" --tool memcheck --error-exitcode 1 --log-file "$out/$name.%p.txt" \
      "$conform" serve --backend=cuda "$device" "--impl=$impl"
    status=$?
    local logs=("$out/$name".*.txt)
    if ((status != 0)); then
      judge "$name" "$status"
    elif [[ ! -f ${logs[0]} ]]; then
      fail "$name" "compute-sanitizer wrote no log"
    elif grep -qvE '^=* *(COMPUTE-SANITIZER|ERROR SUMMARY: 0 errors)? *$' "${logs[@]}"; then
      fail "$name" "compute-sanitizer has findings; see $name.*.txt"
    else
      judge "$name" 0
    fi
  done
}

check_speed() {
  local status remark=
  logged benchmark "$root/bin/conform-cuda-bench" "$device" "--benchmark_out=$out/benchmark.json"
  status=$?
  if grep -q 'MISSED' "$out/benchmark.log"; then
    fail benchmark "a speed target was missed; see benchmark.log"
    return
  fi
  if grep -q 'cuRAND is skipped' "$out/benchmark.log"; then remark="cuRAND's targets skipped"; fi
  judge benchmark "$status" "$remark"
}

if command -v nvidia-smi > /dev/null; then nvidia-smi > "$out/nvidia-smi.txt" 2>&1; fi

# Tells a fault of the archive or the machine from one of the GPU.
gate emulated --backend=cuda-emulated --tier=quick
judge emulated $? "on the CPU"

check_tiers
check_with_sanitizer
check_speed
logged fast-bound "$root/bin/conform-cuda-fast-bound" "$device"
judge fast-bound $?
finish
