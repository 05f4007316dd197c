"""Runs a command, then prints its seconds and peak bytes as the last line of standard output.

A child's peak memory starts from its parent's, so the parent has to be a process as small as this.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - start
print(f"\n{seconds} {usage.ru_maxrss * (1 if sys.platform == 'darwin' else 1024)}")
sys.exit(os.waitstatus_to_exitcode(status))
