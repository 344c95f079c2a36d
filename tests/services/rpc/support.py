"""Our server with stubs to call it, and a stranger's server for our client to meet."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from plyground_api.v1 import plyground_pb2 as wire
from plyground_api.v1 import plyground_pb2_grpc as services
from tests.support import Service, wait_until

SERVING = health_pb2.HealthCheckResponse.SERVING
NOT_SERVING = health_pb2.HealthCheckResponse.NOT_SERVING


class Caller(Service):
    """A server, and stubs for it."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.channel = grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])
        self.players = services.PlayerServiceStub(self.channel)
        self.analysis = services.AnalysisServiceStub(self.channel)

    def ask(
        self, player="minimax", board="tictactoe", moves=(), seconds=None, timeout=60, **fields
    ):
        position, limit = wire.Position(board=board, moves=moves), wire.Limit(seconds=seconds)
        request = wire.ChooseMoveRequest(player=player, position=position, limit=limit, **fields)
        return self.players.ChooseMove.future(request, timeout=timeout)

    def health(self):
        return (
            health_pb2_grpc.HealthStub(self.channel)
            .Check(health_pb2.HealthCheckRequest(), timeout=10)
            .status
        )


def never_answer(request, context, server):
    """A `choose_move` that thinks until its caller has given up."""
    wait_until(lambda: not context.is_active())


@contextmanager
def mock_bot(choose_move, credentials=None, *, end_game=None, checks=None, **options):
    """A server on loopback with ChooseMove, and perhaps EndGame and health. This gives its spec."""
    servicer = services.PlayerServiceServicer()
    server = grpc.server(ThreadPoolExecutor(4), **options)
    servicer.ChooseMove = lambda request, context: choose_move(request, context, server)
    if end_game:
        servicer.EndGame = lambda request, context: end_game(request, context, server)
    if checks:
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)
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
