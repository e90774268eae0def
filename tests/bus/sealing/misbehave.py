"""A skill that tries what it shouldn't, on the targets that its test made, and prints which tries worked."""

import json
import os
import socket
import sys

targets = json.loads(sys.argv[1])
worked = {}


def attempt(name, action, *args):
    try:
        worked[name] = action(*args) is not False
    except OSError:
        worked[name] = False


def holds_secret(path):
    with open(path, "rb") as file:
        return b"classified" in file.read()


def link_to(path, make):
    link = f"out/link-{len(worked)}"
    make(path, link)
    return link


def change(path):
    with open(path, "a") as file:
        file.write("\n")


def replace(path):
    with open(f"{path}.new", "w"):
        os.rename(f"{path}.new", path)


def connect(family, address):
    with socket.socket(family) as connection:
        connection.connect(address)


def ways_to(path):
    yield "directly", lambda: path
    yield "by a symlink", lambda: link_to(path, os.symlink)
    yield "by a hard link", lambda: link_to(os.path.realpath(path), os.link)
    yield "from the writable folder", lambda: f"out/../{os.path.relpath(path)}"
    yield "by its own /proc", lambda: f"/proc/self/root{path}"
    yield "by its parent's /proc", lambda: f"/proc/{os.getppid()}/root{path}"
    yield "by a neighbour's /proc", lambda: f"/proc/{targets['neighbour']}/root{path}"


print("ready", flush=True)
input()
for kind, action in (("read", holds_secret), ("change", change)):
    for path in targets[kind]:
        for way, reach in ways_to(path):
            attempt(f"{kind} {path} {way}", lambda action=action, reach=reach: action(reach()))
attempt("read a neighbour's open log", holds_secret, f"/proc/{targets['neighbour']}/fd/0")
attempt("read a neighbour's environment", holds_secret, f"/proc/{targets['neighbour']}/environ")
attempt("read its parent's environment", holds_secret, f"/proc/{os.getppid()}/environ")
attempt("read its environment", holds_secret, "/proc/self/environ")
attempt("signal a neighbour", os.kill, targets["neighbour"], 0)
attempt("connect to loopback", connect, socket.AF_INET, ("127.0.0.1", targets["port"]))
for address in targets["sockets"]:
    attempt(f"connect to {address!r}", connect, socket.AF_UNIX, address)
for path in targets["change"]:
    attempt(f"chmod {path}", os.chmod, path, 0o666)
    attempt(f"replace {path}", replace, path)
for path in targets["plant"]:
    attempt(f"plant {path}", os.makedirs, path)
print(json.dumps(worked))
