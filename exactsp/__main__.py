"""The program `exactsp`."""

import _thread
import gc
import signal
import sys
import threading

PATIENCE = 1.5  # seconds


def _interrupt(*_: object) -> None:
    """Ctrl-C repeats itself: Python drops one in a finaliser, and a last answer may take long."""
    again = threading.Timer(PATIENCE, _thread.interrupt_main)
    again.daemon = True
    again.start()
    raise KeyboardInterrupt


def main() -> None:
    gc.set_threshold(200_000)  # imports and enumerations make many objects, and little garbage
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a job may ignore it
        signal.signal(signal.SIGINT, _interrupt)
    try:
        from exactsp import cli

        cli.main()
    except KeyboardInterrupt:  # outside the command, which answers it itself
        print("\ninterrupted", file=sys.stderr)
        sys.exit(130)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        gc.freeze()  # or Python looks through all objects for garbage before it ends


if __name__ == "__main__":
    main()
