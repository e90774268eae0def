"""The parent of workers: it forks one on request, and kills them all when the watcher is gone.

It has loaded no skill's code, so a fork is safe and takes a millisecond. And it is a process, not a
thread, because a stuck handler may never let another thread run.
"""

import os
import signal
import socket
import struct
from contextlib import suppress

NUMBER = struct.Struct("q")
"""A request or a reply. A descriptor asks for a worker and its id, or 0; an id, for its end and status."""


def fork_on_request(control: socket.socket) -> int:
    """Serve requests. It returns only in a new worker, with the descriptor of that one's channel."""
    workers: set[int] = set()
    with suppress(OSError):
        while True:
            request, descriptors, _, _ = socket.recv_fds(control, NUMBER.size, 1)
            if not request:
                break
            if not descriptors:
                (worker,) = NUMBER.unpack(request)
                workers.remove(worker)
                kill_group(worker)
                control.sendall(NUMBER.pack(os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])))
                continue
            try:
                worker = os.fork()
            except OSError:
                # At the limit of processes, the workers that there are must go on.
                os.close(descriptors[0])
                control.sendall(NUMBER.pack(0))
                continue
            if worker == 0:
                os.setpgid(0, 0)
                channel = os.dup2(descriptors[0], control.detach(), inheritable=False)
                os.close(descriptors[0])
                return channel
            workers.add(worker)
            os.close(descriptors[0])
            # Here too, so that the group exists before anyone is told of it.
            with suppress(OSError):
                os.setpgid(worker, worker)
            control.sendall(NUMBER.pack(worker))
    for worker in workers:
        kill_group(worker)
    os._exit(0)


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
