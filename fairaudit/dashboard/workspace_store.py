"""The visitors' workspaces, each under a token that only its browser has, and how long they are kept."""

import os
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from fairaudit.engine.workspace import Workspace


@dataclass(frozen=True)
class RetentionLimits:
    """How long, and how many, audits are kept in memory after their tabs close. The oldest are discarded first."""

    hours_to_keep_audits: float = field(default_factory=lambda: float(os.environ.get("FAIRAUDIT_KEEP_HOURS", "24")))
    max_audits: int = 50
    max_bytes: int = 2**31  # bytes of tables
    # Results are much larger than their tables, and come out the same when they are worked out again.
    minutes_to_keep_results: float = 30
    max_audits_with_results: int = 3


@dataclass(eq=False)
class _StoredWorkspace:
    """One visitor's workspace on the server, with its browser sessions and the time at which it was last seen."""

    workspace: Workspace
    last_seen: float
    sessions: set[str] = field(default_factory=set)
    has_results: bool = True


class WorkspaceStore:
    """The server's store of visitors' workspaces by token, which discards those that have been left for too long."""

    def __init__(
        self, retention: RetentionLimits, is_connected: Callable[[str], bool], clock: Callable[[], float]
    ) -> None:
        self.keeping, self._is_connected, self._clock = retention, is_connected, clock
        self._held: dict[str, _StoredWorkspace] = {}
        self._lock = threading.Lock()

    def issue_token(self) -> str:
        """Create an empty workspace, and return the new token that identifies it."""
        token = secrets.token_urlsafe(32)
        with self._lock:
            self._held[token] = _StoredWorkspace(Workspace(), self._clock())
        return token

    def register_session(self, token: str, session: str) -> Workspace | None:
        """Register a browser session with the token's workspace and return that, or None if it has been discarded."""
        with self._lock:
            if (held := self._held.get(token)) is None:
                return None
            held.sessions.add(session)
            held.last_seen, held.has_results = self._clock(), True
            return held.workspace

    def has_connected_browser_tab(self, token: str) -> bool:
        """Return whether a connected browser tab is showing the token's workspace."""
        with self._lock:
            return token in self._held and any(map(self._is_connected, self._held[token].sessions))

    def discard_expired(self) -> bool:
        """Discard the workspaces and results that are past the limits, and return whether anything was discarded."""
        with self._lock:
            now, keeping, left = self._clock(), self.keeping, {}
            for token, held in self._held.items():
                if any(map(self._is_connected, held.sessions)):
                    held.last_seen = now
                else:
                    left[token] = held
            audits, size, freed = 0, 0, False
            for token, held in sorted(left.items(), key=lambda entry: -entry[1].last_seen):
                workspace, minutes = held.workspace, (now - held.last_seen) / 60
                if workspace.open_audit.table_source is None:
                    gone = minutes >= keeping.minutes_to_keep_results
                else:
                    audits += 1
                    size += sum(case.size_in_bytes for case in workspace.book.audits)
                    too_much = audits > keeping.max_audits or (audits > 1 and size > keeping.max_bytes)
                    gone = too_much or minutes >= 60 * keeping.hours_to_keep_audits
                if gone:
                    self._held.pop(token).workspace.remove_audits(*workspace.book.audits)
                    freed = True
                elif held.has_results and (
                    minutes >= keeping.minutes_to_keep_results or audits > keeping.max_audits_with_results
                ):
                    workspace.drop_results()
                    held.has_results, freed = False, True
            return freed
