#!/bin/sh
# On a machine with a GPU and NVIDIA's toolkit, records what each program here prints, and how it
# exits. With arguments, it records only those files. A first line `// nvcc: …` gives more flags.
cd "$(dirname "$0")" || exit
[ $# -gt 0 ] || set -- *.cu
built=$(mktemp -d)
for source; do
    # shellcheck disable=SC2046 # the flags are words
    nvcc $(sed -n '1s|^// nvcc: ||p' "$source") "$source" -o "$built/$source.run" &
done
wait
for source; do
    [ -x "$built/$source.run" ] || continue
    { "$built/$source.run"; echo "exit code $?"; } >"${source%.cu}.txt"
done
rm -r "$built"
