"""Makes nodes of a lab come and go."""

import random
import threading
from contextlib import contextmanager


@contextmanager
def bouncing(lab, choose, pause, least_pause=0):
    """Unplugs and plugs the nodes that `choose` picks, and yields the list of those done."""
    done, bounced = threading.Event(), []
    chance = random.Random(1)

    def bounce():
        while not done.is_set():
            node = choose(chance)
            for action in ("unplug", "plug"):
                # Half of the time, the next event meets the SM in mid-sweep.
                hurry = ["--no-wait"] if chance.random() < 0.5 else []
                lab.run("ibconform", "lab-control", action, node, *hurry)
                done.wait(chance.uniform(least_pause, pause))
            bounced.append(node)

    thread = threading.Thread(target=bounce)
    thread.start()
    try:
        yield bounced
    finally:
        done.set()
        thread.join()
