# shellcheck shell=bash
# Tries the places that this host will download from, and downloads nothing. For each source it
# prints `source NUMBER STATUS PULLS_LEFT COUNTED_ADDRESS`, where a dash is for what is not known.
declare -a sources # Each is one or more addresses, of which the first that works is enough.
set +e -f

headers() {
  online curl --silent --head --location --max-time 10 "$@" | tr -d '\r'
}

# usage: header NAME HEADERS
header() {
  sed -n "s/^$1: *//Ip" <<<"$2" | tail -n 1
}

# usage: parameter NAME CHALLENGE
parameter() {
  sed -En "s/.*[ ,]$1=\"([^\"]*)\".*/\1/p" <<<"$2"
}

# A registry wants a token even for a public image. Docker Hub does not count a HEAD as a pull.
ask() {
  local kinds=application/vnd.oci.image.index.v1+json,application/vnd.oci.image.manifest.v1+json
  kinds+=,application/vnd.docker.distribution.manifest.list.v2+json
  kinds+=,application/vnd.docker.distribution.manifest.v2+json
  local answer challenge token accept=(--header "Accept: $kinds,*/*")
  answer=$(headers "${accept[@]}" --url "$1") || return 0
  challenge=$(header www-authenticate "$answer")
  if [[ $1 == */manifests/* && $challenge == Bearer* ]]; then
    token=$(online curl --silent --get --proto =http,https --max-time 10 \
      --data-urlencode "service=$(parameter service "$challenge")" \
      --data-urlencode "scope=$(parameter scope "$challenge")" \
      --url "$(parameter realm "$challenge")" |
      sed -En 's/.*"(access_)?token" *: *"([^"]*)".*/\2/p' | sed -n 1p)
    answer=$(headers "${accept[@]}" --header "Authorization: Bearer $token" --url "$1") || return 0
  fi
  echo "$answer"
}

# usage: try NUMBER ADDRESS...
try() {
  local number=$1 url answer status left counted
  shift
  for url; do
    answer=$(ask "$url")
    status=$(sed -En 's|^HTTP/[^ ]+ ([0-9]+).*|\1|p' <<<"$answer" | tail -n 1)
    # A registry that asks for a login at its root has shown that it is there.
    [[ $status != 401 || $url != */ ]] || status=200
    [ "$status" != 200 ] || break
  done
  left=$(header ratelimit-remaining "$answer" | cut -d';' -f1)
  counted=$(header docker-ratelimit-source "$answer")
  echo "source $number ${status:--} ${left:--} ${counted:--}"
}

if has curl; then
  for number in "${!sources[@]}"; do
    read -ra urls <<<"${sources[$number]}"
    try "$number" "${urls[@]}" &
  done
  wait
fi
