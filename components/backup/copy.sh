#!/bin/bash
# usage: olympiad-copy FOLDER SOURCE pull|pull-what-fits|check|push
#   pull            makes a new copy of the share in FOLDER
#   pull-what-fits  does so within a part of FOLDER's disk, and leaves out what matters least
#   check           prints the time of the latest copy, if the share is in need of it
#   push            sends that copy to the share's marshal/incoming, and prints what it left out
# SOURCE, followed by marshal, receipts or incoming, is a place that rsync can reach.
#
# A copy is made in next/, and becomes copies/<number>/ in one step once it is whole. What has not
# changed is a hard link to the copy before it.
set -euo pipefail
shopt -s nullglob
export LC_ALL=C
folder=$1 source=$2 action=$3

kept=3 # The latest may have been made while the share was being erased.
homes=(--include=/history/ --include='/history/*/')
snapshots=("${homes[@]}" --include='/history/*/*.json' --include='/history/*/pinned/***')
contents=("${homes[@]}" --include='/history/*/contents/***' --include='/history/*/index/***')
graded=(--include=/grading/ --include='/grading/hand-ins/***' --include='/grading/runs/***')
trouble="" speed=0

# For pull-what-fits.
disk_parts=4 free_parts=5 # It takes at most a quarter of the disk, and leaves a fifth free.
most_extra=$((512 << 20)) # Of what is not essential, in one pass. More would let the copy grow old.
sources='ipynb|py|pyx|sh|r|R|jl|c|cc|cpp|cu|h'

fail() {
  trouble=$*
  echo "$trouble" >&2
  exit 1
}

# Status 24 is for files that vanished meanwhile, as old snapshots do.
copy() {
  rsync --rsh="ssh -F /etc/olympiad/backup/ssh_config" --recursive --links --times --timeout=60 \
    --bwlimit="$speed" "$@" || [ $? = 24 ]
}

# usage: fetch OPTION...
fetch() {
  copy --delete ${latest:+"--link-dest=$latest"} "$@" --exclude='*' "${source}marshal/" next/
}

# The heartbeat is the steward's time. All that is fetched after it is at least as new.
fetch_journal() {
  fetch --ignore-times --include=/backup/ --include=/backup/heartbeat --include=/journal.jsonl
}

# A journal's first line has the time at which it was begun, and lines are only ever added.
is_the_same_share() {
  [ -s next/journal.jsonl ] &&
    cmp -s <(head -n 1 next/journal.jsonl) <(head -n 1 "$latest/journal.jsonl") &&
    (($(wc -l <next/journal.jsonl) >= $(wc -l <"$latest/journal.jsonl")))
}

# A snapshot is written after its contents and deleted before them. So one that is on the share
# both before and after the contents are fetched has all of its own.
fetch_history() {
  fetch "${snapshots[@]}" && fetch "${contents[@]}" &&
    fetch --existing --ignore-existing "${snapshots[@]}"
}

# usage: has_lost_work HOME
has_lost_work() {
  local pin passing=("next/history/$1"/*.json)
  for pin in "$latest/history/$1"/pinned/*.json; do
    [ -e "next/history/$1/pinned/${pin##*/}" ] || return 0
  done
  [ ${#passing[@]} = 0 ]
}

keep_what_the_share_has_lost() {
  local home
  for home in "$latest"/history/*; do
    if has_lost_work "${home##*/}"; then
      mkdir -p next/history
      copy --ignore-existing --link-dest="$home" "$home/" "next/history/${home##*/}/"
    fi
  done
}

publish() {
  local last=${latest:-0} name
  printf -v name 'copies/%010d' $((10#${last##*/} + 1))
  sync --file-system next
  mv next "$name"
  ln -sfn "$name" latest
  sync copies
  latest=$folder/$name
  copies+=("$latest")
  while ((${#copies[@]} > kept)); do drop_oldest; done
}

drop_oldest() {
  rm -rf old && mv "${copies[0]}" old && rm -rf old
  copies=("${copies[@]:1}")
}

# Two lines for the steward: the heartbeat of the latest copy, and what went wrong, if anything.
send_receipt() {
  [ "$1" = 0 ] || : "${trouble:=the copier failed; see \`journalctl -u olympiad-copy\` there}"
  local receipt
  receipt=$(mktemp --tmpdir=/dev/shm) # This disk may be what is full.
  printf '%s\n' "$([ -z "$latest" ] || cat "$latest/backup/heartbeat")" "$trouble" >"$receipt"
  # In place: an NFS client may go on seeing a file that another has replaced.
  copy --inplace --ignore-times --chmod=644 "$receipt" "${source}receipts/receipt" || true
  rm "$receipt"
}

fetch_journal_of_the_same_share() {
  fetch_journal
  [[ -s next/journal.jsonl && -s next/backup/heartbeat ]] || fail "the share has no journal yet"
  [ -z "$latest" ] || is_the_same_share ||
    fail "this is not the share that was copied. Run \`olympiad backup restore\`, or for a new" \
      "event $1"
}

pull() {
  trap 'send_receipt $?' EXIT
  fetch_journal_of_the_same_share "name a new backup.path"
  fetch_history
  [ -z "$latest" ] || keep_what_the_share_has_lost
  fetch --include='/exchanges/***'
  fetch "${graded[@]}" # Each was on the share before the journal told of it.
  fetch --include='/tasks/***' || trouble="not all of marshal/tasks could be copied"
  publish
}

# Sets `used`, the bytes that FOLDER takes, and `room`, those that it may yet take.
measure() {
  local size free
  read -r size free < <(df --block-size=1 --output=size,avail . | tail -n 1)
  used=$(du --block-size=1 --summarize . | cut -f 1)
  room=$((size / disk_parts - used)) free=$((free - size / free_parts))
  room=$((room < free ? room : free))
}

# usage: make_room BYTES
# Older copies go first, and then what is not essential of the latest.
make_room() {
  measure
  ((room < $1)) || return 0
  while ((${#copies[@]} > 1)); do drop_oldest; done
  measure
  if ((room < $1)) && [ -s "$latest/extras" ]; then
    cat "$latest/extras" >>"$latest/left-out"
    (cd "$latest" && xargs --delimiter='\n' rm -rf -- <extras && : >extras)
    measure
  fi
}

# usage: need_room BYTES
need_room() {
  make_room "$1"
  ((room >= $1)) || fail "its disk is too full for a copy. Free some room, or set olympiad:backup"
}

# usage: list OPTION...
# Prints `SIZE PATH` for each such file of the share.
list() {
  copy --dry-run --8-bit-output --out-format='%l %n' "$@" --exclude='*' "${source}marshal/" none/ |
    { grep -E '^[0-9]+ .*[^/]$' || true; }
}

list_latest() {
  [ -z "$latest" ] || find "$latest/" -type f -printf '%s %P\n'
}

# usage: contents_in HOME PATTERN
# Prints the contents of the files whose names match, from the index on standard input.
contents_in() {
  { grep -oE "$2\": \\{[^}]*\"sha256\": \"[0-9a-f]{64}" || true; } |
    sed -E "s|.*\"|${1#next/}/contents/|"
}

# Prints a home's last snapshot and its frozen work, with the pages that they name.
current_index() {
  local passing=("$1"/*.json) heads
  heads=("${passing[@]: -1}" "$1"/pinned/*.json /dev/null)
  cat "${heads[@]}"
  { grep -ohE '[0-9a-f]{64}' "${heads[@]}" || true; } | sort -u | sed "s|^|$1/index/|" |
    xargs --no-run-if-empty cat 2>/dev/null || true
}

# Prints `RANK PATH` for contents. Current notebooks and sources are 1; their earlier versions, and
# other current files, are 2. What it does not print is 3.
rank_contents() {
  local home
  for home in next/history/*; do
    current_index "$home" | contents_in "$home" "\\.($sources)" | sed 's/^/1 /'
    current_index "$home" | contents_in "$home" "" | sed 's/^/2 /'
    find "$home" -type f -exec cat {} + | contents_in "$home" "\\.($sources)" | sort -u |
      sed 's/^/2 /'
  done
}

# Prints `RANK COST NEW_COST ITEM`. An item is copied whole or not at all: a content, a hand-in, a
# run, or all the tasks. A file costs 16 KiB more than its size, which also limits the inodes.
items() {
  awk '
    { path = substr($0, length($1) + 2) }
    FILENAME == ARGV[1] { if (!(path in rank)) rank[path] = $1; next }
    FILENAME == ARGV[2] { held[$0]; next }
    {
      split(path, step, "/")
      item = step[1] == "history" ? path : step[1] == "tasks" ? "tasks" : step[1] "/" step[2] "/" step[3]
      if (step[1] != "history") rank[item] = step[2] == "hand-ins" && item != "tasks" ? 1 : 2
      cost[item] += $1 + 16384
      fresh[item] += $0 in held ? (step[1] == "history" ? 256 : 4096) : $1 + 16384
    }
    END {
      for (item in cost)
        printf "%d %.0f %.0f %s\n", (item in rank ? rank[item] : 3), cost[item], fresh[item], item
    }
  ' next/ranks <(list_latest) next/listed | sort -k1,1n -k2,2n
}

# Sorts the items on standard input into the files essentials, extras and left-out, and prints how
# many essential ones are left out. A quarter of the allowance is kept for older copies and churn.
choose() {
  awk -v budget=$(((used + room) * 3 / 4)) -v room="$room" -v extra="$most_extra" '
    BEGIN { budget += 0; room += 0; extra += 0 }
    {
      item = substr($0, length($1 $2 $3) + 4)
      if ($2 <= budget && $3 <= room && ($1 == 1 || $3 <= extra)) {
        budget -= $2; room -= $3; if ($1 > 1) extra -= $3
        print item >($1 == 1 ? "next/essentials" : "next/extras")
      } else {
        lacking += $1 == 1
        print item >"next/left-out"
      }
    }
    END { print lacking + 0 }
  '
}

# usage: fetch_listed FILE
fetch_listed() {
  copy ${latest:+"--link-dest=$latest"} --ignore-missing-args --files-from="$1" \
    "${source}marshal/" next/
}

pull_what_fits() {
  trap 'send_receipt $?' EXIT
  speed=50m # etcd waits for the same disk.
  local index=("${homes[@]}" --include='/history/*/index/***' --include='/exchanges/***')
  local needed lacking
  rm -rf next old
  needed=$(list --include=/journal.jsonl | awk '{ n += $1 } END { printf "%.0f", n + 2^16 }')
  need_room "$needed"
  fetch_journal_of_the_same_share "delete $folder there"
  needed=$(list "${snapshots[@]}" "${index[@]}" | awk '
    FILENAME == ARGV[1] { held[$0]; next } !($0 in held) { n += $1 + 4096 } END { printf "%.0f", n }
  ' <(list_latest) -)
  need_room "$needed"
  fetch "${snapshots[@]}"
  fetch "${index[@]}"
  list "${homes[@]}" --include='/history/*/contents/***' "${graded[@]}" --include='/tasks/***' \
    >next/listed
  rank_contents >next/ranks
  make_room "$(items | awk '$1 == 1 { n += $3 } END { printf "%.0f", n }')"
  touch next/{essentials,extras,left-out}
  lacking=$(items | choose)
  fetch_listed next/essentials
  fetch_listed next/extras
  rm next/{listed,ranks,essentials}
  fetch --existing --ignore-existing "${snapshots[@]}"
  [ -z "$latest" ] || keep_what_the_share_has_lost
  [ "$lacking" = 0 ] ||
    trouble="$lacking notebooks, sources or hand-ins do not fit on its disk. Set olympiad:backup"
  publish
}

check() {
  [ -n "$latest" ] || fail "$folder holds no copy."
  fetch_journal || fail "the new share cannot be read. Has \`olympiad up\` set it up?"
  if is_the_same_share && ! copy "${source}marshal/incoming/complete" &>/dev/null; then
    fail "the share is the one that was copied, and is newer than its copy. To bring back a file," \
      "use \`olympiad seat restore\`."
  fi
  cat "$latest/backup/heartbeat"
}

push() {
  local older
  copy --delete "$latest/" "${source}incoming/"
  for older in "${copies[@]}"; do
    copy --ignore-existing --include='/history/***' --exclude='*' "$older/" "${source}incoming/"
  done
  copy "$latest/backup/heartbeat" "${source}incoming/complete"
  [ ! -e "$latest/left-out" ] || sed -n -e '/^history/d' -e 's/^/left out: /p' "$latest/left-out"
}

mkdir -p "$folder"
cd "$folder"
[ -d copies ] || { chmod 700 . && mkdir copies; }
exec 9<copies
flock 9
copies=("$folder"/copies/[0-9]*) latest=""
[ ${#copies[@]} = 0 ] || latest=${copies[-1]}
case $action in
pull) pull ;;
pull-what-fits) pull_what_fits ;;
check) check ;;
push) push ;;
*) fail "usage: olympiad-copy FOLDER SOURCE pull|pull-what-fits|check|push" ;;
esac
