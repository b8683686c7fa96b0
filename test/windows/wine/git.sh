#!/usr/bin/env bash
# Runs Linux's git for git.exe, with paths spelled as Git for Windows takes and prints them.
# Arguments: the working folder, the files of the three streams, git's variables, and its command line.
drive="$(realpath "$(dirname "$0")/..")"
cd "$1" || exit 128
input="$2" output="$3" errors="$4"
shift 4
words=()
for word in "$@"; do
  if [[ $word =~ [Cc]:[\\/] ]]; then
    word="${word//\\//}"
    word="${word//[Cc]:\//$drive/}"
  fi
  words+=("$word")
done
env -i PATH=/usr/bin:/bin LC_ALL=C "${words[@]}" <"$input" 2>"$errors" | LC_ALL=C sed "s|$drive/|C:/|g" >"$output"
exit "${PIPESTATUS[0]}"
