"""Measures casehard beside promptfoo and Inspect, in one run, against one mock server. Needs Linux.

    python3 benches/peers/compare.py target/release/casehard --promptfoo PROGRAM --inspect PROGRAM

Everything runs in a network namespace with nothing but loopback: promptfoo calls home even with its telemetry off.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from mock import Mock, tool_for
from tools import CHECKS, Casehard, Inspect, Promptfoo, Tool


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def enter_namespace() -> None:
    """Starts this script again in a namespace of its own, unless it is in one with only loopback."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        if os.environ.get("PEERS_UNSHARED"):
            raise SystemExit("the new namespace has more than loopback, so no peer was run")
        os.environ["PEERS_UNSHARED"] = "1"
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", sys.executable, "-B", *sys.argv])
    if os.environ.get("PEERS_UNSHARED"):
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def cost_of(command: list[str], tool: Tool) -> Cost:
    # GNU time, since a child of this process would start with our own peak of memory as its own.
    measured, log = tool.folder / "cost", tool.folder / "log"
    with log.open("w") as output:
        started = time.perf_counter()
        ran = subprocess.run(
            ["time", "--format=%M", f"--output={measured}", *command],
            cwd=tool.folder,
            env=tool.environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        seconds = time.perf_counter() - started
    if ran.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{log.read_text()[-2000:]}")
    return Cost(seconds, int(measured.read_text()) / 1024)


def measure(tool: Tool) -> list[Cost]:
    """The first run and the one after the edit. A tool that did other work than the rest is an error."""
    costs = []
    for stopped_tools in CHECKS:
        is_first, calls_before = not costs, tool.mock.calls
        costs.append(cost_of(tool.set_up(stopped_tools, is_first), tool))
        calls, caught = tool.mock.calls - calls_before, tool.caught()
        expected = sum(tool_for(ticket) in stopped_tools for ticket in tool.tickets)
        calls_fit = len(set(tool.tickets)) <= calls <= len(tool.tickets) if is_first else calls == 0
        if caught != expected or not calls_fit:
            raise SystemExit(f"{tool.program} made {calls} calls, and caught {caught} replies of {expected}")
    return costs


def program(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise argparse.ArgumentTypeError(f"there is no program {name}")
    return os.path.abspath(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("casehard", type=program)
    parser.add_argument("--promptfoo", type=program)
    parser.add_argument("--inspect", type=program)
    parser.add_argument("--trials", type=int, default=2000)
    options = parser.parse_args()
    enter_namespace()

    mock = Mock()
    with tempfile.TemporaryDirectory() as scratch:
        ours = Casehard(options.casehard, Path(tempfile.mkdtemp(dir=scratch)), mock, [])
        ours.tickets = ours.generate(options.trials)
        cold, edited = measure(ours)
        print(f"casehard {ours.version()}: {cold.seconds:.2f} s and {cold.mebibytes:.0f} MiB cold, {edited.seconds:.3f} s after the edit")
        for kind, path in [(Promptfoo, options.promptfoo), (Inspect, options.inspect)]:
            if path:
                peer = kind(path, Path(tempfile.mkdtemp(dir=scratch)), mock, ours.tickets)
                first, second = measure(peer)
                print(
                    f"{kind.__name__} {peer.version()}: {first.seconds:.1f} s ({first.seconds / cold.seconds:.0f}x) and "
                    f"{first.mebibytes:.0f} MiB ({first.mebibytes / cold.mebibytes:.1f}x) cold, "
                    f"{second.seconds:.1f} s ({second.seconds / edited.seconds:.0f}x) after the edit"
                )


if __name__ == "__main__":
    main()
