"""Run main.py in each folder that is named, and leave what it prints in `printed` there.

TensorFlow is imported once. Each program gets a fork, since graph mode and policies are global.
"""

import contextlib
import os
import runpy
import sys
import traceback

import tensorflow  # noqa: F401
import tf_keras  # noqa: F401


def run(folder):
    os.chdir(folder)
    sys.path[0], sys.argv = folder, ["main.py"]
    with open("printed", "w") as printed, contextlib.redirect_stdout(printed):
        try:
            runpy.run_path("main.py", run_name="__main__")
        except BaseException:
            traceback.print_exc(file=printed)


for folder in sys.argv[1:]:
    if os.fork() == 0:
        run(folder)
        os._exit(0)
    os.wait()
