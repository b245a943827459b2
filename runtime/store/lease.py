"""One job to a folder, also across hosts and on file systems that have no locks."""

import _thread
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import SoftFileLease, Timeout

from runtime.errors import BadInput, Stop
from runtime.progress import say

_RENEWAL = 2.0  # seconds
_EXPIRY = 90.0  # longer than NFS keeps a file's attributes


@contextmanager
def leased(folder: Path) -> Iterator[None]:
    lease = SoftFileLease(
        folder / ".lease",
        lease_duration=_EXPIRY,
        heartbeat_interval=_RENEWAL,
        on_compromise=lambda _: _thread.interrupt_main(),
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _acquire(lease, folder)
    except OSError as error:
        raise BadInput(f"--out: can't write to {folder} ({error.strerror}).") from error
    try:
        yield
    except KeyboardInterrupt:
        if lease.compromise:
            raise Stop(
                f"{lease.lock_file} was deleted, or taken by another job while this one stood "
                "still. Finished work is kept."
            ) from None
        raise
    finally:
        lease.release()


def _acquire(lease: SoftFileLease, folder: Path) -> None:
    """A holder on this host is known by its process. One elsewhere is alive if it renews."""
    first = None
    while True:
        with suppress(Timeout):
            lease.acquire(timeout=_RENEWAL if first else 0)
            return
        with suppress(FileNotFoundError):
            owner, renewed = lease.owner, Path(lease.lock_file).stat().st_mtime_ns
            host = owner.hostname if owner else "another host"
            if host == socket.gethostname() or first not in (None, renewed):
                raise BadInput(f"{folder} is in use by another job, on {host}. Wait, or use --out.")
            if first is None:
                say(f"{folder} is held by a job on {host}. If that is dead, wait {_EXPIRY:g} s.")
                first = renewed
