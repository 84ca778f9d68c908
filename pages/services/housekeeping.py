"""Clearing away leftovers in the background, so that they also go for users who never come back."""

import logging
import threading
import time
from pathlib import Path

from core.project.files import GRACE_SECONDS
from core.project.leftovers import clear_leftovers


def keep_tidy(data_dir: Path) -> None:
    """The first round comes at once, since what a crash left behind may be filling the disk."""

    def tidy() -> None:
        while True:
            for folder in data_dir.glob("browsers/*"):
                try:
                    clear_leftovers(folder)
                except OSError as error:
                    logging.getLogger(__name__).warning("%s could not be tidied: %s", folder, error)
            time.sleep(GRACE_SECONDS)

    threading.Thread(target=tidy, daemon=True).start()
