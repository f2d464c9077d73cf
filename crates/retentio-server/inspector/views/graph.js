// Named things, and the facts between them. The list below the drawing is the same graph, for the keyboard.

import { empty, guarded, h, words } from "../dom.js";
import { factList, openFact } from "./fact.js";

export async function graph(entity) {
  const [{ default: cytoscape }, { nodes, edges, truncated }] = await Promise.all([
    import("../vendor/cytoscape.js"),
    entity.get("/graph", { limit: 150 }),
  ]);
  if (edges.length === 0)
    return empty("No connections yet", "People, places and tools appear here as facts name them.");

  const ids = new Map(nodes.map((node, place) => [node.name, `node${place}`]));
  const subjects = new Set(edges.map((edge) => edge.from));
  const elements = [
    ...nodes.map(({ name }) => ({ data: { id: ids.get(name), name }, classes: subjects.has(name) ? "subject" : "" })),
    ...edges.map(({ from, to, fact }) => ({
      data: { source: ids.get(from), target: ids.get(to), name: words(fact.topic ?? fact.predicate), fact: fact.id },
    })),
  ];
  const canvas = h("div.card.graph", { role: "img", "aria-label": `A graph of ${nodes.length} things` });
  let drawing;
  // It can be laid out only once it has a size, and must let go of its listeners when it has left the page.
  const watcher = new ResizeObserver(() => {
    if (canvas.isConnected) {
      drawing ??= draw(cytoscape, canvas, elements, entity);
    } else if (drawing) {
      drawing.destroy();
      watcher.disconnect();
    }
  });
  watcher.observe(canvas);
  return [
    canvas,
    h(
      "p.muted",
      {},
      truncated && "Only the nearest part is drawn. ",
      "Drag to move, scroll to zoom, and click an edge for its fact.",
    ),
    h(
      "details",
      {},
      h("summary", {}, "As a list"),
      factList(
        entity,
        edges.map((edge) => edge.fact),
      ),
    ),
  ];
}

function draw(cytoscape, container, elements, entity) {
  const theme = getComputedStyle(container);
  const colour = (name) => theme.getPropertyValue(`--${name}`);
  const label = {
    label: "data(name)",
    "font-family": theme.fontFamily,
    "text-wrap": "ellipsis",
    "text-max-width": 140,
  };
  const node = { color: colour("ink"), "background-color": colour("muted"), width: 12, height: 12, "font-size": 12 };
  const arrow = {
    "line-color": colour("edge"),
    "target-arrow-color": colour("edge"),
    "target-arrow-shape": "triangle",
  };
  const caption = { color: colour("muted"), "font-size": 9, "text-rotation": "autorotate", "text-events": "yes" };
  const backing = {
    "text-background-color": colour("card"),
    "text-background-opacity": 1,
    "text-background-padding": 2,
  };
  const drawing = cytoscape({
    container,
    elements,
    maxZoom: 1.6,
    layout: { name: "breadthfirst", circle: true, roots: [elements[0].data.id], spacingFactor: 1.2, padding: 36 },
    style: [
      { selector: "node", style: { ...label, ...node, "text-valign": "bottom", "text-margin-y": 4 } },
      {
        selector: ".subject",
        style: { "background-color": colour("accent"), width: 22, height: 22, "font-weight": 600 },
      },
      { selector: "edge", style: { ...label, ...arrow, ...caption, ...backing, width: 1.2, "curve-style": "bezier" } },
    ],
  });
  drawing.on(
    "tap",
    "edge",
    guarded((event) => openFact(entity, event.target.data("fact"))),
  );
  return drawing;
}
