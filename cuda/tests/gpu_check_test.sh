#!/usr/bin/env bash
# gpu-check.sh's summary and exit status, with scripts in place of the programs that it runs.
set -euo pipefail

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
mkdir "$root/bin" "$root/path"
cp "$(dirname "${BASH_SOURCE[0]}")/../dist/gpu-check.sh" "$root"

# Prints $SAYS and exits with $STATUS if its command line matches $WHEN. Runs what follows "--".
cat > "$root/bin/conform" << 'EOF'
#!/usr/bin/env bash
if [[ "$0 $*" =~ $WHEN ]]; then echo "$SAYS"; exit "$STATUS"; fi
while (($#)) && [[ $1 != -- ]]; do shift; done
if (($#)); then exec "${@:2}"; fi
EOF
cat > "$root/path/compute-sanitizer" << 'EOF'
#!/usr/bin/env bash
while [[ $1 != --log-file ]]; do shift; done
printf '========= COMPUTE-SANITIZER\n========= %s\n' "$FINDING" > "${2/\%p/$$}"
EOF
chmod +x "$root/bin/conform" "$root/path/compute-sanitizer"
cp "$root/bin/conform" "$root/bin/conform-cuda-bench"
cp "$root/bin/conform" "$root/bin/conform-cuda-fast-bound"

expect() { # STATUS SUMMARY_PATTERN [VARIABLE=VALUE...]
  local status=0
  rm -rf "$root/out"
  env PATH="$root/path:$PATH" WHEN='^$' SAYS= STATUS=0 FINDING='ERROR SUMMARY: 0 errors' "${@:3}" \
    "$root/gpu-check.sh" "--out=$root/out" > "$root/log" 2>&1 || status=$?
  if [[ $status != "$1" ]] || ! grep -qE "$2" "$root/out/summary.txt"; then
    cat "$root/log"
    echo "with ${*:3}: expected status $1 and '$2', got status $status" >&2
    exit 1
  fi
}

expect 0 'sanitizer-fast +passed'
expect 3 'No GPU ran' WHEN='backend=cuda ' STATUS=3
expect 1 'emulated +FAILED' WHEN=cuda-emulated STATUS=1
expect 1 'huge-fast +FAILED' WHEN='impl=fast --tier=huge' STATUS=1
expect 1 'full-strict +FAILED' WHEN=tier=full STATUS=3
expect 1 'sanitizer-strict +FAILED.*findings' FINDING='Invalid __global__ write of size 16 bytes'
expect 1 'sanitizer-strict +FAILED.*no log' WHEN=memcheck
expect 1 'benchmark +FAILED.*target' WHEN=cuda-bench SAYS=MISSED STATUS=1
expect 0 'benchmark +passed.*skipped' WHEN=cuda-bench SAYS='cuRAND is skipped'
expect 1 'fast-bound +FAILED' WHEN=cuda-fast-bound STATUS=1
