#!/usr/bin/env python3
"""A small Linear Road engine, to show what `braid lr rate --engine` expects of one.

It reads rows on standard input, and writes answers of types 0 to 3 on standard output. The toll history is the CSV
file that LR_HISTORY names. It keeps no clock: the driver replaces Emit, which is 0 here.
"""

import os
import sys
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

Segment = tuple[int, int, int]  # XWay, Dir, Seg
Place = tuple[Segment, int, int]  # with Lane and Pos


@dataclass(slots=True)
class Trip:
    """A vehicle on one road, as of its latest report."""

    time: int
    place: Place
    speeds: list[int]  # of this visit
    reports_in_place: int = 1
    quote: int = 0


class Engine:
    def __init__(self, history: dict[tuple[int, ...], int]) -> None:
        self.history = history
        self.answers: list[str] = []
        self.time = 0
        self.trips: dict[tuple[int, int, int], Trip] = {}
        self.balances: defaultdict[int, int] = defaultdict(int)
        self.stopped: defaultdict[Place, dict[int, int]] = defaultdict(dict)  # until which second, by vehicle
        self.accidents: set[tuple[int, Segment]] = set()  # by minute
        self.visits: defaultdict[Segment, list[list[int]]] = defaultdict(list)  # of this minute
        self.past: defaultdict[Segment, dict[int, tuple[int, Fraction]]] = defaultdict(dict)  # cars, speed by minute
        self.prices: dict[Segment, tuple[int, int]] = {}  # Lav and toll in this minute

    def take(self, row: list[int]) -> None:
        kind, time, vid, speed, xway, lane, direction, seg, pos, qid = row[:10]
        if time != self.time:
            self.advance(time)
        if kind == 0:
            self.report(vid, speed, ((xway, direction, min(max(seg, 0), 99)), lane, pos))
        elif kind == 2:
            self.answers.append(f"2,{time},0,{qid},{time},{self.balances.get(vid, 0)}\n")
        elif kind == 3 and (toll := self.history.get((vid, row[14], xway))) is not None:
            self.answers.append(f"3,{time},0,{qid},{toll}\n")

    def report(self, vid: int, speed: int, place: Place) -> None:
        segment, lane, _ = place
        road = (vid, segment[0], segment[1])
        trip = self.trips.get(road)
        if trip is None or self.time - trip.time > 60:
            trip = self.trips[road] = Trip(self.time, place, [])
            enters = True
        else:
            enters = trip.place[0] != segment
            if enters or trip.time // 60 != self.time // 60:
                trip.speeds = []
            if trip.reports_in_place >= 4:
                self.stopped[trip.place].pop(vid, None)
            trip.reports_in_place = trip.reports_in_place + 1 if trip.place == place else 1
            trip.time, trip.place = self.time, place

        if not trip.speeds:
            self.visits[segment].append(trip.speeds)
        if len(trip.speeds) < 6:
            trip.speeds.append(speed)
        if trip.reports_in_place >= 4 and 1 <= lane <= 3:
            self.stopped[place][vid] = self.time + 29

        if enters and trip.quote:
            self.balances[vid] += trip.quote
        if lane == 4:
            trip.quote = 0
        elif enters:
            trip.quote = self.notify(vid, segment)

    def notify(self, vid: int, segment: Segment) -> int:
        if segment not in self.prices:
            self.prices[segment] = self.price(segment)
        lav, toll = self.prices[segment]
        xway, direction, seg = segment
        for ahead in range(seg, seg - 5, -1) if direction else range(seg, seg + 5):
            if (self.time // 60 - 1, (xway, direction, ahead)) in self.accidents:
                self.answers.append(f"1,{self.time},0,{vid},{ahead}\n")
                toll = 0
                break
        self.answers.append(f"0,{vid},{self.time},0,{lav},{toll}\n")
        return toll

    def price(self, segment: Segment) -> tuple[int, int]:
        minute = self.time // 60
        past = self.past[segment] = {when: seen for when, seen in self.past[segment].items() if when >= minute - 5}
        lav = int(sum(speed for _, speed in past.values()) / len(past)) if past else -1
        cars = past[minute - 1][0] if minute - 1 in past else 0
        return lav, 2 * (cars - 50) ** 2 if lav < 40 and cars > 50 else 0

    def advance(self, time: int) -> None:
        """Ends every second before `time`."""
        for place, vehicles in list(self.stopped.items()):
            ends = sorted(end for end in vehicles.values() if end >= self.time)
            if len(ends) >= 2:
                self.accidents.update((second // 60, place[0]) for second in range(self.time, min(ends[-2] + 1, time)))
            elif not ends:
                del self.stopped[place]
        if time // 60 != self.time // 60:
            for segment, visits in self.visits.items():
                sixtieths = sum(sum(speeds) * 60 // len(speeds) for speeds in visits)
                self.past[segment][self.time // 60] = len(visits), Fraction(sixtieths, 60 * len(visits))
            self.visits.clear()
            self.prices.clear()
            self.trips = {road: trip for road, trip in self.trips.items() if time - trip.time <= 60}
        self.time = time


def read_history(path: str) -> dict[tuple[int, ...], int]:
    with open(path, encoding="ascii") as lines:
        rows = (tuple(map(int, line.split(","))) for line in lines)
        return {row[:3]: row[3] for row in rows}


def main() -> None:
    path = os.environ.get("LR_HISTORY")
    engine = Engine(read_history(path) if path else {})
    unfinished = b""
    # An answer that waits in a buffer is a late answer, so take what has come and answer it at once.
    while block := os.read(sys.stdin.fileno(), 1 << 16):
        *lines, unfinished = (unfinished + block).split(b"\n")
        for line in lines:
            engine.take(list(map(int, line.split(b","))))
        print("".join(engine.answers), end="", flush=True)
        engine.answers.clear()


if __name__ == "__main__":
    main()
