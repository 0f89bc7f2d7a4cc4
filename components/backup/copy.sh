#!/bin/bash
# usage: olympiad-copy FOLDER SOURCE pull|check|push
#   pull   makes a new copy of the share in FOLDER
#   check  prints the time of the latest copy, if the share is in need of it
#   push   sends that copy to the share's marshal/incoming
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
trouble=""

fail() {
  trouble=$*
  echo "$trouble" >&2
  exit 1
}

# Status 24 is for files that vanished meanwhile, as old snapshots do.
copy() {
  rsync --rsh="ssh -F /etc/olympiad/backup/ssh_config" --recursive --links --times --timeout=60 \
    "$@" || [ $? = 24 ]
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
  while ((${#copies[@]} > kept)); do
    rm -rf old && mv "${copies[0]}" old && rm -rf old
    copies=("${copies[@]:1}")
  done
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

pull() {
  trap 'send_receipt $?' EXIT
  fetch_journal
  [[ -s next/journal.jsonl && -s next/backup/heartbeat ]] || fail "the share has no journal yet"
  [ -z "$latest" ] || is_the_same_share ||
    fail "this is not the share that was copied. Run \`olympiad backup restore\`, or for a new" \
      "event name a new backup.path"
  fetch_history
  [ -z "$latest" ] || keep_what_the_share_has_lost
  fetch "${graded[@]}" # Each was on the share before the journal told of it.
  fetch --include='/tasks/***' || trouble="not all of marshal/tasks could be copied"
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
check) check ;;
push) push ;;
*) fail "usage: olympiad-copy FOLDER SOURCE pull|check|push" ;;
esac
