"""Calls are made in a child process, on a stack of 1 MB, with a timer on its CPU time that ends it.

`python -m tests.sizes.running` reads a job as JSON and prints a line of JSON for each call at each size.
"""

import json
import os
import resource
import signal
import sys
import threading
import time
import warnings
from fractions import Fraction

import sympy
from matplotlib import pyplot

import symdice
from symdice.games import backgammon, yahtzee

NAMES = {name: getattr(symdice, name) for name in symdice.__all__}
NAMES |= {letter: sympy.Symbol(letter) for letter in "kpsx"}
NAMES |= {"Fraction": Fraction, "Sum": sympy.Sum, "binomial": sympy.binomial}
NAMES |= {"backgammon": backgammon, "yahtzee": yahtzee}


def outcome(call, n, seconds):
    try:
        with symdice.limits(seconds=seconds, gigabytes=0.5):
            eval(call, {**NAMES, "n": n, "m": min(n, 3000)})
    except symdice.SymdiceError:
        return "refused"
    except Exception as error:
        return f"{type(error).__name__}: {str(error)[:80]}"
    finally:
        pyplot.close("all")
    return "answered"


def serve(cases, seconds, patience, pipe):
    for call, size in cases:
        signal.setitimer(signal.ITIMER_PROF, patience)
        began = time.process_time()
        found = outcome(call, eval(size), seconds)
        print(json.dumps([call, size, found, time.process_time() - began]), file=pipe, flush=True)


def results(cases, seconds, patience):
    """A call that ends its process is not tried at its other sizes, and a new process takes the rest."""
    while cases:
        reading, writing = os.pipe()
        if not (child := os.fork()):
            threading.stack_size(2**20)
            thread = threading.Thread(target=serve, args=(cases, seconds, patience, os.fdopen(writing, "w")))
            thread.start()
            thread.join()
            os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as pipe:
            for line in pipe:
                cases = cases[1:]
                yield json.loads(line)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if cases:
            yield [*cases[0], "too slow" if status == -signal.SIGPROF else f"crashed with {status}", patience]
            cases = [case for case in cases if case[0] != cases[0][0]]


def main():
    job = json.load(sys.stdin)
    resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9, 3 * 10**9))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    for call in ("plot(d(n))", "d(n).to_pandas()", "d(n).to_scipy()", "verify(Sum(k, (k, 1, s)), s)", "parse('d6')"):
        outcome(call, 3, 60)  # so that no call is timed while its libraries load
    for result in results(job["cases"], job["seconds"], job["patience"]):
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
