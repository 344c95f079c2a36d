"""The service under bounded load, on loopback. The client shares the machine's cores with it."""

import http.client
import itertools
import json
import random
import socket
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import grpc
import psutil
from google.protobuf.json_format import MessageToDict
from grpc_health.v1 import health_pb2, health_pb2_grpc

from plyground import play_game
from plyground_api.v1 import plyground_pb2 as wire
from plyground_api.v1 import plyground_pb2_grpc as services
from plyground_services.backend.network import split_address
from tests.benchmarks.measure import report, side_by_side
from tests.support import Service

CALLS = 100_000
BOARDS = "tictactoe connect4 checkers mnk"
CHOOSE = "/plyground_api.v1.PlayerService/ChooseMove"


def serve_nothing():
    """The peer: a plain grpcio server whose handler does no work."""

    class Empty(services.PlayerServiceServicer):
        def ChooseMove(self, request, context):
            return wire.ChooseMoveResponse(move="5")

    server = grpc.server(ThreadPoolExecutor(16))
    services.add_PlayerServiceServicer_to_server(Empty(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(f"Serving on 127.0.0.1:{port}", flush=True)
    server.wait_for_termination(600)


def channel(server):
    return grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)])


def load(server_channel, requests, callers, latencies=None):
    choose, waiting = services.PlayerServiceStub(server_channel).ChooseMove, iter(requests)

    def caller(_):
        for request in waiting:
            began = time.perf_counter()
            choose(request, timeout=60)
            if latencies is not None:
                latencies.append(time.perf_counter() - began)

    with ThreadPoolExecutor(callers) as threads:
        list(threads.map(caller, range(callers)))


def percentiles(latencies):
    cuts = statistics.quantiles(latencies, n=100)
    return cuts[49] * 1e3, cuts[98] * 1e3


def ask(player, board, moves=(), seed=0):
    return wire.ChooseMoveRequest(
        player=player, position={"board": board, "moves": moves}, seed=seed
    )


def tictactoe_requests():
    games = [play_game("random", "random", seed=seed).moves for seed in range(400)]
    return [
        ask("minimax", "tictactoe", moves[:ply], ply)
        for moves in games
        for ply in range(len(moves))
    ]


def throughput(ours):
    requests = tictactoe_requests()
    with Service(command=[sys.executable, "-m", __spec__.name, "empty"]) as empty:
        near, peer = channel(ours), channel(empty)
        load(near, requests * 3, 4)  # a running service has met these positions before
        for callers in (1, 8):
            mine, theirs = [], []
            times = side_by_side(
                lambda callers=callers, mine=mine: load(near, requests, callers, mine),
                lambda callers=callers, theirs=theirs: load(peer, requests, callers, theirs),
                rounds=7,
            )
            rates = [len(requests) / seconds for seconds in times]
            detail = (
                "{:,.0f}/s, p50 {:.2f} ms, p99 {:.2f} ms; empty {:,.0f}/s, {:.2f}, {:.2f}".format(
                    rates[0], *percentiles(mine), rates[1], *percentiles(theirs)
                )
            )
            name = f"ChooseMove with {callers} in flight, of an empty handler's rate"
            report(name, 100 * rates[0] / rates[1], "%", detail=detail)


def scaling(two):
    requests = [ask("minimax:depth=8", "connect4", [a, b]) for a in "1234567" for b in "1234567"]
    with Service("--workers", 1, boards=BOARDS) as one:
        slow, quick = side_by_side(
            lambda: load(channel(one), requests, 4),
            lambda: load(channel(two), requests, 4),
            rounds=5,
        )
    report(
        "two workers against one, on searches",
        slow / quick,
        "x",
        detail=f"{quick:.2f} s against {slow:.2f} s",
    )


def health_when_busy(server):
    busy = threading.Thread(
        target=load, args=(channel(server), [ask("minimax", "checkers")] * 16, 8)
    )
    check, latencies = health_pb2_grpc.HealthStub(channel(server)).Check, []
    busy.start()
    while busy.is_alive():
        began = time.perf_counter()
        check(health_pb2.HealthCheckRequest(), timeout=10)
        latencies.append(time.perf_counter() - began)
        time.sleep(0.005)
    p50, p99 = percentiles(latencies)
    report(
        "health check at p99, with every worker busy",
        p99,
        "ms",
        detail=f"p50 {p50:.2f} ms over {len(latencies)} checks",
    )


def describe_when_busy():
    request = wire.DescribeRequest(position={"board": "checkers"})
    with Service("--workers", 1, boards="checkers") as server, channel(server) as near:
        describe, latencies = services.AnalysisServiceStub(near).Describe, []
        choose = services.PlayerServiceStub(near).ChooseMove
        searches = [choose.future(ask("minimax", "checkers"), timeout=60) for _ in range(5)]
        while not all(search.done() for search in searches):
            began = time.perf_counter()
            describe(request, timeout=60)
            latencies.append(time.perf_counter() - began)
            time.sleep(0.005)
    p50, p99 = percentiles(latencies)
    detail = f"p50 {p50:.2f} ms, slowest {max(latencies) * 1e3:.0f} ms, of {len(latencies)} calls"
    report("Describe at p99, behind five searches on one worker", p99, "ms", detail=detail)


def fresh_start():
    """No engine is compiled, and there is no bytecode, even for the standard library."""
    with tempfile.TemporaryDirectory() as empty:
        env = {"PYTHONPYCACHEPREFIX": empty, "NUMBA_CACHE_DIR": empty}
        began = time.perf_counter()
        with Service(env=env, boards=None, wait=False) as server:
            listening = time.perf_counter() - began
            load(channel(server), [ask("minimax", "tictactoe")], 1)
            moved = time.perf_counter() - began
            server.wait_until_ready()
            detail = f"a move at {moved:.1f} s, SERVING at {time.perf_counter() - began:.0f} s"
    report("serve listens, after a fresh install", listening, "s", detail=detail)


def different_boards():
    """No two specs alike: checkers set-ups, and between them every small m,n,k game."""
    rng = random.Random(0)
    shapes = [
        f"mnk:width={w},height={h},k={k}"
        for w in range(3, 27)
        for h in range(3, 27)
        for k in range(3, min(w, h, 9) + 1)
    ]
    setups = (
        f"checkers:fen=B:W{a} {b} {c}:B{d} {e} {f}"
        for a, b, c in itertools.combinations(range(21, 33), 3)
        for d, e, f in itertools.permutations(range(1, 13), 3)
    )
    specs = shapes + list(itertools.islice(setups, CALLS - len(shapes)))
    rng.shuffle(specs)
    return [ask("random", spec) for spec in specs]


class Both(Service):
    """A server that answers over gRPC and over HTTP."""

    def __init__(self, *arguments):
        super().__init__("--workers", 2, "--http-port", 0, *arguments, boards=BOARDS)
        self.http = self.process.stdout.readline().split("//")[-1].strip()


def load_http(server, bodies, callers):
    """As `load`: each caller is a thread with a kept connection, and reads every answer."""
    waiting = iter(bodies)

    def caller(_):
        connection = http.client.HTTPConnection(server.http)
        for body in waiting:
            connection.request(
                "POST", CHOOSE, json.dumps(body).encode(), {"content-type": "application/json"}
            )
            assert json.load(connection.getresponse())["move"]

    with ThreadPoolExecutor(callers) as threads:
        list(threads.map(caller, range(callers)))


@contextmanager
def idle_peers(server, count=200):
    """On each port, silent connections; and for gRPC, as many silent streams again."""
    release = threading.Event()

    def silence():
        release.wait()
        yield from ()

    reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
    with ExitStack() as stack:
        streams = stack.enter_context(channel(server))
        stack.callback(release.set)
        held = [
            streams.stream_stream(path)(silence()) for path in (reflection, CHOOSE) * (count // 2)
        ]
        for address in (server.address, server.http) * count:
            stack.enter_context(socket.create_connection(split_address(address)))
        time.sleep(0.5)
        yield
        assert not any(call.done() for call in held)


def health_p99(check, moves):
    busy, latencies = threading.Thread(target=moves), []
    busy.start()
    while busy.is_alive():
        began = time.perf_counter()
        check()
        latencies.append(time.perf_counter() - began)
        time.sleep(0.005)
    return percentiles(latencies)[1]


def grpc_against_http(server):
    requests, near = tictactoe_requests(), channel(server)
    bodies = [MessageToDict(request) for request in requests]
    for callers in (1, 8):
        jobs = partial(load, near, requests, callers), partial(load_http, server, bodies, callers)
        rpc, web = side_by_side(*jobs, rounds=5)
        detail = f"{len(bodies) / web:,.0f}/s against {len(bodies) / rpc:,.0f}/s"
        report(
            f"HTTP with {callers} in flight, of gRPC's rate", 100 * rpc / web, "%", detail=detail
        )

    stub, connection = health_pb2_grpc.HealthStub(near), http.client.HTTPConnection(server.http)

    def check_grpc():
        stub.Check(health_pb2.HealthCheckRequest(), timeout=10)

    def check_http():
        connection.request("GET", "/healthz")
        connection.getresponse().read()

    checks = (check_grpc, check_http)
    for name, job, check in zip(("gRPC", "HTTP"), jobs, checks, strict=True):
        clear, crowded, slowest = [], [], []
        for _ in range(4):
            clear += side_by_side(job, rounds=1)
            with idle_peers(server):
                crowded += side_by_side(job, rounds=1)
                slowest.append(health_p99(check, job))
        kept = 100 * statistics.median(clear) / statistics.median(crowded)
        report(f"{name} moves with 200 idle peers, of their rate with none", kept, "%")
        report(f"{name} health at p99, among those moves and peers", max(slowest), "ms")


def memory(name, requests, over_http=False):
    with Both("--allow-option", "checkers.fen") as server:
        family, sizes = [psutil.Process(server.process.pid), *server.workers()], []
        for part in (requests[: CALLS // 5], requests[CALLS // 5 :]):
            if over_http:
                load_http(server, [*map(MessageToDict, part)], 4)
            else:
                load(channel(server), part, 4)
            sizes.append(sum(process.memory_info().rss for process in family) / 2**20)
    detail = f"{sizes[0]:.0f} MB after {CALLS // 5:,} calls, {sizes[1]:.0f} MB after {CALLS:,}"
    report(f"memory growth, {name}", sizes[1] / sizes[0], "x", detail=detail)


def main():
    with Both() as server:
        throughput(server)
        grpc_against_http(server)
        scaling(server)
        health_when_busy(server)
    describe_when_busy()
    fresh_start()
    repeated = list(itertools.islice(itertools.cycle(tictactoe_requests()), CALLS))
    memory("tic-tac-toe over gRPC", repeated)
    memory("tic-tac-toe over HTTP", repeated, over_http=True)
    memory("a different board spec in every call", different_boards())


if __name__ == "__main__":
    if sys.argv[1:] == ["empty"]:
        serve_nothing()
    else:
        main()
