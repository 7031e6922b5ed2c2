// The official TypeScript client, driven by lines of JSON. The first says how to connect; each later one is a
// list of [method, argument] to call at once, and is answered by one line that lists the results.
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

let client;
const faults = [];

async function connect({ name, modern, url, token, args, cwd }) {
  client = new Client({ name, version: "1" }, modern ? { versionNegotiation: { mode: "auto" } } : {});
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
      : new StdioClientTransport({ command: "git", args, cwd, env: process.env }),
  );
  client.onerror = (error) => faults.push(String(error));
  return { server: client.getServerVersion(), protocol: client.getNegotiatedProtocolVersion() };
}

const call = async ([method, argument]) => (method === "faults" ? faults : client[method](argument));
const failure = (error) => ({ failure: String(error) });

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const answer = client ? Promise.all(request.map((one) => call(one).catch(failure))) : connect(request);
  console.log(JSON.stringify(await answer.catch(failure)));
}
await client?.close();
