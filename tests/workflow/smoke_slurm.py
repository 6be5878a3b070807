"""Run the smoke workflow through a throwaway one-node Slurm: `make smoke-slurm`. Arguments go to Snakemake.

The daemons get their own config, key, network and process tree, so they meet no other Slurm and die with this script.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from topicweft.errors import TopicweftError
from topicweft.reproduce.datasets.fetch import dataset_files
from topicweft.runtime.sources import project_root

PROGRAMS = "ip", "munged", "sbatch", "sinfo", "slurmctld", "slurmd", "squeue", "srun", "unshare"
JOB_OUTPUTS = ".snakemake/slurm_logs/**/*.log"
INSIDE = "--inside-namespaces"

CONFIG = """\
ClusterName=smoke
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.log
MailProg=/bin/true
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
# Enforce each job's memory without cgroups, which belong to the host.
ProctrackType=proctrack/linuxproc
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=1
JobAcctGatherParams=OverMemoryKill
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs={cpus} RealMemory={memory}
PartitionName=smoke Nodes=node Default=YES
"""


def read_job_log(text):
    """A dict for each job in Slurm's completion log."""
    return [dict(re.findall(r"(\w+)=(\S*)", line)) for line in text.splitlines()]


def faults(jobs, expected):
    """Why these jobs of Slurm's are not `expected` jobs that ended well, each within limits of its own."""
    found = [] if len(jobs) == expected > 0 else [f"Slurm ran {len(jobs)} jobs, and the workflow has {expected} for it"]
    for job in jobs:
        if job["JobState"] != "COMPLETED":
            found.append(f"job {job['JobId']} ended as {job['JobState']}")
        if not job["TimeLimit"].isdigit():
            found.append(f"job {job['JobId']} had no time limit")
    return found


def wait_for(what, is_ready):
    deadline = time.monotonic() + 60
    while not is_ready():
        if time.monotonic() > deadline:
            sys.exit(f"error: gave up waiting for {what}")
        time.sleep(0.5)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def start_daemon(name, *arguments):
    with Path(f"{name}.log").open("w") as log:
        subprocess.Popen([name, *arguments], stdout=log, stderr=log)


def start_slurm(folder):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # Slurm resolves no address on a host that has only 127.0.0.1.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)

    for name in "state", "spool", "bin":
        Path(name).mkdir()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
    config = folder / "slurm.conf"
    config.write_text(CONFIG.format(folder=folder, cpus=max(2, os.cpu_count()), memory=memory))
    # The executor drops SLURM_CONF before it calls srun, which would then read the system's config.
    srun = Path("bin/srun")
    srun.write_text(f'#!/bin/sh\nSLURM_CONF={shlex.quote(str(config))} exec {shutil.which("srun")} "$@"\n')
    srun.chmod(0o700)
    os.environ.update(SLURM_CONF=str(config), TMPDIR=str(folder), PATH=f"{folder}/bin:{os.environ['PATH']}")

    Path("munge.key").touch(0o600)
    Path("munge.key").write_bytes(os.urandom(128))
    files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
    # --force lets the socket lie in a folder that other users cannot enter.
    start_daemon(
        "munged", "--foreground", "--force", *(f"--{flag}={folder}/munge.{end}" for flag, end in files.items())
    )
    wait_for("munged", Path("munge.socket").exists)
    start_daemon("slurmctld", "-D")
    start_daemon("slurmd", "-D", "-N", "node")
    wait_for("the node", lambda: output_of("sinfo", "--noheader", "--format=%T") == "idle")


def reproduce(*arguments, timeout):
    """The run's exit status, and the jobs that it added to Slurm's log."""
    log = Path("jobs.log")
    earlier = len(read_job_log(log.read_text()))
    command = [sys.executable, "-m", "topicweft", "reproduce", "smoke", "--cores", "2", "--", *arguments]
    command += ["--profile", project_root() / "workflow/profiles/slurm"]
    command += ["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"]
    try:
        status = subprocess.run(command, timeout=timeout).returncode
    except subprocess.TimeoutExpired:
        sys.exit(f"error: the workflow was still waiting after {timeout} seconds")
    wait_for("the queue to empty", lambda: not output_of("squeue", "--noheader"))
    return status, read_job_log(log.read_text())[earlier:]


def check_a_killed_job():
    print("First, a job gets too little memory. Slurm must kill it, and the run must stop.", flush=True)
    starved = "--set-resources", "parse_pubmed:mem_mb=10", "--set-threads", "parse_pubmed=2"
    status, jobs = reproduce("--until", "parse_pubmed", *starved, timeout=600)
    was_killed = any("exceeded memory limit" in log.read_text() for log in Path().glob(JOB_OUTPUTS))
    if not (status and was_killed and len(jobs) == 1):
        sys.exit(f"error: expected one killed job and a failed run, but the status is {status} and Slurm has {jobs}")
    if not jobs[0]["Tres"].startswith("cpu=2,mem=10M,"):
        sys.exit(f"error: the job asked for 2 threads and 10 MB, but got {jobs[0]['Tres']}")


def check_the_run(arguments):
    status, jobs = reproduce(*arguments, timeout=3600)
    # Every job leaves one log, wherever it ran.
    logs = Path("results/smoke/logs")
    downloads = set(logs.glob("download_dataset/*.log"))
    problems = faults(jobs, expected=len(set(logs.rglob("*.log")) - downloads))
    if status or problems:
        sys.exit("\n  ".join([f"error: the run ended with status {status}", *problems]))
    print(f"Slurm completed {len(jobs)} jobs, {len(downloads)} download stayed local, and the killed job was noticed.")


def main(arguments):
    if arguments[:1] == [INSIDE]:
        start_slurm(Path.cwd())
        check_a_killed_job()
        check_the_run(arguments[1:])
        return
    if os.geteuid():
        sys.exit("error: the namespaces and slurmd need root")
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        sys.exit(f"error: cannot find {', '.join(missing)}; docs/cluster.md names the packages")

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that a kill cleans up too
    # A site's settings must not steer our jobs.
    for name in [name for name in os.environ if name.startswith(("SLURM_", "SBATCH_", "SQUEUE_", "SINFO_", "SRUN_"))]:
        del os.environ[name]
    if mirror := os.environ.get("TOPICWEFT_MIRROR"):
        os.environ["TOPICWEFT_MIRROR"] = str(Path(mirror).expanduser().resolve())
    command = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child", sys.executable, Path(__file__).resolve()]
    with tempfile.TemporaryDirectory(prefix="topicweft-slurm-") as folder, chdir(folder):
        try:
            dataset_files("pubmed")  # now, since the namespace has no network
        except TopicweftError as error:
            sys.exit(f"error: {error}")
        if subprocess.run([*command, INSIDE, *arguments]).returncode:
            for log in [*Path().glob("*.log"), *Path().glob(JOB_OUTPUTS)]:
                print(f"--- the end of {log}", *log.read_text().splitlines()[-15:], sep="\n", file=sys.stderr)
            sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1:])
