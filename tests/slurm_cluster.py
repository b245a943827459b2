"""A real Slurm of two nodes on loopback, each with eight make-believe GPUs. It needs root."""

import os
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

SLURM_CONF = """
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdSpoolDir={folder}/%n
SlurmdPidFile={folder}/%n.pid
PlugStackConfig={folder}/plugstack.conf
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
ReturnToService=2
KillWait=5
GresTypes=gpu
NodeName=DEFAULT CPUs=8 RealMemory=1000 Gres=gpu:8
NodeName=one NodeAddr=127.0.0.1 Port=6821
NodeName=two NodeAddr=127.0.0.1 Port=6822
PartitionName=usual Nodes=ALL Default=YES
PartitionName=urgent Nodes=ALL PriorityTier=2
"""

# Slurm's lookups want an address besides 127.0.0.1. The daemons bind to that of the host's name.
# Without --force, MUNGE wants a socket that all users can reach, and the folder is private.
DAEMONS = """
ip link set lo up
ip address add 127.0.0.2/8 dev lo
hostname localhost
echo 127.0.0.1 localhost one two >hosts
mount --bind hosts /etc/hosts
mungekey --create --keyfile munge.key
munged --foreground --force --key-file munge.key --socket "$PWD/munge.socket" \
    --pid-file munge.pid --seed-file munge.seed 2>munged.log &
until [ -S munge.socket ]; do sleep 0.05; done
slurmctld -D 2>slurmctld.log &
slurmd -D -N one 2>one.log &
slurmd -D -N two 2>two.log &
touch started
wait
"""


def eventually(check, seconds=60):
    """Returns the first true result of the check."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return result


class Cluster:
    def __init__(self, unshare, env):
        self._unshare, self._env = unshare, env

    def run(self, *command, cwd="/", env=None):
        """Returns what one of Slurm's commands prints."""
        enter = ["nsenter", f"--target={self._unshare.pid}", "--net", "--uts"]
        ended = subprocess.run(
            [*enter, *map(str, command)],
            cwd=cwd,
            env=self._env | (env or {}),
            capture_output=True,
            text=True,
        )
        assert ended.returncode == 0, ended.stderr
        return ended.stdout.strip()

    def _processes(self):
        return psutil.Process(self._unshare.pid).children(recursive=True)

    def processes_named(self, name):
        return [process for process in self._processes() if process.name() == name]

    def processes_of(self, node):
        """Returns the node's daemon, its steps and their tasks."""
        found = []
        for process in self._processes():
            with suppress(psutil.NoSuchProcess):
                if process.cmdline() == ["slurmd", "-D", "-N", node]:
                    found.append(process)
                elif process.environ().get("SLURMD_NODENAME") == node:
                    found.append(process)
                    if (parent := process.parent()).name() == "slurmstepd":
                        found.append(parent)
        return found


@contextmanager
def started(folder):
    """The cluster has namespaces of its own, and its files in the folder.

    So the ports that srun and the ranks open face no network, and no process outlives it.
    """
    (folder / "slurm.conf").write_text(SLURM_CONF.format(folder=folder))
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-7]\n")
    for gpu in range(8):
        (folder / f"gpu{gpu}").symlink_to(os.devnull)
    inherited = ("SLURM", "SBATCH", "CUDA_VISIBLE_DEVICES", "RANKS_PER_NODE")
    env = {name: value for name, value in os.environ.items() if not name.startswith(inherited)}
    env["SLURM_CONF"] = str(folder / "slurm.conf")
    apart = ["unshare", "--net", "--uts", "--mount", "--pid", "--mount-proc", "--kill-child"]
    with subprocess.Popen([*apart, "sh", "-ec", DAEMONS], cwd=folder, env=env) as unshare:
        try:
            eventually((folder / "started").exists, seconds=10)
            cluster = Cluster(unshare, env)
            eventually(lambda: cluster.run("sinfo", "-hN", "-pusual", "-o%t") == "idle\nidle")
            yield cluster
        finally:
            unshare.kill()
