"""Under nohup or `&`, some signals are ignored, and every child would inherit that."""

import signal


def hear_ignored_signals():
    # A handler is not inherited.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler if number == signal.SIGINT else lambda *_: None)
