"""Runs every benchmark at its default size, or those named: `python -m benchmarks read_speed`."""

import pkgutil
import subprocess
import sys
from pathlib import Path

NOT_BENCHMARKS = {"__main__", "measuring"}
# At full size these take most of an hour; their own --help tells how to run them so.
SHORTENED = {"faults": ["--quick"]}


def main() -> None:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    names = sys.argv[1:] or [each.name for each in modules if each.name not in NOT_BENCHMARKS]
    failed = []
    for name in names:
        print(f"\n=== python -m benchmarks.{name}", *SHORTENED.get(name, []), flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}", *SHORTENED.get(name, [])]
        failed += [name] if subprocess.run(command, check=False).returncode else []
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
