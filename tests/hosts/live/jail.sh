#!/usr/bin/env bash
# usage: jail.sh FOLDER COMMAND...
# Runs a command with an empty environment and no network but loopback. Left to themselves, the hosts look for
# updates, plugins and credentials.
#
# The command can read the system's programs, FOLDER (where the hosts are) and the tests, but not ontobus's
# sources. It can write to /tmp, which is kept as FOLDER/last-run, and to $WRITABLE if that is set.
# Whatever it starts ends with it.
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/../../..")
folder=$(realpath --canonicalize-missing --no-symlinks "$1")
shift

fail() {
  echo "make test-hosts: $*" >&2
  exit 1
}

command -v bwrap >/dev/null || fail "needs bubblewrap, since the hosts never run outside a jail"
bwrap --unshare-all --unshare-user --ro-bind / / --proc /proc true ||
  fail "bubblewrap may not make namespaces here; allow user namespaces, or run as root"

scratch=$folder/last-run
rm -rf "$scratch"
mkdir -p "$scratch/home"
echo "agent:x:1000:1000::/tmp/home:/bin/bash" >"$scratch/passwd"
echo "127.0.0.1 localhost" >"$scratch/hosts"

mounts=(--proc /proc --dev /dev --bind "$scratch" /tmp --ro-bind /usr /usr --tmpfs /usr/local)
mounts+=(--ro-bind "$scratch/passwd" /etc/passwd --ro-bind "$scratch/hosts" /etc/hosts)
for name in bin sbin lib lib64; do
  mounts+=(--symlink "usr/$name" "/$name")
done

readable=(/etc/alternatives /etc/ld.so.cache "$folder" "$checkout"/{pyproject.toml,tests,skills_example})
if [ -x "$folder/venv/bin/python" ]; then
  readable+=("$("$folder/venv/bin/python" -c 'import sys; print(sys.base_prefix)')")
fi
for path in "${readable[@]}"; do
  mounts+=(--ro-bind-try "$path" "$path")
done
if [ -n "${WRITABLE:-}" ]; then
  mounts+=(--bind "$WRITABLE" "$WRITABLE")
fi

exec env -i "$(command -v bwrap)" --unshare-all --unshare-user --uid 1000 --gid 1000 --die-with-parent --new-session \
  "${mounts[@]}" --chdir "$checkout" \
  --setenv HOME /tmp/home --setenv LANG C.UTF-8 --setenv PATH "$folder/venv/bin:$folder/bin:/usr/bin:/bin" \
  --setenv HOSTS_UNDER_TEST "$folder" \
  "$@"
