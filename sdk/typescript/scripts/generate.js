// Writes src/generated/ from a running server's OpenAPI document: npm run generate -- http://127.0.0.1:7377

import { writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import openapiTS, { astToString } from "openapi-typescript";

const BANNER = "// Generated from the OpenAPI document by scripts/generate.js.\n\n";

function method(path, verb, operation) {
  const id = operation.operationId;
  const name = id.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const route = JSON.stringify({ method: verb.toUpperCase(), path, repeatable: operation["x-repeatable"] });
  const body = operation.requestBody;
  const isRequired = body?.required || operation.parameters?.some((field) => field.required && field.name !== "entity");
  return `  /** ${operation.summary}. */
  ${name}(request: Request<"${id}">${isRequired ? "" : " = {}"}, options?: CallOptions): Promise<Reply<"${id}">> {
    return this.call(${route}, request, options);
  }
`;
}

const isJson = (body) => !body?.content || "application/json" in body.content;

/** The generated files, by name. */
export async function generate(url) {
  const document = await (await fetch(`${url}/openapi.json`)).json();
  const operations = Object.entries(document.paths)
    .filter(([path]) => path.startsWith("/v1/"))
    .flatMap(([path, verbs]) => Object.entries(verbs).map(([verb, operation]) => [path, verb, operation]))
    .filter(([, , operation]) => isJson(operation.requestBody) && isJson(operation.responses[200]));
  const methods = (ofEntity) =>
    operations
      .filter(([path]) => path.includes("{entity}") === ofEntity)
      .map((row) => method(...row))
      .join("\n");
  const options = {
    defaultNonNullable: false,
    emptyObjectsUnknown: true,
    rootTypes: true,
    rootTypesNoSchemaPrefix: true,
  };
  const schema = astToString(await openapiTS(document, options));
  const names = Object.keys(document.components.schemas).map((name) => `  ${name},\n`);
  return {
    // The package exports these, and not the generator's own scaffolding beside them.
    "types.ts": `${BANNER}export type {\n${names.join("")}} from "./schema.js";\n`,
    "schema.ts": BANNER + schema.replace(/^ *\w+\?: never;\n/gm, ""),
    "operations.ts": `${BANNER}import { type CallOptions, Caller, type Reply, type Request } from "../transport.js";

export abstract class EntityOperations extends Caller {
${methods(true)}}

export abstract class TenantOperations extends Caller {
${methods(false)}}
`,
  };
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  for (const [name, text] of Object.entries(await generate(process.argv[2] ?? "http://127.0.0.1:7377"))) {
    await writeFile(new URL(`../src/generated/${name}`, import.meta.url), text);
  }
}
