"""The report that a job leaves behind, however it ends."""

import shlex
import sys

from lifereward.report.page import write_report
from runtime.errors import first_line
from runtime.progress import say
from training.run.job import unreported


def leave_reports() -> None:
    """Writes the report of each run that a job has worked on. A failure only gets a notice."""
    while unreported:
        folder = unreported.pop()
        sys.stdout.flush()  # the result needn't wait
        try:
            write_report(folder, folder.report)
        except (Exception, KeyboardInterrupt) as error:
            again = f"lifereward report {shlex.quote(str(folder.root))}"
            say(f"The job's report wasn't written ({first_line(error)}). Try: {again}")
        else:
            say(f"Report: {folder.report.resolve()}")
