"""Keep a process on loopback. `python -m tests.symbolic.text.loopback MODULE ARGUMENTS…` runs a module that way."""

import runpy
import socket
import sys


def refuse_other_hosts(patch=setattr):
    """Make every look-up of, or connection to, another host fail. Return the list that collects them."""
    refused = []
    connect, look_up = socket.socket.connect, socket.getaddrinfo

    def check(host):
        if host not in ("127.0.0.1", "localhost", "::1"):
            refused.append(host)
            raise OSError(f"{host} is not on loopback")

    def checked_connect(self, address):
        if self.family != socket.AF_UNIX:
            check(address[0])
        return connect(self, address)

    def checked_look_up(host, *args, **kwargs):
        check(host)
        return look_up(host, *args, **kwargs)

    patch(socket.socket, "connect", checked_connect)
    patch(socket, "getaddrinfo", checked_look_up)
    return refused


if __name__ == "__main__":
    refuse_other_hosts()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")
