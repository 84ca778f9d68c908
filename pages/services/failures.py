"""What the user is told when something goes wrong."""

import errno
import logging

from pydantic import ValidationError

from core.errors import InputError

DISK_FULL = "The server's disk is full, so this was not saved. Delete a project on the Data page to make room."

_log = logging.getLogger("betascope")


def _comes_from_a_full_disk(error: BaseException | None) -> bool:
    """Libraries, and our own readers, wrap the cause in errors that blame something else."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    return error is not None and _comes_from_a_full_disk(error.__context__)


def plain_message(error: BaseException) -> str:
    """A sentence for the user. An error that was not foreseen is logged, and its details stay on the server."""
    if _comes_from_a_full_disk(error):
        return DISK_FULL
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, ValidationError) and error.errors()[0]["loc"]:
        first = error.errors()[0]
        return f"That value cannot be used ({'.'.join(map(str, first['loc']))}: {first['msg']})."
    if isinstance(error, MemoryError):
        return "The server does not have enough memory for this. Use fewer rows or columns, or a smaller map."
    _log.error("Unexpected error", exc_info=error)
    return "Something went wrong, and the details are in the server's log."
