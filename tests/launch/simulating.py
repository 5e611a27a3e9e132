"""As launching's, less the simulator's lines of progress, which only a slow run prints."""

import re

import launching

PROGRESS = re.compile(r"^(\[[# ]+\] +\d+% .*|.* simulated)\n", re.MULTILINE)


def run(*command, **options):
    done = launching.run(*command, **options)
    done.stderr = PROGRESS.sub("", done.stderr)
    return done


def mpiexec(*words, **options):
    return run(launching.MPIEXEC, *words, **options)
