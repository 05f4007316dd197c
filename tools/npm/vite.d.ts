import type { Plugin } from "vite";

export interface Options {
  /** fxbake's manifest or its folder, from Vite's root. Unless set, `pipeline.toml` there or in a folder above. */
  manifest?: string;
  /** More arguments for `fxbake build` and `fxbake watch`, such as `["--cache", "s3://studio/bakes"]`. */
  args?: string[];
}

/** Bakes the game's art, and gives the module `virtual:fxbake`. */
export default function fxbake(options?: Options): Plugin[];
