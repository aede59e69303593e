// Runs pixi's own emitter with no display, for pixi_agreement.py.
// It reads {config, runs, steps} as JSON, and writes the particles of all runs at each of the steps.
const fs = require("fs");
const { Texture } = require("@pixi/core");
const { Container } = require("@pixi/display");
const { Emitter, upgradeConfig } = require("@pixi/particle-emitter");

let seed = 1;
Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647; // so that results repeat

const { config, runs, steps } = JSON.parse(fs.readFileSync(0, "utf8"));
const upgraded = upgradeConfig(config, [Texture.EMPTY]);
upgraded.behaviors = upgraded.behaviors.filter(({ type }) => !/^(texture|animated)/.test(type));

const samples = steps.map(() => []);
for (let run = 0; run < runs; run++) {
  const stage = new Container();
  const emitter = new Emitter(stage, { ...upgraded, emit: true, autoUpdate: false });
  for (let step = 1; step <= steps.at(-1); step++) {
    emitter.update(1 / 60);
    for (const p of steps.includes(step) ? stage.children : []) {
      const color = [p.tint >> 16, (p.tint >> 8) & 255, p.tint & 255, p.alpha * 255];
      samples[steps.indexOf(step)].push(p.x, p.y, p.scale.x, p.angle, ...color);
    }
  }
}
const numbers = [...samples.map((each) => each.length), ...samples.flat()];
process.stdout.write(Buffer.from(Float32Array.from(numbers).buffer));
