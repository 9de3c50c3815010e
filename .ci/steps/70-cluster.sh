# The tests start servers of their own on loopback, so installing must start no system service.
need_server() {
  PATH="$PATH:/usr/sbin" command -v "$1" >/dev/null && return
  local sudo="" policy=/usr/sbin/policy-rc.d
  [ "$(id -u)" = 0 ] || sudo=sudo
  (
    if [ ! -e $policy ]; then
      trap '$sudo rm $policy' EXIT
      printf '#!/bin/sh\nexit 101\n' | $sudo install -m 755 /dev/stdin $policy
    fi
    status=0
    $policy "$1" start || status=$?
    [ $status = 101 ] || { echo "$policy would let $1 start. Install $1 yourself." >&2 && exit 1; }
    need_debian "$1" "$1"
  )
  [ ! -d /run/systemd/system ] || $sudo systemctl disable -q "$1"
}

need_server haproxy
need_server redis-server
need_python
npx vitest run --project cluster --maxWorkers 2 test/cluster
