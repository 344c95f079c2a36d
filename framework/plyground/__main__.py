"""The `plyground` script, and `python -m plyground`."""

import atexit
import os
import signal
import sys


def main() -> None:
    """Run the command line. Its imports are most of a short run, so Ctrl-C is caught in them."""
    received: int | None = None

    def unwind(number: int, frame: object) -> None:
        """Stop as Ctrl-C does, so that games are stored and temporary files deleted."""
        nonlocal received
        received = number
        signal.signal(number, signal.SIG_DFL)
        raise KeyboardInterrupt

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is signal.SIG_DFL:  # nohup ignores SIGHUP
            signal.signal(number, unwind)
    try:
        from plyground.cli.main import run

        run()
    except KeyboardInterrupt:
        if not received:
            print("\nInterrupted.", file=sys.stderr)
        sys.exit(130)
    finally:
        if received:  # whoever sent the signal expects to see it as the cause
            atexit._run_exitfuncs()  # noqa: SLF001 - so that players in this process are closed
            os.kill(os.getpid(), received)


if __name__ == "__main__":
    main()
