"""A stranger's server, for the client to meet."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc

from plyground_api.v1 import plyground_pb2_grpc as services


@contextmanager
def mock_bot(choose_move, credentials=None, **options):
    """A server on loopback with nothing but ChooseMove. This gives the player's spec."""
    servicer = services.PlayerServiceServicer()
    server = grpc.server(ThreadPoolExecutor(4), **options)
    servicer.ChooseMove = lambda request, context: choose_move(request, context, server)
    services.add_PlayerServiceServicer_to_server(servicer, server)
    if credentials:
        port = server.add_secure_port("127.0.0.1:0", credentials)
    else:
        port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"bot@127.0.0.1:{port}"
    finally:
        server.stop(0)
