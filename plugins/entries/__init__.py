"""Submissions as people hand them in: `entry:PATH`, or `entry:PATH:Class` to choose an AI."""

import logging
from pathlib import Path

from sparring.core import Player, hookimpl

SCHEME = "entry:"
NOTICE = (
    "Installing and running a submission runs its code, with your rights. Use a container or a"
    " virtual machine for those that you do not trust."
)
log = logging.getLogger(__name__)


@hookimpl
def sparring_prepare_bot(name: str, game: str) -> Path | None:
    """Unpack a submission, and install its requirements."""
    if not name.startswith(SCHEME):
        return None
    from sparring.plugins.entries.libraries import install
    from sparring.plugins.entries.samples import is_sample
    from sparring.plugins.entries.submission import Submission

    log.info(NOTICE)
    submission = Submission(name.removeprefix(SCHEME))
    if is_sample(submission.ai.file, submission.ai.name):
        log.warning("%s plays the official sample %s.", submission.path, submission.ai.name)
    return install(submission)


@hookimpl
def sparring_resolve_bot(name: str, game: str) -> Player | None:
    """The submission's AI, whichever interface it is written for."""
    if not name.startswith(SCHEME):
        return None
    from sparring.plugins.entries.loading import load_submission
    from sparring.plugins.entries.submission import Submission

    return load_submission(Submission(name.removeprefix(SCHEME)), game)
