import { defineTool, ToolError, z } from "afterstate";
import { LEVELS, titleCase } from "afterstate/kit";
import { pins, travellers } from "../tables.ts";
import { sortedById, traveller_id } from "./shared.ts";

const searchTerm = z.string().trim().min(1).max(200).optional();

export const travellerTools = [
  defineTool({
    name: "find_travellers",
    description: "Find staff profiles. Give a name, an email address or both; a profile must match them in full.",
    input: z.object({ name: searchTerm.describe("First and last name."), email: searchTerm }),
    readOnly: true,
    levels: LEVELS,
    run({ name, email }, { world }) {
      if (!name && !email) throw new ToolError("Give a name or an email address.");
      const found = world.table(travellers).where({ name: name && titleCase(name), email: email?.toLowerCase() });
      return sortedById(found);
    },
  }),
  defineTool({
    name: "verify_traveller",
    description: "Check the travel PIN that a traveller gives against their profile.",
    input: z.object({ traveller_id, pin: z.string().max(20) }),
    readOnly: true,
    levels: LEVELS,
    run({ traveller_id, pin }, { world }) {
      world.table(travellers).require(traveller_id);
      return { verified: world.table(pins).get(traveller_id)?.pin === pin.trim() };
    },
  }),
  defineTool({
    name: "update_traveller_phone",
    description: "Change the phone number on a profile.",
    input: z.object({ traveller_id, phone: z.string().min(1).max(40) }),
    levels: LEVELS,
    run: ({ traveller_id, phone }, { world }) => world.table(travellers).update(traveller_id, { phone }),
  }),
];
