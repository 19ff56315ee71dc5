# The options that build-deb and make-environment share, with their defaults. Both source this file.
architecture=$(dpkg --print-architecture 2>/dev/null || echo amd64)
python=3.11
extras=mqtt,prometheus
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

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
  [ -f "$checkout/pyproject.toml" ] || fail "There is no $checkout/pyproject.toml. Give --source a checkout."
  command -v uv >/dev/null || fail "This needs uv. Run: pip install uv"
}
