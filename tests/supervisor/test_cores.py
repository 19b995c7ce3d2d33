import os

import psutil
import pytest

from llm_gateway_supervisor import cores


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({"a/b/cpu.max": "max 100000"}, ()),
        ({"a/b/cpu.max": "max 100000", "a/cpu.max": "250000 100000"}, ("--threads", "2")),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, ("--threads", "1")),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, ()),
    ],
)
def test_a_containers_quota_limits_the_threads(tmp_path, monkeypatch, files, flags):
    for name, content in (files | {"own": "0::/a/b\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(cores, "CGROUPS", tmp_path)
    monkeypatch.setattr(cores, "OWN_CGROUP", tmp_path / "own")
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: 16)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(32), raising=False)
    assert cores.thread_flags() == flags
