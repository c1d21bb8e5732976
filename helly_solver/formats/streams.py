"""Reading and writing bytes in a way that can be cancelled, even while the other end of a pipe is idle."""

import errno
import os
import select
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.paths import FilePath

BLOCK_SIZE = 1 << 20
POLL_MILLISECONDS = 50


def open_descriptor(path: FilePath, flags: int) -> int:
    """An `opener` for `open`. The default one blocks on a named pipe until the other end is opened."""
    while hasattr(select, "poll"):
        try:
            descriptor = os.open(path, flags | os.O_NONBLOCK, 0o666)
        except OSError as error:
            if error.errno != errno.ENXIO or not stat.S_ISFIFO(os.stat(path).st_mode):
                raise
            poll_cancellation()
            time.sleep(POLL_MILLISECONDS / 1000)
        else:
            os.set_blocking(descriptor, True)
            return descriptor
    return os.open(path, flags, 0o666)


def read_blocks(stream: BinaryIO) -> Iterator[bytes]:
    can_block = _can_block(stream)
    while True:
        poll_cancellation()
        if can_block:
            _wait_until_ready(stream, select.POLLIN)
        if not (block := getattr(stream, "read1", stream.read)(BLOCK_SIZE)):
            return
        yield block


def write_block(stream: BinaryIO, block: bytes) -> None:
    can_block = _can_block(stream)
    step = select.PIPE_BUF if can_block else BLOCK_SIZE  # a pipe that is ready accepts PIPE_BUF bytes at once
    for start in range(0, len(block), step):
        if can_block:
            _wait_until_ready(stream, select.POLLOUT)
        stream.write(block[start : start + step])
        stream.flush()


def _can_block(stream: BinaryIO) -> bool:
    with suppress(OSError):  # a stream in memory has no descriptor
        return hasattr(select, "poll") and not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    return False


def _wait_until_ready(stream: BinaryIO, event: int) -> None:
    poller = select.poll()
    poller.register(stream, event)
    while not poller.poll(POLL_MILLISECONDS):
        poll_cancellation()
