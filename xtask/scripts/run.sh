#!/bin/sh
# Runs what `cargo xtask dist` packed, on a machine with a GPU and no cargo.
set -u

usage='Usage: run.sh [tests] [sanitize] [record] [bench] [CHAPTER...]

  tests     the chapters'"'"' test programs
  sanitize  each chapter under compute-sanitizer: memcheck, then racecheck
  record    the commands whose output the book shows from a GPU
  bench     the benchmark: the groups and jobs that BOOK_JOBS lists, or else all
  CHAPTER   part of a name, such as 07: leave the other chapters out

With no step named, all four run. Logs and records go into results/ and results.tar.gz,
in the current folder. Each program gets BOOK_TIMEOUT seconds (600).
BOOK_DEVICE=emu rehearses `tests` and `record` on the emulator.'

dist=$(cd "$(dirname "$0")" && pwd)
results=$PWD/results
export BOOK_BIN="$dist/bin" BOOK_DEVICE="${BOOK_DEVICE:-gpu}"
limit=${BOOK_TIMEOUT:-600}
PATH=$PATH:/usr/local/cuda/bin
steps='' chapters='' failed=0 ran=0

for word in "$@"; do
    case $word in
        tests | sanitize | record | bench) steps="$steps $word" ;;
        -h | --help) echo "$usage" && exit 0 ;;
        *)
            set -- "$dist"/sanitize/*"$word"*
            [ -e "$1" ] || { printf 'no step or chapter is named %s\n\n%s\n' "$word" "$usage" >&2 && exit 2; }
            chapters="$chapters $word"
            ;;
    esac
done

wanted() {
    [ -z "$chapters" ] && return 0
    for part in $chapters; do
        case $1 in *"$part"*) return 0 ;; esac
    done
    return 1
}

# verdict STATUS WHAT: notes how something went.
verdict() {
    ran=$((ran + 1))
    if [ "$1" -eq 0 ]; then word='ok    '; else word=FAILED failed=$((failed + 1)); fi
    echo "$word $2" | tee -a "$results/summary.txt"
}

# attempt NAME COMMAND...: runs it in an empty folder, and shows the end of its log if it fails.
attempt() {
    log=$results/logs/$1.txt what=$1
    shift
    scratch=$(mktemp -d)
    (cd "$scratch" && exec timeout "$limit" "$@") >"$log" 2>&1 </dev/null
    status=$?
    rm -rf "$scratch"
    verdict $status "$what"
    [ $status -eq 0 ] || tail -n 30 "$log"
}

tests() {
    for program in "$BOOK_BIN"/test.*; do
        name=${program##*/}
        [ -f "$program" ] && wanted "$name" && attempt "$name" "$program"
    done
}

sanitize() {
    command -v compute-sanitizer >/dev/null ||
        { verdict 1 "sanitize: compute-sanitizer, of the CUDA toolkit, is not installed" && return; }
    for list in "$dist"/sanitize/*; do
        name=${list##*/} count=0
        wanted "$name" || continue
        while IFS= read -r arguments; do
            count=$((count + 1))
            tools='memcheck racecheck' options=''
            case $arguments in
                memcheck:*) tools=memcheck arguments=${arguments#*:} ;;
                probing:*) options='--report-api-errors=no' arguments=${arguments#*:} ;;
            esac
            eval "set -- $arguments"
            for tool in $tools; do
                attempt "$name.$tool.$count" compute-sanitizer --tool $tool --error-exitcode 1 \
                    $options "$BOOK_BIN/$name" --device gpu "$@"
            done
        done <"$list"
    done
}

record() {
    card=deviceemu
    if [ "$BOOK_DEVICE" = gpu ]; then
        card=$(nvidia-smi --id=0 --query-gpu=name,driver_version --format=csv,noheader) ||
            { verdict 1 "record: nvidia-smi cannot name the card" && return; }
        card="${card%, *}, driver ${card##*, }"
    fi
    for job in "$dist"/record/*/*; do
        name=${job#"$dist"/record/}
        [ -d "$job" ] && wanted "${name%/*}" || continue
        record=$results/records/$name scratch=$(mktemp -d)
        rm -rf "$record" && mkdir -p "$record/files"
        [ -d "$job/inputs" ] && cp -R "$job/inputs/." "$scratch"
        echo "$card" >"$record/card"
        cp "$job/command" "$record/command"
        # This order makes CUDA's first device the one that nvidia-smi named.
        (cd "$scratch" && CUDA_DEVICE_ORDER=PCI_BUS_ID PATH=$dist/scripts:$PATH \
            exec timeout "$limit" sh "$job/command") >"$record/output" 2>&1 </dev/null
        status=$?
        echo $status >"$record/status"
        while IFS= read -r file; do
            cp "$scratch/$file" "$record/files/" || status=1
        done <"$job/files"
        rm -rf "$scratch"
        [ -e "$job/fails" ] && status=$((status == 0))
        verdict $status "record $name"
        [ $status -eq 0 ] || tail -n 30 "$record/output"
    done
}

bench() {
    attempt bench "$BOOK_BIN/book-bench" --out "$results/measurements" ${BOOK_JOBS-}
}

# cudarc asks for libnccl.so, and NCCL's packages, PyTorch's among them, have only libnccl.so.2.
link_nccl() {
    wheel='import nvidia.nccl as n; print(list(n.__path__)[0] + "/lib/libnccl.so.2")'
    nccl=$(python3 -c "$wheel" 2>/dev/null)
    [ -f "$nccl" ] || nccl=$(PATH=$PATH:/sbin ldconfig -p | sed -n 's/.*libnccl\.so\.2 .*=> //p' | head -n 1)
    [ -f "$nccl" ] && links=$(mktemp -d) || return
    trap 'rm -rf "$links"' EXIT
    ln -s "$nccl" "$links/libnccl.so"
    export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$links"
}

[ "$BOOK_DEVICE" = gpu ] && link_nccl
if [ -z "$steps" ]; then
    steps='tests sanitize record'
    [ -z "$chapters" ] && [ -e "$BOOK_BIN/book-bench" ] && steps="$steps bench"
fi
mkdir -p "$results/logs" || exit 1
echo 1 >"$results/format"
: >"$results/summary.txt"
for step in $steps; do $step; done
tar -czf "$results.tar.gz" -C "$results" . || failed=$((failed + 1))
echo "$failed of $ran failed. The logs and records are in results.tar.gz."
[ $failed -eq 0 ] && [ $ran -gt 0 ]
