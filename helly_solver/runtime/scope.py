"""The lifetime of resources that the steps of one call share, such as the process that compiles kernels."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar, cast

T = TypeVar("T")


class CallScope(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._resources: dict[object, object] = {}
        self._lock = threading.Lock()

    def get_resource(self, factory: Callable[[], AbstractContextManager[T]]) -> T:
        """Return the one resource of `factory`. It is entered on first use, and exited with the scope."""
        with self._lock:
            if factory not in self._resources:
                self._resources[factory] = self.enter_context(factory())
            return cast(T, self._resources[factory])


current_scope: ContextVar[CallScope | None] = ContextVar("current_scope", default=None)


@contextmanager
def open_call_scope() -> Iterator[None]:
    """Open a scope unless one is open. Every task group does; a call with several groups should do so around them."""
    if current_scope.get() is not None:
        yield
        return
    with CallScope() as scope:
        scope.callback(current_scope.reset, current_scope.set(scope))
        yield
