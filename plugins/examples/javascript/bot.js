// A Plyground bot that knows no rules: the referee sends the legal moves, and it returns one.
//   node bot.js 50052
//   plyground play js@127.0.0.1:50052 minimax
const path = require("node:path");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const proto = path.join(__dirname, "../../../protos/plyground_api/v1/plyground.proto");
// The referee's seeds are below 2^53, so they fit a Number.
const api = grpc.loadPackageDefinition(loader.loadSync(proto, { longs: Number, defaults: true }));

function chooseMove({ request }, answer) {
  const { legalMoves, seed } = request; // also request.side, and JSON.parse(request.viewJson)
  if (legalMoves.length === 0) {
    return answer({ code: grpc.status.INVALID_ARGUMENT, details: "legal_moves is empty" });
  }
  // Choosing by the seed, and not by Math.random(), lets --seed replay a game.
  const move = legalMoves[seed % legalMoves.length];
  answer(null, { move, infoJson: JSON.stringify({ choices: legalMoves.length }) });
}

// This one is optional. A bot that learns would do so here, from request.position.moves.
function endGame({ request }, answer) {
  // `winner` is undefined for a draw.
  const { gameId, side, winner, reason, abandoned } = request;
  if (!abandoned) {
    let result = "Drew";
    if (winner !== undefined) {
      result = winner === side ? "Won" : "Lost";
    }
    console.log(`${result} game ${gameId} (${reason})`);
  }
  answer(null, {});
}

const server = new grpc.Server();
server.addService(api.plyground_api.v1.PlayerService.service, { chooseMove, endGame });
const address = `127.0.0.1:${process.argv[2] ?? 50052}`;
server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) {
    console.error(`Cannot listen on ${address}: ${error.message}`);
    process.exit(1);
  }
  console.log(`Serving on 127.0.0.1:${port}`);
});
