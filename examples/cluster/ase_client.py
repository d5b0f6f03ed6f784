"""Serves the ASE calculator of calculator() to Druse, for cells of any atoms: python3 ase_client.py SOCKET."""

import contextlib
import socket
import sys

from ase import Atoms
from ase.calculators.calculator import Calculator
from ase.calculators.emt import EMT
from ase.calculators.socketio import IPIProtocol, SocketClosed, actualunixsocketname


def calculator() -> Calculator:
    return EMT()  # or: from mace.calculators import mace_mp; return mace_mp(default_dtype="float64")


def serve(protocol: IPIProtocol, model: Calculator) -> None:
    state, atoms = "NEEDINIT", Atoms()
    while (message := protocol.recvmsg()) != "EXIT":
        if message == "STATUS":
            protocol.sendmsg(state)
        elif message == "INIT":
            symbols = protocol.recvinit()[1].tobytes().decode().split()
            state, atoms = "READY", Atoms(symbols, pbc=True, calculator=model)
        elif message == "POSDATA":
            atoms.cell, _, atoms.positions = protocol.recvposdata()
            state = "HAVEDATA"
        elif message == "GETFORCE":
            virial = -atoms.get_volume() * atoms.get_stress(voigt=False)
            protocol.sendforce(atoms.get_potential_energy(), atoms.get_forces(), virial)
            state = "NEEDINIT"


if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as connection, contextlib.suppress(SocketClosed):
        connection.connect(actualunixsocketname(sys.argv[1]))
        serve(IPIProtocol(connection), calculator())
