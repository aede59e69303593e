# What the scripts in .ci share. Each of them sources this.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=$root/.ci/tools

# Environments, wheels and compiled kernels stay here, so that a stage can be run again quickly.
mkdir -p "${TUFTFX_CI_DIR:=${XDG_CACHE_HOME:-$HOME/.cache}/tuftfx-ci}"
work=$(realpath "$TUFTFX_CI_DIR")
export TUFTFX_CI_DIR=$work TUFTFX_CACHE_DIR=${TUFTFX_CACHE_DIR:-$work/kernels}
export SDL_VIDEODRIVER=offscreen PYGAME_HIDE_SUPPORT_PROMPT=1
export PIP_DISABLE_PIP_VERSION_CHECK=1 UV_PYTHON_DOWNLOADS=never
unset PYTHONDONTWRITEBYTECODE # or every process would compile all that it imports

stage() { echo "+ [$(basename "$0"), $SECONDS s] $*"; }
fail() { echo "failed: $*" >&2; exit 1; }

need_x86_64() { [ "$(uname -m)" = x86_64 ] || { stage "skipped: it needs an x86-64" && exit; }; }

# Install those Debian packages that are missing.
need() (
  exec 6>"$work/apt.lock" && flock 6 # a package that another stage is installing is not ready
  dpkg -s "$@" >/dev/null 2>&1 && return
  command -v apt-get >/dev/null || fail "this needs Debian or Ubuntu, for the packages $*"
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3)
  [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
)

# What the suite needs: GL in software, a real window, pyglet's libraries, and a C compiler.
need_test_packages() {
  need libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libglx-mesa0 glslang-tools \
    xvfb xauth xdotool libglu1-mesa libfontconfig1 binutils gcc git libc6-dev
}

# uv, which can install for another platform, and can choose each dependency's lowest version.
uv() {
  (
    flock 9
    [ -x "$work/uv/bin/uv" ] || python3 -m pip install -qq --target "$work/uv" uv
  ) 9>"$work/uv.lock"
  "$work/uv/bin/uv" --quiet "$@"
}

# Make $1 a repository of the working tree as it is, so that nothing is built in the checkout.
copy_tree() {
  need git
  rm -rf "$1" && git init -q "$1"
  (cd "$root" && git --git-dir "$1/.git" --work-tree . add -A)
  git -C "$1" -c user.name=ci -c user.email=ci@localhost commit -qm "The working tree"
  git -C "$1" checkout -q .
}

# One checksum of these files and folders of the checkout.
checksum_of() {
  (cd "$root" && find "$@" -type f -not -name '*.pyc' -print0 | sort -z | xargs -0 sha256sum) |
    sha256sum
}

# Bring $work/wheels up to date, and $work/pictures: what a clone draws on this machine.
need_wheels() (
  exec 7>"$work/wheels.lock" && flock 7 # stages may start at once
  sources=$(checksum_of components engine scenes systems .ci/tools/*.py pyproject.toml)
  [ "$(cat "$work/wheels/sources" 2>/dev/null)" = "$sources" ] && return
  rm -rf "$work/wheels" "$work/pictures"
  "$root/.ci/wheels" "$work/wheels"
  "$work/builder/bin/python" "$tools/pictures.py" --save "$work/pictures"
  echo "$sources" >"$work/wheels/sources"
)

# The path of the wheel whose tag matches $1, of this machine's, and of the one with no kernels.
wheel_for() { ls "$work"/wheels/tuftfx-*-none-$1.whl; }
linux_wheel() { wheel_for "manylinux*$(uname -m)"; }
source_wheel() { ls "$work"/source-wheel/*.whl; }

# Make the wheel $2 the tuftfx of the environment $1, which .ci/tools/environment made.
put_wheel() {
  local packages=$work/$1/packages
  rm -rf "$packages"/tuftfx* "$packages"/pytest_tuftfx
  python3 -m zipfile -e "$2" "$packages"
}

# Write the README's example to the file $1, with checks that it drew, and from the native module.
readme_example() {
  sed -n '/^```python$/,/^```$/{/^```/!p}' "$root/README.md" >"$1"
  cat >>"$1" <<'PYTHON'

import sys
assert pygame.surfarray.array3d(screen).any(), "nothing was drawn"
assert not {"numba", "llvmlite"} & set(sys.modules), "the native module was not used"
print("the README's example works")
PYTHON
}

# The tests that these files of .ci/tests/ list.
tests_in() { (cd "$root/.ci/tests" && sed 's/#.*//' "$@"); }

# With the Python $1, run the tests that the files $2... list. They must call every kernel.
run_tests() {
  # shellcheck disable=SC2046
  (cd "$root" && PYTHONPATH=$tools "$1" -m pytest -q --maxfail 10 -p pytest_every_kernel $(tests_in "${@:2}"))
}
