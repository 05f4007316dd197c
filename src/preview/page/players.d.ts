// The module that a target with `runtime` gets, which is served as players.js.
export * from "../../export/runtime/players.js";
