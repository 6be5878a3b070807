"""The `topicweft` command. This module imports next to nothing, so that Ctrl-C is quiet from the first moment."""

import signal


def main() -> None:
    # While the commands load, and once they have cleaned up, there is nothing to unwind: Ctrl-C just ends the process.
    usual = signal.getsignal(signal.SIGINT)
    at_once = signal.SIG_DFL if usual is signal.default_int_handler else usual  # a background job goes on ignoring it
    signal.signal(signal.SIGINT, at_once)
    from topicweft.cli.app import run

    try:
        signal.signal(signal.SIGINT, usual)
        run()
    except KeyboardInterrupt:
        raise SystemExit(128 + signal.SIGINT) from None
    finally:
        signal.signal(signal.SIGINT, at_once)
