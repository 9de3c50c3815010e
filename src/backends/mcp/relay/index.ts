export { CallRelay, capabilitiesFor, type RelayRules } from "./call-relay.js";
