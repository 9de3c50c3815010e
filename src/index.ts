export * from "./scenario/authoring.js";
