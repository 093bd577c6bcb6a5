# SPDX-License-Identifier: GPL-2.0
"""Has herd7 judge the orderings of docs/guarantees.md by Arm's memory model.

Each bad outcome must be impossible with both kinds of atomics that the BPF JIT emits, and must be
possible once any one thread gives up its ordering.
"""

import re
import subprocess
import sys
from itertools import zip_longest
from tempfile import NamedTemporaryFile

# A name: the bad outcome, and the steps of each thread as "[REGISTER =] OPERATION PLACE [VALUE]".
ORDERINGS = {
    "publish": (
        "1:X1=1 /\\ 1:X2=0",
        "store record 1; exchange state 1",
        "X1 = acquire state; X2 = load record",
    ),
    "recycle": (
        "1:X1=1 /\\ 1:X2=0",
        "exchange state 1; store record 1",
        "X1 = load record; fence; X2 = acquire state",
    ),
    "swap": (
        "1:X1=1 /\\ (1:X2=0 \\/ [tally]=1)",
        "store tally 1; exchange state 1; exchange slot 1",
        "X1 = exchange slot 2; exchange state 2; X2 = load tally; store tally 2",
    ),
    "swap-begun": (
        "1:X3=0 /\\ (1:X1=1 \\/ 1:X2=1)",
        "fetch_add head 1; exchange state 1; add overwritten 1",
        "X1 = acquire state; X2 = load overwritten; fence; X3 = acquire head",
    ),
    "swap-finished": (
        "1:X1=1 /\\ (1:X2=0 \\/ 1:X3=0 \\/ 1:X4=0 \\/ 1:X5=0)",
        "fetch_add head 1; store taken 1; exchange state 1; add overwritten 1; exchange state 1;"
        "add finished 1",
        "X1 = acquire finished; X2 = acquire head; X3 = load taken; fence; X4 = acquire state;"
        "X5 = load overwritten",
    ),
    "fired": (
        "1:X1=1 /\\ 1:X2=0",
        "store limit 1; exchange phase 1",
        "X1 = confirm phase 1; X2 = load limit",
    ),
    "wait-reused": (
        "1:X1=1 /\\ 1:X2=0",
        "exchange since 1; store stamp 1; exchange since 2",
        "X1 = load stamp; X2 = confirm since 0",
    ),
}

# X6 has the value. As emit_lse_atomic() and emit_ll_sc_atomic() in Linux 6.1 and 6.12, and for the
# reader the weaker of the two loads that a compiler may choose. W8 gathers failed exclusive stores.
PLAIN = {"store": "STR X6,{at}", "load": "LDR {to},{at}"}
READER = {"acquire": "LDAPR {to},{at}", "fence": "DMB ISHLD"}
LSE = {
    "add": "STADD X6,{at}",
    "fetch_add": "LDADDAL X6,{to},{at}",
    "exchange": "SWPAL X6,{to},{at}",
    "confirm": "MOV {to},X6; CASAL {to},X6,{at}",  # a compare-and-swap that changes nothing
}
RELEASE = "STLXR W7,X6,{at}; ORR W8,W8,W7; DMB ISH"
EXCLUSIVES = {
    "add": "LDXR {to},{at}; ADD X6,X6,{to}; STXR W7,X6,{at}; ORR W8,W8,W7",
    "fetch_add": "LDXR {to},{at}; ADD X6,X6,{to}; " + RELEASE,
    "exchange": "LDXR {to},{at}; " + RELEASE,
    "confirm": "LDXR {to},{at}; EOR X7,{to},X6; CBNZ X7,Out; " + RELEASE + "; Out:",
}
UNORDERED = {
    "add": LSE["add"],
    "fetch_add": LSE["add"],
    "exchange": "SWP X6,{to},{at}",
    "confirm": PLAIN["load"],
    "acquire": PLAIN["load"],
    "fence": "NOP",
}


def assemble(thread, codes, places):
    for step in thread.split(";"):
        parts = re.fullmatch(r" *(?:(\w+) = )?(\w+)(?: (\w+))?(?: (\d+))?", step)
        register, operation, place, value = parts.groups()
        if value:
            yield f"MOV X6,#{value}"
        address = places.setdefault(place, f"X{10 + len(places)}") if place else None
        yield from (PLAIN | codes)[operation].format(to=register or "X0", at=f"[{address}]").split(
            ";"
        )


def is_possible(herd, outcome, threads, codes):
    places = {}
    columns = [list(assemble(thread, own, places)) for thread, own in zip(threads, codes)]
    numbers = range(len(threads))
    start = [f"uint64_t {place};" for place in places]
    start += [f"{n}:{register}={place};" for n in numbers for place, register in places.items()]
    start += [f"uint64_t {n}:X{register};" for n in numbers for register in range(7)]
    rows = [[f"P{n}" for n in numbers], *zip_longest(*columns, fillvalue="")]
    with NamedTemporaryFile("w", suffix=".litmus") as test:
        print("AArch64 test\n{", *start, "}", file=test)
        print(*(" | ".join(row) + " ;" for row in rows), sep="\n", file=test)
        print("exists", *(f"{n}:X8=0 /\\" for n in numbers), f"({outcome})", file=test, flush=True)
        report = subprocess.check_output([*herd, test.name], text=True)
    return re.search(r"^Observation test (\w+)", report, re.MULTILINE)[1] != "Never"


def main(herd):
    failed = False
    for name, (outcome, *threads) in ORDERINGS.items():
        lse, exclusives = LSE | READER, EXCLUSIVES | READER
        for variant, codes, expected in [
            ("LSE", [lse, lse], False),
            ("LL/SC", [exclusives, exclusives], False),
            ("first thread unordered", [UNORDERED, lse], True),
            ("second thread unordered", [lse, UNORDERED], True),
        ]:
            possible = is_possible(herd, outcome, threads, codes)
            failed |= possible != expected
            verdict = "ok" if possible == expected else "FAILED"
            print(f"{verdict:8}{name}, {variant}: {'possible' if possible else 'never'}")
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
