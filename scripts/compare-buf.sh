#!/usr/bin/env bash
# Runs wirefreeze and `buf breaking` on testdata/cases and on the history corpus,
# and prints the tables of docs/comparison.md. Needs go and buf on the PATH.
#
#   WIREFREEZE_CORPUS=DIR scripts/compare-buf.sh
set -euo pipefail

history=${WIREFREEZE_CORPUS:?set it to the folder that holds the history corpus}/history
history=$(cd "$history" && pwd)
root=$(cd "$(dirname "$0")/.." && pwd)
buf_version=$(buf --version)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd "$root" && go build -o "$work/wirefreeze" ./cmd/wirefreeze)

# outcome FAILING_CODE COMMAND... tells a failed gate from a run that checked nothing.
outcome() {
  local failing=$1 code=0
  shift
  "$@" >/dev/null 2>&1 </dev/null || code=$?
  case $code in
    0) echo pass ;;
    "$failing") echo fail ;;
    *) echo error ;;
  esac
}

# image SIDE compiles ahead of the check, since buf exits with 100 both for a
# break and for a file that it cannot compile.
image() {
  local modules="{path: $1}"
  if [[ -d deps && -n $(find deps -name '*.proto') ]]; then modules+=", {path: deps}"; fi
  echo "{version: v2, modules: [$modules]}" >buf.yaml
  buf build "$1" --exclude-source-info -o "$1.binpb" 2>/dev/null </dev/null && rm buf.yaml
}

# judge DIR prints five outcomes: binary, binary and json, WIRE, WIRE_JSON, FILE.
judge() (
  cd "$1"
  include=() results=()
  if [[ -d deps ]]; then include=(-I deps); fi
  for encodings in binary binary,json; do
    results+=("$(outcome 1 "$work/wirefreeze" diff old new --encoding "$encodings" ${include[@]+"${include[@]}"})")
  done
  if image old && image new; then
    for category in WIRE WIRE_JSON FILE; do
      results+=("$(outcome 100 buf breaking new.binpb --against old.binpb --exclude-imports \
        --config "{\"version\": \"v2\", \"breaking\": {\"use\": [\"$category\"]}}")")
    done
  else
    results+=(error error error)
  fi
  echo "${results[*]}"
)

unpack() {
  local line file=/dev/null
  while IFS= read -r line; do
    if [[ $line =~ ^--\ (.+)\ --$ ]]; then
      file=$2/${BASH_REMATCH[1]}
      mkdir -p "${file%/*}"
    else
      printf '%s\n' "$line" >>"$file"
    fi
  done <"$1"
}

# A row holds a name, its binary label, its label for binary and json, and the five outcomes.
for archive in "$root"/testdata/cases/*.txtar; do
  name=$(basename "$archive" .txtar)
  unpack "$archive" "$work/$name"
  labels=$(awk '/^-- / { exit } $1 == "binary:" { b = $2 } $1 == "json:" { j = $2 }
    END { print b, (b == "breaking" || j == "safe" ? b : j) }' "$archive")
  echo "$name $labels $(judge "$work/$name")"
done >"$work/cases.rows"

tail -n +2 "$history/index.tsv" | while IFS=$'\t' read -r commit _ label _; do
  cp -R "$history/$commit" "$work/$commit"
  chmod -R u+w "$work/$commit"
  echo "$commit $label $label $(judge "$work/$commit")"
  rm -rf "${work:?}/$commit"
done >"$work/history.rows"

# tables TITLE ROWS leaves out, for both tools, what either cannot read.
tables() {
  awk -v title="$1" '
    BEGIN {
      split("wirefreeze `binary`;buf `WIRE`;wirefreeze `binary,json`;buf `WIRE_JSON`;buf `FILE`", tool, ";")
      split("4 6 5 7 8", column, " ")
      split("2 2 3 3 3", label, " ")
    }
    function cell(t, verdict, result) {
      return all[t, verdict] ? (count[t, verdict, result] + 0) " of " all[t, verdict] : "-"
    }
    / error( |$)/ { unread = unread "\n- " $1 ": " ($4 == "error" || $5 == "error" ? "wirefreeze" : "buf"); next }
    {
      compared++
      for (t = 1; t <= 5; t++) { all[t, $(label[t])]++; count[t, $(label[t]), $(column[t])]++ }
      if ($4 != $6 || $5 != $7) differing = differing sprintf("| %s | %s | %s | %s | %s | %s | %s | %s |\n", $1, $2, $4, $6, $3, $5, $7, $8)
    }
    END {
      printf "\n## %s: %d compared\n\n", title, compared
      print "| Check | Breaking, but passed | Risky, but passed | Safe, but failed | Unlabelled, and failed |"
      print "| --- | --- | --- | --- | --- |"
      for (t = 1; t <= 5; t++)
        printf "| %s | %s | %s | %s | %s |\n", tool[t], cell(t, "breaking", "pass"), cell(t, "risky", "pass"), cell(t, "safe", "fail"), cell(t, "unlabelled", "fail")
      if (unread) print "\nLeft out, with the tool that cannot read it:\n" unread
      print "\n| Differs | Binary label | `binary` | `WIRE` | Label with JSON | `binary,json` | `WIRE_JSON` | `FILE` |"
      printf "| --- | --- | --- | --- | --- | --- | --- | --- |\n%s", differing
    }' "$2"
}

echo "buf $buf_version"
tables Cases "$work/cases.rows"
tables History "$work/history.rows"
