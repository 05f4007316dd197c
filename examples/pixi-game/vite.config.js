import fxbake from "fxbake/vite";

export default { plugins: [fxbake()] };
