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
CPUS = 8
"""It declares more than the machine may have, so that a job gets what a server asks for."""
HAS_ACCOUNTING = all(shutil.which(name, path=SEARCH) for name in ("slurmdbd", "mariadbd"))


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {"PATH": f"{folder}/bin:{SEARCH}"}

    def call(self, *words):
        return subprocess.run(words, env=self.environment, capture_output=True, text=True).stdout

    def submitted(self, rule=""):
        """The arguments of each call of sbatch, as one line, for all rules or for one."""
        calls = self.folder / "sbatch.calls"
        lines = calls.read_text().splitlines() if calls.exists() else []
        return [line for line in lines if not rule or f"--comment rule_{rule}_" in line]

    def jobs(self, state):
        """From id to rule and wildcards."""
        lines = self.call("squeue", "-h", "-t", state, "-o", "%i %k").splitlines()
        return dict(line.split(" ", 1) for line in lines)

    def preempt(self):
        """Take the whole node for a moment, from the partition of the highest priority."""
        assert self.call("srun", "-p", "urgent", f"-c{CPUS}", "--mem=1", "echo", "ran") == "ran\n"

    def log(self):
        return (self.folder / "slurmctld.log").read_text()


@contextmanager
def cluster(job_environment=None, accounting=False, grace_seconds=0, **settings):
    """`settings` are lines of slurm.conf, such as `PreemptMode="REQUEUE"`."""
    for name in ("slurmctld", "slurmd", "sbatch", "munged"):
        assert shutil.which(name, path=SEARCH), "install slurmctld, slurmd, slurm-client and munge"
    # Not under pytest's folder, which is too long for a socket.
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        running = Cluster(folder := Path(name))

        def start(*words):
            environment = running.environment | {"SLURM_CONF": f"{folder}/slurm.conf"}
            log = stack.enter_context((folder / f"{words[0]}.log").open("w"))
            daemon = subprocess.Popen(words, env=environment, stdout=log, stderr=log)
            stack.enter_context(daemon)
            stack.callback(daemon.terminate)

        controller, node, accounts, database = _free_ports(4)
        settings |= {"SlurmctldPort": controller, "SlurmdPort": node}
        if accounting:
            settings |= _configure_accounting(folder, accounts, database)
        _configure(folder, settings, grace_seconds)
        _wrap_commands(folder, job_environment or {})
        files = {"key-file": "key", "socket": "munge", "pid-file": "m.pid", "seed-file": "seed"}
        start("munged", "-F", "-f", *(f"--{k}={folder / v}" for k, v in files.items()))
        _wait(lambda: (folder / "munge").exists(), folder)
        if accounting:
            own = ["--no-defaults", f"--datadir={folder}/database", f"--user={getpass.getuser()}"]
            subprocess.run(["mariadb-install-db", *own], check=True, capture_output=True)
            own += ["--bind-address=127.0.0.1", f"--port={database}", f"--socket={folder}/sql"]
            start("mariadbd", *own, "--skip-grant-tables")
            _wait(lambda: (folder / "sql").exists(), folder)
            start("slurmdbd", "-D")
            _wait(lambda: "Cluster" in running.call("sacctmgr", "list", "cluster"), folder)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "node")
        stack.callback(running.call, "scancel", "--me")
        _wait(lambda: running.call("sinfo", "-h", "-o", "%T").strip() == "idle", folder)
        yield running


def _free_ports(count):
    with ExitStack() as stack:
        taken = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in taken]


def _lines(settings):
    return "".join(f"{key}={value}\n" for key, value in settings.items())


def _configure(folder, settings, grace_seconds):
    defaults = {
        "ClusterName": "test",
        "SlurmctldHost": f"{socket.gethostname().partition('.')[0]}(127.0.0.1)",
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        # A requeued job waits until its credential has expired.
        "AuthInfo": f"socket={folder}/munge,cred_expire=10",
        **dict.fromkeys(["SlurmUser", "SlurmdUser"], getpass.getuser()),
        **{key: folder / key for key in ("StateSaveLocation", "SlurmdSpoolDir")},
        **{key: folder / key for key in ("SlurmctldPidFile", "SlurmdPidFile")},
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU_Memory",
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "SlurmdParameters": "config_overrides",
        "PreemptType": "preempt/partition_prio",
        "PreemptMode": "CANCEL",
        "MinJobAge": 86400,
        "GresTypes": "gpu",
        "NodeName": f"node NodeAddr=127.0.0.1 CPUs={CPUS} RealMemory=16000 Gres=gpu:{GPU_MODEL}:2",
    }
    partitions = ["main Default=YES", "cpu", "gpu", "urgent PriorityTier=2"]
    lines = [f"PartitionName={each} Nodes=node GraceTime={grace_seconds}\n" for each in partitions]
    (folder / "slurm.conf").write_text(_lines(defaults | settings) + "".join(lines))
    (folder / "gres.conf").write_text(f"Name=gpu Type={GPU_MODEL} File={folder}/card[1-2]\n")
    for name in ("card1", "card2", "key"):
        (folder / name).touch(0o600)
    (folder / "key").write_bytes(os.urandom(128))
    for name in ("StateSaveLocation", "SlurmdSpoolDir"):
        (folder / name).mkdir()


def _configure_accounting(folder, port, database_port):
    """Write the settings of slurmdbd, and return those with which the others reach it."""
    settings = {
        "AuthInfo": f"socket={folder}/munge",
        "DbdHost": "localhost",
        "DbdAddr": "127.0.0.1",
        "DbdPort": port,
        "CommunicationParameters": "NoInAddrAny",
        "SlurmUser": getpass.getuser(),
        "PidFile": folder / "slurmdbd.pid",
        "StorageType": "accounting_storage/mysql",
        "StorageHost": "127.0.0.1",
        "StoragePort": database_port,
    }
    (folder / "slurmdbd.conf").touch(0o600)
    (folder / "slurmdbd.conf").write_text(_lines(settings))
    return {
        "AccountingStorageType": "accounting_storage/slurmdbd",
        "AccountingStorageHost": "127.0.0.1",
        "AccountingStoragePort": port,
        "AccountingStoragePass": folder / "munge",  # The socket through which it signs.
    }


def _wrap_commands(folder, job_environment):
    (folder / "bin").mkdir()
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
