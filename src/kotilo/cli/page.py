"""Keeping the page up until Ctrl-C, for `kotilo review` and `kotilo label`."""

import os
import secrets
import shlex
import socket
import sys
import tempfile
import threading
import time
import webbrowser
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kotilo.core.errors import UserError
from kotilo.core.locks import locked
from kotilo.core.text import tidy
from kotilo.present.messages import say
from kotilo.present.messages.review import Page
from kotilo.present.terminal import page as shown
from kotilo.review import server
from kotilo.review.batch import Subject
from kotilo.review.session import Session, opened

SECONDS_BETWEEN_LOOKS = 0.3
SECONDS_PER_THREAD = 0.001
"""Saving a name takes many turns at Python's lock, each behind any counting."""


@contextmanager
def workspace(path: Path) -> Iterator[Path]:
    """Yield a hidden folder beside the file, which one process has at a time."""

    def refuse(holder: str) -> None:
        raise UserError(Page.ALREADY_OPEN(path=path, holder=holder))

    folder = path.resolve().with_name(f".{path.resolve().name}.kotilo")
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / "lock", refuse):
        yield folder


def serve(subject: Subject, listener: socket.socket, options: Namespace) -> int:
    session = opened(subject, tidy(options.who or ""))
    sys.setswitchinterval(SECONDS_PER_THREAD)
    secret, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    address = f"http://{server.LOOPBACK}:{port}/{secret}/"
    with _kept_in_step(session), suppress(KeyboardInterrupt), ExitStack() as stack:
        web = server.make_server(session, secret, listener)
        tunnel = f"ssh -L {port}:{server.LOOPBACK}:{port} {socket.gethostname()}"
        lines = shown.opening(address, tunnel if "SSH_CONNECTION" in os.environ else "")
        print(*map(say, subject.notes), *lines, sep="\n", flush=True)
        if not options.no_browser and _has_screen():
            door = stack.enter_context(_private_door(address)).as_uri()
            threading.Thread(target=webbrowser.open, args=[door], daemon=True).start()
        web.run()
    if session.trouble:
        print(shown.unwritten(subject.path.name, session.trouble), file=sys.stderr)
        return 1
    is_due = session.unmeasured and not subject.is_remeasured
    command = shlex.join(subject.remeasuring() if is_due else subject.next_command())
    lines = shown.closing(*subject.named(session), *session.left(), command)
    with suppress(OSError):  # The terminal may be gone.
        print(*lines, sep="\n", flush=True)
    return 0


@contextmanager
def _kept_in_step(session: Session) -> Iterator[None]:
    """Reconcile the user's file in the background, and once more at the end."""
    stop = threading.Event()

    def work() -> None:
        pause = 0.0
        while not stop.wait(pause):
            started = time.monotonic()
            session.subject.reconcile(session)
            # A large file must leave the processor to the page half of the time.
            pause = max(SECONDS_BETWEEN_LOOKS, time.monotonic() - started)

    threading.Thread(target=work, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
        session.subject.reconcile(session)


@contextmanager
def _private_door(address: str) -> Iterator[Path]:
    """Yield a file that leads to the page: all users can read a command line."""
    # A browser that is installed as a snap can read only the home folder's plain files.
    is_confined = Path("/snap").is_dir() and os.access(Path.home(), os.W_OK)
    home = Path.home() if is_confined else None
    with tempfile.TemporaryDirectory(
        prefix="kotilo-page-", dir=home, ignore_cleanup_errors=True
    ) as folder:
        door = Path(folder, "open.html")
        door.touch(0o600)
        page = f'<meta http-equiv="refresh" content="0;url={address}">\n'
        door.write_text(page, "utf-8")
        yield door


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, signs))
