// A slime follows the pointer and catches falling loot. Save a file in art/ while it runs, and the game shows it at once.
import { AnimatedSprite, Application, Assets, Sprite, Spritesheet, Text, type Texture } from "pixi.js";
import { manifest } from "virtual:fxbake";

import type { Animations, Frames } from "../output/index";

const [WIDTH, HEIGHT] = [640, 400];
const LOOT: Frames["loot"][] = ["coin", "gem", "heart"];
/** In pixels a frame. */
const [RUN_SPEED, FALL_SPEED] = [6, 2];
const REACH = 48;

function framesOf(animation: Animations["slime"]): Texture[] {
  return Assets.get<Spritesheet>("slime").animations[animation];
}

function walk(slime: AnimatedSprite, frames: Texture[]): void {
  if (slime.textures === frames) return;
  slime.textures = frames;
  slime.play();
}

function dropAgain(item: Sprite): void {
  item.position.set(REACH + Math.random() * (WIDTH - 2 * REACH), -REACH);
}

async function start(): Promise<void> {
  const app = new Application();
  await app.init({ width: WIDTH, height: HEIGHT, background: "#223344" });
  document.body.append(app.canvas);
  await Assets.init({ manifest });
  await Assets.loadBundle(["loot", "slime"]);

  const slime = new AnimatedSprite({ textures: framesOf("slime/right"), animationSpeed: 0.15, scale: 5, autoPlay: true });
  slime.position.set(WIDTH / 2, HEIGHT);
  const items = LOOT.map((name, index) => new Sprite({ texture: Assets.get(name), scale: 0.4, x: 200 + 150 * index, y: -150 * index }));
  const badge = new Sprite({ texture: Assets.get(LOOT[0]), scale: 0.3, x: 30, y: 30 });
  const label = new Text({ text: "0", style: { fill: "white" }, x: 60, y: 15 });
  app.stage.addChild(slime, ...items, badge, label);

  let [goal, score] = [slime.x, 0];
  app.canvas.addEventListener("pointermove", (event) => (goal = event.offsetX));
  app.ticker.add(({ deltaTime }) => {
    const way = goal - slime.x;
    slime.x += Math.sign(way) * Math.min(Math.abs(way), RUN_SPEED * deltaTime);
    walk(slime, framesOf(way < 0 ? "slime/left" : "slime/right"));
    for (const item of items) {
      item.y += FALL_SPEED * deltaTime;
      const isCaught = item.y > HEIGHT - 2 * REACH && Math.abs(item.x - slime.x) < REACH;
      if (isCaught) label.text = ++score;
      if (isCaught || item.y > HEIGHT + REACH) dropAgain(item);
    }
  });
}

void start();
