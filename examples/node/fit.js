// Fits a network, has a second service analyse it, and prints its edges with their modules.
//
//     node fit.js ADDRESS psi.tsv expression.tsv regulators.txt
//
// It knows nothing of splicewire but the protos. For a server on another machine, set SPLICEWIRE_CA_FILE and
// SPLICEWIRE_TOKEN_FILE.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import grpc from "@grpc/grpc-js";
import protobuf from "protobufjs";

const CHUNK_BYTES = 1 << 20;
const [address, psiFile, expressionFile, regulatorsFile] = process.argv.slice(2);
const { SPLICEWIRE_CA_FILE: caFile, SPLICEWIRE_TOKEN_FILE: tokenFile } = process.env;

const protos = new protobuf.Root();
protos.resolvePath = (_, name) => join(import.meta.dirname, "../../protos", name);
protos.loadSync(["splicewire/v1/glasso.proto", "splicewire/v1/graph_analysis.proto"]).resolveAll();

const security = caFile ? grpc.credentials.createSsl(readFileSync(caFile)) : grpc.credentials.createInsecure();
const client = new grpc.Client(address, security, { "grpc.enable_http_proxy": 0 });
const metadata = new grpc.Metadata();
if (tokenFile) metadata.set("authorization", `Bearer ${readFileSync(tokenFile, "utf8").trim()}`);

/** Sends the parts of a request, and returns the merged response. */
async function call(service, name, parts) {
  const { resolvedRequestType: Request, resolvedResponseType: Response } = protos.lookupService(service).methods[name];
  const stream = client.makeBidiStreamRequest(
    `/splicewire.v1.${service}/${name}`,
    (part) => Buffer.from(Request.encode(part).finish()),
    (bytes) => Response.decode(bytes),
    metadata,
  );
  for (const part of parts) stream.write(part);
  stream.end();
  const response = {};
  for await (const { progress, ...part } of stream) {
    if (progress) console.error(`${progress.stage}: ${Math.round(100 * progress.done)}%`);
    merge(response, part);
  }
  return response;
}

/** Protobuf's rule, which most languages' libraries have built in: lists are joined, and messages merged. */
function merge(whole, part) {
  for (const [name, value] of Object.entries(part)) {
    if (Array.isArray(value)) whole[name] = (whole[name] ?? []).concat(value);
    else if (value?.$type) merge((whole[name] ??= {}), value);
    else whole[name] = value;
  }
}

/** The reverse: a message as parts with one chunk, or one piece of a column, in each. */
function* split(message) {
  const entries = Object.entries(message);
  const isMessage = (value) => value.constructor === Object;
  const isBulky = ([name, value]) => isMessage(value) || name === "chunks" || (name === "columns" && value[0]?.name);
  yield Object.fromEntries(entries.filter((entry) => !isBulky(entry)));
  for (const [name, value] of entries.filter(isBulky)) {
    for (const part of isMessage(value) ? split(value) : value.map((item) => [item])) yield { [name]: part };
  }
}

const linesOf = (file) => readFileSync(file, "utf8").split(/\r?\n/).filter(Boolean);

/** A table of row names, an optional `gene` column and a column for each sample, as a Matrix. */
function readMatrix(file) {
  const [header, ...lines] = linesOf(file).map((line) => line.split("\t"));
  const first = header[1] === "gene" ? 2 : 1;
  // Typed arrays have the machine's byte order, which is little-endian on x86 and Arm. "NA" parses as NaN.
  const cells = Buffer.from(Float64Array.from(lines.flatMap((line) => line.slice(first)), parseFloat).buffer);
  const chunks = [];
  for (let start = 0; start < cells.length; start += CHUNK_BYTES) chunks.push(cells.subarray(start, start + CHUNK_BYTES));
  return {
    rows: lines.map((line) => line[0]),
    genes: first === 2 ? lines.map((line) => line[1]) : [],
    columns: header.slice(first),
    rowCount: lines.length,
    columnCount: header.length - first,
    chunks,
  };
}

/** One column of a Table, with null for what is missing. */
function column(table, name) {
  return table.columns
    .filter((piece) => piece.name === name)
    .flatMap((piece) => {
      const cells = [...piece.texts, ...piece.integers.map(Number), ...piece.numbers, ...piece.flags];
      for (const place of piece.missing) cells[place] = null;
      return cells;
    });
}

try {
  const study = { psi: readMatrix(psiFile), expression: readMatrix(expressionFile), regulators: linesOf(regulatorsFile) };
  const { network } = await call("GlassoService", "FitNetwork", split({ study, options: { seed: 0 } }));
  const { analysis } = await call("GraphAnalysisService", "AnalyseGraph", split({ network }));

  const modules = column(analysis.nodes, "module");
  const moduleOf = new Map(column(analysis.nodes, "node").map((node, row) => [node, modules[row]]));
  const [sources, targets, weights] = ["source", "target", "partial_correlation"].map((name) => column(network.edges, name));
  console.log("source\ttarget\tpartial_correlation\tmodule");
  sources.forEach((source, row) => console.log([source, targets[row], weights[row], moduleOf.get(source)].join("\t")));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  client.close();
}
