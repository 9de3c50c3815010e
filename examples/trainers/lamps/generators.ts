import { defineFamily } from "afterstate";
import { ROOMS } from "./tools.js";

export default [
  defineFamily({
    name: "one_lamp",
    generate({ random }) {
      const room = random.pick(ROOMS);
      const request = `${random.pick(["Light", "Please light", "Brighten"])} the ${room}.`;
      return { request, params: { room }, expect: { updated: { lamps: [{ room, lit: true }] } } };
    },
    async solve(params, agent) {
      // After a timeout, the lookup finds nothing, so the call is repeated. That does no harm.
      await agent.call("switch_on", params, async () => undefined);
    },
  }),
];
