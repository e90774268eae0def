#!/usr/bin/env bash
# usage: install.sh FOLDER
# Installs the pinned hosts there (about 1.5 GB), with the Node and the ripgrep that they need.
set -euo pipefail

NODE=24.16.0
CLAUDE_CODE=2.1.358
OPENCODE=1.19.5
OPENCLAW=2026.9.6

here=$(dirname "$(realpath "$0")")
folder=$(realpath --canonicalize-missing --no-symlinks "$1")

fail() {
  echo "make test-hosts: $*" >&2
  exit 1
}

case $(uname -sm) in
  "Linux x86_64") platform=linux-x64 ;;
  "Linux aarch64") platform=linux-arm64 ;;
  *) fail "needs Linux on x86-64 or ARM64" ;;
esac
command -v npm >/dev/null || fail "needs npm"
"$here/jail.sh" "$folder" true

# No package's install script runs out here, where there is a network and the contributor's HOME.
get() {
  local name=$1 package=$2
  [ "$(cat "$folder/$name/.installed" 2>/dev/null)" = "$package" ] && return
  echo "installing $package"
  rm -rf "${folder:?}/$name"
  npm install --prefix "$folder/$name" --ignore-scripts --no-audit --no-fund --loglevel error "$package"
  "finish_$name"
  echo "$package" >"$folder/$name/.installed"
}

link() {
  ln -sfr "$folder/$2" "$folder/bin/$1"
}

finish_node() {
  link node "node/node_modules/node-$platform/bin/node"
}

finish_claude() {
  link claude "claude/node_modules/@anthropic-ai/claude-code-$platform/claude"
}

finish_opencode() {
  link opencode "opencode/node_modules/opencode-$platform/bin/opencode"
}

finish_openclaw() {
  local package=openclaw/node_modules/openclaw
  link openclaw "$package/openclaw.mjs"
  for script in preinstall-package-manager-warning postinstall-bundled-plugins; do
    WRITABLE="$folder/openclaw" "$here/jail.sh" "$folder" env -C "$folder/$package" node "scripts/$script.mjs"
  done
}

# Without ripgrep on its PATH, OpenCode tries to download it.
get_ripgrep() {
  [ -x "$folder/bin/rg" ] && return
  if command -v rg >/dev/null; then
    cp "$(command -v rg)" "$folder/bin/rg"
    return
  fi
  mkdir -p "$folder/ripgrep"
  (cd "$folder/ripgrep" && apt-get download -qq ripgrep && dpkg-deb --extract ripgrep_*.deb .) ||
    fail "needs ripgrep: install it, or run apt-get update so that it can be fetched"
  link rg ripgrep/usr/bin/rg
}

mkdir -p "$folder/bin"
get_ripgrep
get node "node-$platform@$NODE"
# npm leaves out an optional package that the Node running it is too old for.
PATH=$folder/bin:$PATH
get claude "@anthropic-ai/claude-code@$CLAUDE_CODE"
get opencode "opencode-ai@$OPENCODE"
get openclaw "openclaw@$OPENCLAW"
