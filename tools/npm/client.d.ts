declare module "virtual:fxbake" {
  interface Source {
    src: string;
    format?: string;
    resolution?: number;
  }

  interface Bundle {
    name: string;
    assets: { alias: string[]; src: Source[] }[];
  }

  /** fxbake's index.json with the served addresses. For Phaser it is a pack file, and has no `bundles`. */
  export const manifest: { bundles: Bundle[] };
}
