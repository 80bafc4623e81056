"""What can happen to a site. A mishap says nothing of its own effects: those are read."""

import time
from dataclasses import dataclass
from typing import Callable

from truth.site import guid
from watching import frozen


@dataclass
class Mishap:
    happen: Callable  # Takes the scene and the dice, and may return the same event as a drill.
    standby: float  # How likely the site is to have one.
    suits: Callable


MISHAPS = {}


def mishap(standby=0.2, suits=lambda site: True):
    def register(happen):
        MISHAPS[happen.__name__] = Mishap(happen, standby, suits)
        return happen
    return register


def has_trunks(site):
    return len(site.leaves) > 1


def has_tenants(site):
    return len(site.partitions) > 1


def power_off(scene, *nodes):
    for node in nodes:
        scene.lab.control("unplug", guid(node))
    return "; ".join(f"power-off {guid(node)}" for node in nodes)


def a_trunk(site, dice):
    leaf = dice.choice(site.leaves)
    port = dice.choice([port for port, (far, _) in leaf.peers.items() if far.is_switch])
    return f"{leaf.name}:{port}"


def an_adapter(site, dice):
    return dice.choice(dice.choice(site.hosts))


@mishap()
def nothing(scene, dice):
    pass


@mishap()
def host_goes_off(scene, dice):
    return power_off(scene, *dice.choice(scene.site.hosts))


@mishap()
def adapter_dies(scene, dice):
    return power_off(scene, an_adapter(scene.site, dice))


@mishap(suits=has_trunks)
def switch_dies(scene, dice):
    return power_off(scene, dice.choice(scene.site.leaves[1:] + scene.site.spines))


@mishap(suits=has_trunks)
def trunk_is_cut(scene, dice):
    trunk = a_trunk(scene.site, dice)
    scene.lab.control("unplug", trunk)
    return f"cut {trunk}"


@mishap()
def link_slows(scene, dice):
    site = scene.site
    on_trunk = has_trunks(site) and dice.random() < 0.3
    link = a_trunk(site, dice) if on_trunk else guid(an_adapter(site, dice))
    scene.lab.control("slow", link, dice.choice(["1xSDR", "1xQDR", "4xSDR"]))


@mishap(standby=0)
def group_rate_is_raised(scene, dice):
    dice.choice(scene.site.partitions).rate = dice.choice([12, 16, 17, 21])
    scene.restart_sm()


@mishap(standby=0)
def ipoib_flag_is_forgotten(scene, dice):
    dice.choice(scene.site.partitions).rate = None
    scene.restart_sm()


@mishap(standby=0, suits=has_tenants)
def member_is_forgotten(scene, dice):
    members = dice.choice(scene.site.partitions[1:]).members
    del members[next(iter(members))]
    scene.reread_partitions()


@mishap(standby=0, suits=has_tenants)
def stranger_is_let_in(scene, dice):
    site = scene.site
    site.partitions[1].members[guid(site.hosts[1][0])] = dice.choice(["full", "limited"])
    scene.reread_partitions()


@mishap(standby=0)
def default_membership_flips(scene, dice):
    site = scene.site
    everyone = "full" if site.partitions[0].members["ALL"] == "limited" else "limited"
    site.partitions[0].members |= {"ALL": everyone, guid(site.client): "full", "SELF": "full"}
    scene.reread_partitions()


@mishap(standby=0)
def enforcement_changes(scene, dice):
    scene.restart_sm(part_enforce=dice.choice(["off", "off", "in", "out"]))


@mishap(standby=0)
def lane_is_dropped(scene, dice):
    scene.restart_sm(qos="TRUE", qos_ca_sl2vl="15,1,2,3,4,5,6,7,0,1,2,3,4,5,6,7")


@mishap(standby=0, suits=lambda site: site.shape == "ring")
def engine_is_forgotten(scene, dice):
    scene.site.options.pop("root_guid_file", None)
    scene.restart_sm(routing_engine="minhop")


@mishap(standby=0, suits=lambda site: len(site.leaves) > 2 and site.spines)
def roots_are_wrong(scene, dice):
    scene.site.roots = scene.site.leaves[1:]
    scene.restart_sm(routing_engine="updn", root_guid_file="roots")


@mishap(standby=0)
def sm_restarts(scene, dice):
    scene.restart_sm()
    return "restart @master"


@mishap(standby=0)
def sm_restarts_unannounced(scene, dice):
    scene.restart_sm(no_clients_rereg="TRUE")
    return "restart @master"


@mishap(standby=0.8)
def master_dies(scene, dice):
    scene.lab.control("stop-sm", "--no-wait")
    scene.await_master(scene.standby and scene.site.standby)
    return "kill @master"


@mishap(standby=1, suits=has_tenants)
def heir_lacks_partitions(scene, dice):
    scene.start_standby(partition_config_file="absent.conf")
    master_dies(scene, dice)


@mishap(standby=0.5)
def master_freezes(scene, dice):
    seconds = dice.choice([0.2, 5, 5])
    with frozen(scene.lab.sm_pid):
        time.sleep(seconds)
    scene.await_master(scene.site.sm)
    return "stall @master" if scene.standby and seconds > 1 else None


@mishap(standby=1)
def master_hands_over(scene, dice):
    """An SM that is handed the fabric as it starts may miss that, so no drill stands for this."""
    starts_anew = dice.random() < 0.5
    if starts_anew:
        scene.start_standby(sm_priority=14)
    else:
        scene.raise_standby(14)
    scene.await_master(scene.site.standby)
    return None if starts_anew else "hand-over @standby"


@mishap(standby=0)
def sa_forgets_a_host(scene, dice):
    scene.lab.control("fault", "node.lacks-adapter")


def draw_mishap(site, dice):
    if dice.random() < 0.25:
        return "nothing"
    return dice.choice([name for name, each in MISHAPS.items() if each.suits(site)])
