"""Keeps a second job out of a run folder, also across hosts and on file systems without locks."""

import _thread
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import SoftFileLease, Timeout

from runtime.errors import BadInput, Stop
from runtime.progress import say
from runtime.store.files import atomic

_RENEWAL = 2.0  # seconds
_EXPIRY = 90.0  # seconds; longer than NFS caches a file's attributes
_PLACE = ".lease-place"  # holds the lease's token, and the host and folder that it was taken for


@contextmanager
def leased(folder: Path) -> Iterator[None]:
    """Holds the folder's lease while the block runs, and stops the job if the lease is lost."""
    lease = SoftFileLease(
        folder / ".lease",
        lease_duration=_EXPIRY,
        heartbeat_interval=_RENEWAL,
        on_compromise=lambda _: _thread.interrupt_main(),
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _drop_if_copied(lease, folder)
        _acquire(lease, folder)
        with atomic(folder / _PLACE) as scratch:
            scratch.write_text(f"{lease.token}\n{socket.gethostname()}\n{_place(folder)}\n")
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
        if not lease.compromise:
            (folder / _PLACE).unlink(missing_ok=True)
        lease.release()


def _place(folder: Path) -> str:
    """Returns what tells a folder from its copies on this host, by whichever path it is reached."""
    status = folder.stat()
    return f"{status.st_dev}:{status.st_ino}"


def _drop_if_copied(lease: SoftFileLease, folder: Path) -> None:
    """Deletes a lease that was copied here with the folder of a job on this host.

    Hosts may number one folder differently, so another's is left to expire.
    """
    with suppress(FileNotFoundError, ValueError):
        token, host, place = (folder / _PLACE).read_text().splitlines()
        marker = Path(lease.lock_file)
        # Not by `lease.owner`, which is unknown in a copy made of hard links.
        if host == socket.gethostname() and place != _place(folder) and token in marker.read_text():
            marker.unlink()


def _acquire(lease: SoftFileLease, folder: Path) -> None:
    """Takes the lease, or raises BadInput if a running job holds it.

    A holder on this host is known to be alive by its process. One on another host is alive if it
    renews the lease, so this waits for either a renewal or the expiry.
    """
    first_renewal = None
    while True:
        with suppress(Timeout):
            lease.acquire(timeout=_RENEWAL if first_renewal else 0)
            return
        with suppress(FileNotFoundError):
            owner = lease.owner
            last_renewal = Path(lease.lock_file).stat().st_mtime_ns
            host = owner.hostname if owner else "another host"
            was_renewed = first_renewal is not None and last_renewal != first_renewal
            if host == socket.gethostname() or was_renewed:
                raise BadInput(f"{folder} is in use by another job, on {host}. Wait, or use --out.")
            if first_renewal is None:
                say(f"{folder} is held by a job on {host}. If that is dead, wait {_EXPIRY:g} s.")
                first_renewal = last_renewal
