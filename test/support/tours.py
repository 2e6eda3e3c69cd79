from itertools import islice

from robo_ml.demo.tour import SCAN, Tour


def messages(seconds, *topics, **options):
    """The demo tour's messages, on `topics` only if any are given."""
    tour = Tour(**options)
    every = (message for moment in islice(tour, round(seconds * tour.lidar.rate)) for message in moment.messages)
    return [message for message in every if not topics or message[1] in topics]


def scans(count):
    return messages(count / 10, SCAN)


def write_bag(path, content):
    from robo_ml.replay.bags.writer import BagWriter

    with BagWriter(path) as bag:
        for stamp, topic, fields in content:
            bag.write(topic, round(stamp * 1e6) * 1000, fields)
    return path
