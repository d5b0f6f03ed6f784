"""An i-PI client that sleeps for each new structure, and logs when: sleeping_client.py SOCKET MEAN_SECONDS LOG."""

import contextlib
import math
import os
import random
import socket
import struct
import sys
import time

SPREAD = 0.8  # of the logarithm: one task in a thousand takes twelve times the median


def serve(connection: socket.socket, mean: float, log: int) -> None:
    stream = connection.makefile("rb")
    state, atoms, density, energy = b"NEEDINIT", 0, 0.0, 0.0
    while header := stream.read(12).strip():
        if header == b"STATUS":
            connection.sendall(state.ljust(12))
        elif header == b"INIT":
            stream.read(struct.unpack("2i", stream.read(8))[1])
            state = b"READY"
        elif header == b"POSDATA":
            *cell, atoms = struct.unpack("18di", stream.read(148))
            stream.read(24 * atoms)
            before, density = density, atoms / (cell[0] * cell[4] * cell[8])
            if not math.isclose(before, density, rel_tol=1e-3):  # else it is the same task's primitive cell
                start, energy = time.time(), random.uniform(-0.2, -0.1)
                time.sleep(mean * random.lognormvariate(-(SPREAD**2) / 2, SPREAD))
                os.write(log, f"{start} {time.time()}\n".encode())
            state = b"HAVEDATA"
        elif header == b"GETFORCE":
            at_rest = bytes(24 * atoms) + struct.pack("9di", *[1e-15] * 9, 0)
            connection.sendall(b"FORCEREADY  " + struct.pack("di", energy * atoms, atoms) + at_rest)
            state = b"NEEDINIT"


if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as server, contextlib.suppress(ConnectionError):
        server.connect("/tmp/ipi_" + sys.argv[1])
        serve(server, float(sys.argv[2]), os.open(sys.argv[3], os.O_WRONLY | os.O_APPEND))
