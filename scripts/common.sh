# shellcheck shell=bash
# How each script starts: it answers --help with its first comment, and works in the checkout's root.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

case ${1:-} in
-h | --help)
  sed -n '2,/^[^#]/s/^# \?//p' "$0"
  exit
  ;;
--version)
  sed -n 's/^project(\(cellstride\) VERSION \([0-9.]*\).*/\1 \2/p' "$root/CMakeLists.txt"
  exit
  ;;
esac

cd "$root"
export BUILD=${BUILD:-build}
