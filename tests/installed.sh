#!/usr/bin/env bash
# Install truecast in a clean environment outside the checkout, and use it there.
#
#   tests/installed.sh wheel|git
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
uv="$checkout/.venv/bin/uv"
scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME="$scratch/cache" UV_CACHE_DIR=$("$uv" cache dir)

if [[ $1 == wheel ]]; then
  "$uv" build --quiet --out-dir dist "$checkout" # the wheel is made from the sdist
  package=$(echo dist/*.whl)
else
  package="truecast @ git+file://$checkout"
fi
"$checkout/.venv/bin/python" -m venv --without-pip env
"$uv" pip install --quiet --python env/bin/python --constraint "$checkout/constraints.txt" "$package"
truecast=env/bin/truecast

# Every module but the extras' imports, and the demo's data is there.
env/bin/python - <<'PYTHON'
import importlib, pathlib, pkgutil, truecast.demo

for module in pkgutil.walk_packages(truecast.__path__, "truecast."):
    if not module.name.startswith(("truecast.models.specialist.", "truecast.remote.databases.postgres")):
        importlib.import_module(module.name)
truecast.demo.write_sample(pathlib.Path())
PYTHON
$truecast run tourism.csv --preset fast --models naive --horizon 3 --origins 1
$truecast report --out page.html
grep -q "<svg" page.html

port=$(env/bin/python -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
$truecast ui --port "$port" >ui.log 2>&1 &
curl --silent --fail --noproxy '*' --retry 240 --retry-delay 1 --retry-connrefused \
  --header "content-type: application/json" --data '{"query": "{assetNodes {assetKey {path}}}"}' \
  --output assets.json "http://127.0.0.1:$port/graphql" || { cat ui.log; exit 1; }
grep -q leaderboard assets.json
echo "truecast works from its $1 install."
