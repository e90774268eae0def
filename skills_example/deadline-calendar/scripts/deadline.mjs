// Reads one Commitment's event on standard input, and prints the plan that brings its Event up to date.
import { json } from "node:stream/consumers";

const { entity } = await json(process.stdin);
const { description, due, status } = entity.properties;

// Printing nothing acknowledges the event and writes nothing.
if (due) {
  const properties = {
    title: `Due: ${description}`,
    start: due,
    status: status === "cancelled" ? "cancelled" : "confirmed",
  };
  // `ensure` sets properties only on a new Event, so an update follows for one that was found.
  const plan = [
    { op: "ensure", type: "Event", match: { commitment: entity.id }, properties, name: "deadline" },
    { op: "update", id: "$deadline", properties },
  ];
  console.log(JSON.stringify(plan));
}
