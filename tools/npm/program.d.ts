/** The path of the fxbake program: the one for this system, or `FXBAKE_PROGRAM` if that is set. */
export function programPath(): string;
