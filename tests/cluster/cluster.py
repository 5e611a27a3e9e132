"""A cluster on one machine: hosts made of namespaces, joined by bridges that lead nowhere else.

    with Cluster(4, links=2) as cluster:
        cluster.start_ssh()
        cluster.limit_rate("100mbit")
        done = cluster.hosts[0].run("ssh", "host3", "hostname")

Hosts are named host0, host1, ... and share the machine's files, but for some of /etc. They
share a /run that only they see, and each has a TMPDIR of its own, /run/tmp.
On host H, link L is ethL, with the addresses 10.77.L.(H+1) and fd77:L::(H+1).
"""

import json

import services
from sandbox import Place, Sandbox, require


class Host(Place):
    def __init__(self, switch, number, families):
        pid, self.inner_pid = switch.divide()
        super().__init__(switch, pid)
        self.number = number
        self.name = f"host{number}"
        self.families = families
        self.ports = []
        self.shell(f"hostname {self.name}; ip link set lo up")

    def address(self, link=0, family=None):
        if (family or self.families[0]) == 4:
            return f"10.77.{link}.{self.number + 1}"
        return f"fd77:{link}::{self.number + 1}"

    def add_interface(self, name, addresses, bridge=None):
        """Adds an interface that is up. Without a bridge, what it sends is lost."""
        port = f"h{self.number}{name}"
        self.sandbox.shell(
            f"ip link add {port} up {f'master {bridge}' if bridge else ''} "
            f"type veth peer name {name} netns {self.inner_pid}"
        )
        steps = [f"link set {name} addrgenmode none"] if 6 not in self.families else []
        for address in addresses:
            steps.append(f"address add {address} dev {name} {'nodad' if ':' in address else ''}")
        self.shell("\n".join(f"ip {step}" for step in [*steps, f"link set {name} up"]))
        return port

    def add_link(self, link):
        prefixes = {4: 24, 6: 64}
        addresses = [f"{self.address(link, family)}/{prefixes[family]}" for family in self.families]
        self.ports.append(self.add_interface(f"eth{link}", addresses, f"bridge{link}"))


class Cluster:
    """Skips the test where it cannot be made, or in CI fails it. Close it, or use `with`.

    families: the IP versions. Host names resolve to the first, on link 0.
    docker: every host also has a docker0, with the address 172.17.0.1.
    dead_link: every host also has a dead0, in 10.76.0.0/24, that is up and carries nothing.
    loopback_names: on each host, its own name resolves to 127.0.1.1.
    """

    def __init__(
        self,
        count,
        *,
        links=1,
        families=(4, 6),
        docker=False,
        dead_link=False,
        loopback_names=False,
    ):
        require("ip")
        self.switch = Sandbox()
        try:
            self.switch.cover("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n")
            self.hosts = [Host(self.switch, number, families) for number in range(count)]
            self.names = [host.name for host in self.hosts]
            for link in range(links):
                self.switch.shell(f"ip link add bridge{link} up type bridge mcast_snooping 0")
            for host in self.hosts:
                # The useless interfaces come first, where they do most harm.
                if docker:
                    host.add_interface("docker0", ["172.17.0.1/16"])
                if dead_link:
                    host.add_interface("dead0", [f"10.76.0.{host.number + 1}/24"])
                for link in range(links):
                    host.add_link(link)
                self._name_hosts(host, loopback_names)
        except BaseException:
            self.close()
            raise

    def _name_hosts(self, reader, loopback_names):
        lines = ["127.0.0.1 localhost\n"]
        for host in self.hosts:
            address = "127.0.1.1" if loopback_names and host is reader else host.address()
            lines.append(f"{address} {host.name}\n")
        reader.cover("/etc/hosts", "".join(lines))

    def close(self):
        """Ends every process on every host, and with them the hosts."""
        self.switch.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def start_ssh(self):
        """After this, a plain `ssh HOST COMMAND` works from every host."""
        services.start_ssh(self.hosts)

    def start_slurm(self, cpus=4):
        """After this, srun, salloc and sbatch work from every host. Each claims this many CPUs."""
        services.start_slurm(self.hosts, cpus)

    def limit_rate(self, rate, *, burst="128k", queue="50ms", both_ways=False):
        """Limits what each host sends on each link, to a rate such as "100mbit".

        both_ways: also what it receives, as the port of a real switch does.
        """
        require("tc")
        bucket = f"root tbf rate {rate} burst {burst} latency {queue}"
        for host in self.hosts:
            for link in range(len(host.ports)):
                host.shell(f"tc qdisc replace dev eth{link} {bucket}")
                if both_ways:
                    self.switch.shell(f"tc qdisc replace dev {host.ports[link]} {bucket}")

    def limit_port(self, host, rate, buffer_bytes, link=0):
        """Limits what the switch passes to a host, and drops what overflows the port's buffer."""
        require("tc")
        bucket = f"root tbf rate {rate} burst 16k limit {buffer_bytes}"
        self.switch.shell(f"tc qdisc replace dev {host.ports[link]} {bucket}")

    def set_mtu(self, mtu):
        self._set_links(f"mtu {mtu}")
        ports = [port for host in self.hosts for port in host.ports]
        self.switch.shell("\n".join(f"ip link set {port} mtu {mtu}" for port in ports))

    def send_single_frames(self):
        """Otherwise a run of frames that a host sends at once crosses the switch as one packet."""
        self._set_links("gso_max_segs 1")

    def _set_links(self, setting):
        for host in self.hosts:
            host.shell("\n".join(f"ip link set eth{i} {setting}" for i in range(len(host.ports))))

    def lose(self, percent):
        """Drops this share of all packets between hosts, at random."""
        self.drop(f"numgen random mod 10000 offset 1 le {round(percent * 100)}")

    def cut_off(self, *hosts, link=None):
        """Silently drops all that passes between these hosts and the others, or on one link."""
        ports = [
            port for host in hosts for port in (host.ports if link is None else [host.ports[link]])
        ]
        inside = "{ " + ", ".join(ports) + " }"
        self.drop(f"iifname {inside} oifname != {inside}", f"oifname {inside} iifname != {inside}")

    def heal(self):
        """Undoes lose, cut_off, drop, mark and count."""
        require("nft")
        self.switch.shell("nft flush ruleset")

    def drop(self, *matches):
        """Drops the packets between hosts that fit any of these expressions of nftables."""
        self._add_rules(f"{match} drop" for match in matches)

    def mark(self, match):
        """Sets ECN's mark of congestion on the IPv4 packets that fit, and that allow it."""
        self._add_rules([f"{match} ip ecn != not-ect ip ecn set ce"])

    def count(self, **matches):
        """Counts the bytes that fit each, of those that the rules so far let through."""
        counters = "".join(f"counter n_{name} {{}}; " for name in matches)
        self._add_rules((f"{m} counter name n_{name}" for name, m in matches.items()), counters)

    def counts(self):
        items = json.loads(self.switch.shell("nft --json list counters"))["nftables"]
        counters = [item["counter"] for item in items if "counter" in item]
        return {counter["name"].removeprefix("n_"): counter["bytes"] for counter in counters}

    def _add_rules(self, rules, objects=""):
        require("nft")
        rules = "".join(f"{rule}; " for rule in rules)
        chain = f"chain faults {{ type filter hook forward priority 0; {rules}}}"
        self.switch.shell(f"nft 'table bridge cluster {{ {objects}{chain}; }}'")
