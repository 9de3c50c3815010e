# Functions with which a step installs what it needs.

# alone NAME COMMAND...: runs the command while no other lane runs one under that name.
alone() {
  mkdir -p node_modules/.cache
  (
    flock 9
    "${@:2}"
  ) 9>"node_modules/.cache/$1.lock"
}

# need_debian COMMAND PACKAGE: installs the Debian package unless the command is there.
need_debian() {
  command -v "$1" >/dev/null || alone apt install_debian "$2"
}

install_debian() {
  local sudo=""
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1" >/dev/null
}

# need_server PACKAGE: the tests start servers of their own on loopback, so installing must start no system service.
need_server() {
  PATH="$PATH:/usr/sbin" command -v "$1" >/dev/null || alone policy install_server "$1"
}

install_server() {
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

# Each Python environment has its wishes in .ci/python/NAME.in, and every version that it installs in NAME.txt.
# Both are installed together, so that versions which disagree are an error.
# lock_python [--upgrade]: rewrites each NAME.txt.
lock_python() {
  local wishes
  for wishes in .ci/python/*.in; do
    uv pip compile -q --system-certs --universal --python-version 3.11 --no-header --no-annotate "$@" "$wishes" -o "${wishes%.in}.txt"
  done
}

# need_python: puts the main environment, with uv, first on PATH.
need_python() {
  local venv="${AFTERSTATE_CI_VENV:-$PWD/.venv}"
  export UV_SYSTEM_CERTS=true
  alone venv install_python "$venv"
  export PATH="$venv/bin:$PATH"
}

install_python() {
  local venv=$1
  if ! cmp -s <(cat .ci/python/main.{in,txt}) "$venv/requirements.txt"; then
    python3 -m venv "$venv"
    "$venv/bin/pip" install -q --disable-pip-version-check "$(grep '^uv==' .ci/python/main.txt)"
    "$venv/bin/uv" pip install -q --python "$venv/bin/python" -r .ci/python/main.in -r .ci/python/main.txt
    cat .ci/python/main.{in,txt} >"$venv/requirements.txt"
  fi
}

# need_environment NAME FOLDER [UV_FLAG...]: makes an environment for packages whose versions the main one can't hold.
need_environment() {
  need_python
  uv venv -q --allow-existing "$2"
  uv pip install -q --compile-bytecode --python "$2/bin/python" -r ".ci/python/$1.in" -r ".ci/python/$1.txt" "${@:3}"
}
