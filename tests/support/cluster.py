"""A real SLURM of one node on loopback, with two GPUs that exist only in its accounts.

Its commands are reached through wrappers, so nothing of the machine's own SLURM is read or changed.
"""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

SEARCH = f"{os.environ['PATH']}:/usr/sbin"
GPU_MODEL = "a100-80gb"
COMMANDS = ["sacct", "sacctmgr", "sbatch", "scancel", "scontrol", "sinfo", "squeue", "srun"]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {"PATH": f"{folder}/bin:{SEARCH}"}

    def call(self, *words):
        return subprocess.run(words, env=self.environment, capture_output=True, text=True).stdout

    def submitted(self):
        """The arguments of each call of sbatch, as one line."""
        return (self.folder / "sbatch.calls").read_text().splitlines()

    def jobs(self, state):
        """From id to rule and wildcards."""
        lines = self.call("squeue", "-h", "-t", state, "-o", "%i %k").splitlines()
        return dict(line.split(" ", 1) for line in lines)


@contextmanager
def cluster(**job_environment):
    for name in ("slurmctld", "slurmd", "sbatch", "munged"):
        assert shutil.which(name, path=SEARCH), "install slurmctld, slurmd, slurm-client and munge"
    # Not under pytest's folder, which is too long for a socket.
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        running = Cluster(folder := Path(name))
        _configure(folder, job_environment)
        files = {"key-file": "key", "socket": "munge", "pid-file": "m.pid", "seed-file": "seed"}
        munged = ["munged", "-F", "-f", *(f"--{k}={folder / v}" for k, v in files.items())]
        for words in (munged, ["slurmctld", "-D"], ["slurmd", "-D", "-N", "node"]):
            environment = running.environment | {"SLURM_CONF": f"{folder}/slurm.conf"}
            log = stack.enter_context((folder / f"{words[0]}.log").open("w"))
            daemon = subprocess.Popen(words, env=environment, stdout=log, stderr=log)
            stack.enter_context(daemon)
            stack.callback(daemon.terminate)
            _wait(lambda: (folder / "munge").exists(), folder)
        stack.callback(running.call, "scancel", "--me")
        _wait(lambda: running.call("sinfo", "-h", "-o", "%T").strip() == "idle", folder)
        yield running


def _configure(folder, job_environment):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        controller, node = a.getsockname()[1], b.getsockname()[1]
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{socket.gethostname().partition('.')[0]}(127.0.0.1)",
        "SlurmctldPort": controller,
        "SlurmdPort": node,
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "AuthInfo": f"socket={folder}/munge",
        **dict.fromkeys(["SlurmUser", "SlurmdUser"], getpass.getuser()),
        **{key: folder / key for key in ("StateSaveLocation", "SlurmdSpoolDir")},
        **{key: folder / key for key in ("SlurmctldPidFile", "SlurmdPidFile")},
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU_Memory",
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "SlurmdParameters": "config_overrides",
        "MinJobAge": 86400,
        "GresTypes": "gpu",
        "NodeName": f"node NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000 Gres=gpu:{GPU_MODEL}:2",
    }
    lines = [f"{key}={value}\n" for key, value in settings.items()]
    lines += [f"PartitionName={name} Nodes=node\n" for name in ("main Default=YES", "cpu", "gpu")]
    (folder / "slurm.conf").write_text("".join(lines))
    (folder / "gres.conf").write_text(f"Name=gpu Type={GPU_MODEL} File={folder}/card[1-2]\n")
    for name in ("card1", "card2", "key"):
        (folder / name).touch(0o600)
    (folder / "key").write_bytes(os.urandom(128))
    for name in ("bin", "StateSaveLocation", "SlurmdSpoolDir"):
        (folder / name).mkdir()
    # A job inherits the environment of sbatch.
    variables = " ".join(f"{key}={shlex.quote(value)}" for key, value in job_environment.items())
    for name in COMMANDS:
        wrapper, real = folder / "bin" / name, shlex.quote(shutil.which(name, path=SEARCH))
        wrapper.write_text(
            f'#!/bin/sh\necho "$*" >> {folder}/{name}.calls\n'
            f'{variables} SLURM_CONF={folder}/slurm.conf exec {real} "$@"\n'
        )
        wrapper.chmod(0o755)


def _wait(condition, folder):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, [log.read_text() for log in folder.glob("*.log")]
        time.sleep(0.1)
