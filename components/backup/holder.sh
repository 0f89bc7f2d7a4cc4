# shellcheck shell=bash
# On a server: prints the time of the default copy, if it holds one. If told to, it first stops
# making that copy, or deletes it.
declare folder stop discard

if [ -n "$stop" ] && grep -qs "^ExecStart=.* pull-what-fits$" /etc/systemd/system/olympiad-copy.service; then
  take_turn
  step "stopping the default copy"
  retire olympiad-copy.service
fi
if [ -n "$discard" ] && [ -d "$folder/copies" ]; then
  step "deleting the copy in $folder"
  flock "$folder/copies" find "$folder/copies" -mindepth 1 -delete
fi
[ ! -e "$folder/latest/backup/heartbeat" ] || echo "copied $(cat "$folder/latest/backup/heartbeat")"
