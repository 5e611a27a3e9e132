"""Real daemons on a cluster's hosts, with keys and configuration that exist only there."""

import time
from pathlib import Path

from sandbox import PATIENCE_S, require

SSHD_CONFIG = """
HostKey /run/ssh/host_key
AuthorizedKeysFile /run/ssh/user_key.pub
AuthenticationMethods publickey
PidFile none
MaxStartups 100
SetEnv TMPDIR=/run/tmp
"""

# The default key exchange takes ten times the CPU.
SSH_CONFIG = """
IdentityFile /run/ssh/user_key
KexAlgorithms curve25519-sha256
BatchMode yes
"""

SLURM_CONFIG = """
ClusterName=test
SlurmctldHost={controller.name}({address})
SlurmUser=root
AuthType=auth/munge
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
MailProg=/bin/true
TmpFS=/run/tmp
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/%n
SlurmdPidFile=/run/slurm/%n.pid
SlurmdLogFile=/run/slurm/%n.log
SlurmctldPidFile=/run/slurm/controller.pid
SlurmctldLogFile=/run/slurm/controller.log
{nodes}
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def wait_for(host, condition, logs):
    deadline = time.monotonic() + PATIENCE_S
    while host.run("sh", "-c", condition).returncode != 0:
        if time.monotonic() > deadline:
            raise RuntimeError(f"waited in vain for: {condition}\n{host.shell(f'tail {logs}')}")
        time.sleep(0.05)


def accounts():
    """The machine's accounts, with a root whose home is empty and whose login is not locked."""
    lines = Path("/etc/passwd").read_text().splitlines(keepends=True)
    others = [line for line in lines if not line.startswith("root:")]
    return "".join(["root:*:0:0:root:/run/home:/bin/sh\n", *others])


def start_ssh(hosts):
    require("ssh", "ssh-keygen", "sshd")
    first = hosts[0]
    first.write("/run/ssh/sshd_config", SSHD_CONFIG)
    first.write("/run/ssh/ssh_config", SSH_CONFIG)
    first.shell("""mkdir /run/sshd
                   cd /run/ssh
                   for key in host_key user_key; do ssh-keygen -q -t ed25519 -N '' -f $key; done
                   echo "* $(cat host_key.pub)" >ssh_known_hosts""")
    for host in hosts:
        host.cover("/etc/passwd", accounts())
        host.shell('mount --bind /run/ssh /etc/ssh; "$(command -v sshd)" -E /run/ssh/log')
    for host in hosts:
        wait_for(host, "ss -Hltn sport = 22 | grep -q .", "/run/ssh/log")


def start_slurm(hosts, cpus):
    require("munged", "mungekey", "slurmctld", "slurmd", "srun")
    controller = hosts[0]
    nodes = "\n".join(f"NodeName={h.name} NodeAddr={h.address()} CPUs={cpus}" for h in hosts)
    config = SLURM_CONFIG.format(controller=controller, address=controller.address(), nodes=nodes)
    controller.write("/run/slurm/slurm.conf", config)
    controller.write("/run/slurm/cgroup.conf", "CgroupPlugin=cgroup/v1\n")
    for host in hosts:
        host.shell("mount --bind /run/slurm /etc/slurm")
    # The hosts share /run, and so one munged.
    controller.shell("""mkdir /run/munge /run/slurm/state
                        cd /run/munge
                        mungekey --keyfile=$PWD/key
                        munged --key-file=$PWD/key --log-file=$PWD/log --seed-file=$PWD/seed
                        slurmctld""")
    wait_for(controller, "ss -Hltn sport = 6817 | grep -q .", "/run/slurm/*.log")
    for host in hosts:
        host.shell("slurmd")
    idle = f'[ "$(sinfo --noheader --format "%D %t")" = "{len(hosts)} idle" ]'
    wait_for(controller, idle, "/run/slurm/*.log")
