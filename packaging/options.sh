# The options that the scripts beside this file share, with their defaults. They source it.
architecture=$(dpkg --print-architecture 2>/dev/null || echo amd64)
python=3.11
extras=mqtt,prometheus
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# The extras of pyproject.toml but those for developers. requirements.lock covers these, so only they can be built in.
locked_extras=$(sed -n '/^\[project.optional-dependencies/,/^$/s/ = .*//p' "$checkout/pyproject.toml" |
  grep -vx -e dev -e train | sort | paste -sd ,)

fail() {
  echo "Error: $*" >&2
  exit 1
}

read_options() {
  while [ $# -gt 0 ]; do
    case $1 in
      --arch | --python | --extras | --source) [ $# -ge 2 ] || fail "$1 needs a value." ;;
      *) fail "There is no option $1. The options are --arch, --python, --extras and --source." ;;
    esac
    case $1 in
      --arch) architecture=$2 ;;
      --python) python=$2 ;;
      --extras) extras=$2 ;;
      --source) checkout=$2 ;;
    esac
    shift 2
  done
  # glibc 2.35 is that of Ubuntu 22.04, the oldest system with Python 3.10.
  case $architecture in
    amd64) platform=x86_64-manylinux_2_35 ;;
    arm64) platform=aarch64-manylinux_2_35 ;;
    *) fail "--arch must be amd64 or arm64, not $architecture. The runtimes have no other builds." ;;
  esac
  [[ $python =~ ^3\.1[0-9]$ ]] || fail "--python must be the device's version, 3.10 or newer, such as 3.11."
  for extra in ${extras//,/ }; do
    [[ ,$locked_extras, == *,"$extra",* ]] || fail "A package has no extra $extra. Choose from $locked_extras."
    [ "$extra/$architecture" != ros2/arm64 ] || fail "Cyclone DDS has no wheel for Arm. Leave ros2 out of --extras."
  done
  [ -f "$checkout/pyproject.toml" ] || fail "There is no $checkout/pyproject.toml. Give --source a checkout."
  command -v uv >/dev/null || fail "This needs uv. Run: pip install uv"
}
