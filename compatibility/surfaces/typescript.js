// Prints what the package in the folder named exports. The fields of generated types follow from the OpenAPI document.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

const folder = process.argv[2];
const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const entries = Object.entries(manifest.exports).map(([entry, { types }]) => [
  manifest.name + entry.slice(1),
  join(folder, types.replace("dist", "src").replace(".d.ts", ".ts")),
]);
const options = { strict: true, lib: ["lib.es5.d.ts"], module: ts.ModuleKind.NodeNext, types: [] };
const program = ts.createProgram({ rootNames: entries.map(([, file]) => file), options });
const checker = program.getTypeChecker();

function printCall(name, signature) {
  signature.parameters.forEach((parameter, index) => {
    const type = checker.getTypeOfSymbol(parameter);
    const declared = parameter.valueDeclaration.type;
    const choices = declared && ts.isUnionTypeNode(declared) ? declared.types : [declared];
    for (const choice of choices) {
      console.log(`${name} takes ${choice?.getText() ?? checker.typeToString(type)} in place ${index + 1}`);
    }
    if (!checker.isOptionalParameter(parameter.valueDeclaration)) console.log(`${name} requires place ${index + 1}`);
  });
  if (signature.declaration?.type) console.log(`${name} returns ${signature.declaration.type.getText()}`);
}

function printMembers(name, symbol) {
  for (const member of checker.getDeclaredTypeOfSymbol(symbol).getProperties()) {
    const declaration = member.valueDeclaration;
    const isOurs = !program.isSourceFileDefaultLibrary(declaration.getSourceFile());
    const isHidden = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier;
    if (!isOurs || isHidden || member.name.startsWith("#")) continue;
    console.log(`${name}.${member.name}`);
    if (ts.isMethodDeclaration(declaration)) {
      printCall(`${name}.${member.name}`, checker.getSignatureFromDeclaration(declaration));
    }
    const isRequired = symbol.flags & ts.SymbolFlags.Interface && !(member.flags & ts.SymbolFlags.Optional);
    if (isRequired) console.log(`${name} requires ${member.name}`);
  }
}

for (const [entry, file] of entries) {
  for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const name = `${entry}: ${exported.name}`;
    console.log(name);
    if (symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface)) printMembers(name, symbol);
    if (symbol.flags & ts.SymbolFlags.Value) {
      const type = checker.getTypeOfSymbol(symbol);
      [...type.getCallSignatures(), ...type.getConstructSignatures()].forEach((call) => printCall(name, call));
    }
  }
}
