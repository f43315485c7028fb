"""Work in a fork of this process, which has its imports and compiled code at no cost."""

import contextlib
import multiprocessing

PATIENCE = 120


@contextlib.contextmanager
def forked(work, *arguments):
    child = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    child.start()
    try:
        yield child
    finally:
        child.kill()
        child.join(PATIENCE)


def status_of(work, *arguments, patience=PATIENCE):
    """None if it hangs."""
    with forked(work, *arguments) as child:
        child.join(patience)
        return child.exitcode
