"""Each of OpenSM's options has a value other than its default in some scenario, or a reason."""

import os
import re
from fnmatch import fnmatch

from conftest import BUILD, REPO, run

NOT_TRIED = {
    "the console": ["console", "console_port"],
    "the performance manager": ["perfmgr*", "event_db_dump_file"],
    "logging": ["log_max_size", "log_prefix"],
    "the lab sets it, to find the SM's log and files": [
        "log_file", "accum_log_file", "force_log_flush", "per_module_logging_file",
        "dump_files_dir", "partition_config_file"],
    "it loads other code": ["event_plugin_*"],
    "the lab chooses the port, and must keep the process": ["guid", "daemon"],
    "such an SM waits to be woken by a Set of SMInfo, which nothing in the lab sends": [
        "sm_inactive"],
}


def meaning(value):
    return int(value, 0) if re.fullmatch(r"0x[0-9a-fA-F]+|[1-9][0-9]*|0", value) else value


def defaults(folder):
    root = BUILD / "opensm"
    (libraries,) = {path.parent for path in root.rglob("libosmvendor.so*")}
    run(root / "usr/sbin/opensm", "--config", os.devnull, "--create-config", folder / "all.conf",
        env={**os.environ, "LD_LIBRARY_PATH": str(libraries)}, check=True)
    return dict(re.findall(r"^(\w+) (.*)$", (folder / "all.conf").read_text(), re.MULTILINE))


def settings_in(path):
    """Those of a scenario or a fabric, and of what it includes."""
    for line in path.read_text().splitlines():
        keyword, _, rest = line.partition(" ")
        if keyword == "opensm":
            yield tuple(rest.split(maxsplit=1))
        elif keyword == "restore":
            yield "sa_db_file", "sa-database"
        elif keyword == "include":
            places = [f"scenarios/{rest}.part", f"fabrics/{rest}.part", f"fabrics/{rest}.fabric"]
            yield from settings_in(next(
                file for place in places if (file := REPO / "fixtures" / place).exists()))


def test_each_option_is_tried_or_has_its_reason(tmp_path):
    default = defaults(tmp_path)
    assert len(default) > 150
    tried = {option for path in (REPO / "fixtures/scenarios").glob("*.scenario")
             for option, value in settings_in(path)
             if meaning(value) != meaning(default.get(option, value))}
    patterns = [pattern for listed in NOT_TRIED.values() for pattern in listed]
    excused = {option for option in default if any(fnmatch(option, each) for each in patterns)}
    assert set(default) - tried == excused
    assert all(any(fnmatch(option, each) for option in default) for each in patterns)
