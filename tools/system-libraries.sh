#!/bin/sh
# Installs the system libraries that WeasyPrint and LightGBM need, or prints the line that does.
python=$1
loads() { "$python" -c 'import weasyprint, lightgbm' >/dev/null 2>&1; }
loads && exit 0

has() { command -v "$1" >/dev/null; }
if has apt-get; then
  install='apt-get update && apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 libgomp1'
elif has dnf; then
  install='dnf install -y pango libgomp'
elif has apk; then
  install='apk add pango harfbuzz-subset libgomp'
elif has pacman; then
  install='pacman -S --noconfirm pango'
elif has brew; then
  brew install pango libomp && loads && exit 0
  echo "Pango is still not found. Try: export DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib" >&2
  exit 2
else
  echo "reportgen needs the Pango and OpenMP libraries. Install them with your system's package manager." >&2
  exit 2
fi

if [ "$(id -u)" = 0 ]; then
  sh -c "$install" && loads
else
  printf 'reportgen needs system libraries. Run this once, then try again:\n  sudo sh -c "%s"\n' "$install" >&2
  exit 2
fi
