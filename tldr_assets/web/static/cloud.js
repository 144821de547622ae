// A cloud of points on a canvas. Many are written straight into its pixels, nearest on top; a few are drawn as discs.

const FEW = 4000;
const EYE = 3.5; // how far off it is, in radii

export class Cloud {
  yaw = 0.5;
  pitch = 0.3;
  zoom = 1;
  shift = [0, 0];
  flat = false;
  marked = -1;
  shown = []; // the numbers of the points to draw
  labels = [];
  colours = []; // [red, green, blue] for each group

  constructor(canvas, { x, y, z, centre, axes, radius }, groups) {
    Object.assign(this, { canvas, groups, pen: canvas.getContext("2d") });
    this.places = axes.map(([a, b, c]) =>
      Float32Array.from(x, (_, i) => (a * (x[i] - centre[0]) + b * (y[i] - centre[1]) + c * (z[i] - centre[2])) / radius),
    );
    [this.left, this.top, this.near] = axes.map(() => new Float32Array(x.length));
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { canvas, pen } = this;
    this.density = Math.min(devicePixelRatio, this.shown.length > FEW ? 1.5 : 3);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * this.density));
    if (!width || !height) return;
    if (width !== canvas.width || height !== canvas.height) Object.assign(canvas, { width, height });
    this.project(width, height);
    const size = Math.min(4 + canvas.clientWidth / 300, Math.max(0.9, 0.22 * Math.sqrt((width * height * this.zoom) / this.shown.length) / this.density));
    if (this.shown.length > FEW) this.drawPixels(width, height, size * this.density);
    else this.drawDiscs(width, height, size * this.density);
    this.drawLabels(size);
    if (this.marked >= 0) {
      Object.assign(pen, { strokeStyle: getComputedStyle(canvas).color, lineWidth: 2 * this.density, globalAlpha: 1 });
      pen.beginPath();
      pen.arc(this.left[this.marked], this.top[this.marked], (size + 5) * this.density, 0, 7);
      pen.stroke();
    }
    canvas.dataset.drawn = this.shown.length;
  }

  project(width, height) {
    const { left, top, near, flat, shown } = this;
    const [xs, ys, zs] = this.places;
    const [yaw, pitch] = flat ? [0, 0] : [this.yaw, this.pitch];
    const [cosYaw, sinYaw, cosPitch, sinPitch] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
    const scale = 0.5 * Math.min(width, height) * this.zoom;
    const [middle, level] = [width / 2 + this.shift[0] * this.density, height / 2 + this.shift[1] * this.density];
    for (let at = 0; at < shown.length; at++) {
      const i = shown[at];
      const depth = zs[i] * cosYaw - xs[i] * sinYaw;
      near[i] = ys[i] * sinPitch + depth * cosPitch;
      const spread = flat ? scale : (scale * EYE) / Math.max(EYE - near[i], 0.5);
      left[i] = middle + (xs[i] * cosYaw + zs[i] * sinYaw) * spread;
      top[i] = level - (ys[i] * cosPitch - depth * sinPitch) * spread;
    }
  }

  /** Each group's name, at whichever of a sample of its points is closest to the others. */
  placeLabels(names) {
    const stride = Math.ceil(this.shown.length / 1500);
    const sample = this.shown.filter((_, at) => at % stride === 0);
    const [xs, ys, zs] = this.places;
    this.labels = names.flatMap((name, group) => {
      const own = sample.filter((i) => this.groups[i] === group).slice(0, 100);
      const far = own.map((i) => own.reduce((sum, j) => sum + Math.hypot(xs[i] - xs[j], ys[i] - ys[j], zs[i] - zs[j]), 0));
      return own.length > 2 ? [[name.slice(0, 30), own[far.indexOf(Math.min(...far))]]] : [];
    });
  }

  drawLabels(size) {
    const { pen, density } = this;
    const look = getComputedStyle(this.canvas.parentElement);
    Object.assign(pen, { font: `600 ${13 * density}px system-ui, sans-serif`, textAlign: "center", lineJoin: "round" });
    Object.assign(pen, { fillStyle: look.color, strokeStyle: look.backgroundColor, lineWidth: 4 * density, globalAlpha: 1 });
    const taken = [];
    for (const [name, i] of this.labels) {
      const [x, y, half] = [this.left[i], this.top[i] - (size + 7) * density, pen.measureText(name).width / 2];
      if (taken.some(([left, top, other]) => Math.abs(x - left) < half + other && Math.abs(y - top) < 16 * density)) continue;
      taken.push([x, y, half]);
      pen.strokeText(name, x, y);
      pen.fillText(name, x, y);
    }
  }

  opacity(i) {
    return this.flat ? 0.9 : Math.max(0.35, Math.min(1, 0.78 + 0.4 * this.near[i]));
  }

  drawDiscs(width, height, radius) {
    const { pen, near } = this;
    pen.clearRect(0, 0, width, height);
    for (const i of [...this.shown].sort((a, b) => near[a] - near[b])) {
      Object.assign(pen, { fillStyle: `rgb(${this.colours[this.groups[i]]})`, globalAlpha: this.opacity(i) });
      pen.beginPath();
      pen.arc(this.left[i], this.top[i], radius * (this.flat ? 1 : Math.max(0.5, 1 + 0.3 * near[i])), 0, 7);
      pen.fill();
    }
  }

  drawPixels(width, height, radius) {
    if (this.image?.width !== width || this.image.height !== height) {
      [this.image, this.nearest] = [new ImageData(width, height), new Float32Array(width * height)];
    }
    const { left, top, near, groups, shown } = this;
    const [pixels, nearest] = [new Uint32Array(this.image.data.buffer).fill(0), this.nearest.fill(-Infinity)];
    const inks = Uint32Array.from(this.colours, ([red, green, blue]) => (blue << 16) | (green << 8) | red);
    const reach = Math.ceil(radius);
    const disc = [];
    for (let down = -reach; down < reach; down++) {
      for (let across = -reach; across < reach; across++) {
        if (Math.hypot(down + 0.5, across + 0.5) <= radius) disc.push(down * width + across);
      }
    }
    for (let at = 0; at < shown.length; at++) {
      const i = shown[at];
      if (left[i] < reach || top[i] < reach || left[i] >= width - reach || top[i] >= height - reach) continue;
      const centre = (top[i] | 0) * width + (left[i] | 0);
      const ink = inks[groups[i]] | ((255 * this.opacity(i)) << 24);
      for (let part = 0; part < disc.length; part++) {
        const pixel = centre + disc[part];
        if (near[i] > nearest[pixel]) {
          nearest[pixel] = near[i];
          pixels[pixel] = ink;
        }
      }
    }
    this.pen.putImageData(this.image, 0, 0);
  }

  /** The point closest to a place on the canvas, if one is within reach; else -1. */
  pointAt(x, y, reach) {
    let [found, least] = [-1, (reach * this.density) ** 2];
    for (const i of this.shown) {
      const distance = (this.left[i] - x * this.density) ** 2 + (this.top[i] - y * this.density) ** 2;
      if (distance < least) [found, least] = [i, distance];
    }
    return found;
  }

  drag(across, down, slide) {
    if (this.flat || slide) this.shift = [this.shift[0] + across, this.shift[1] + down];
    else [this.yaw, this.pitch] = [this.yaw + across / 160, Math.max(-1.5, Math.min(1.5, this.pitch + down / 160))];
    this.redraw();
  }

  /** About a place measured from the middle of the canvas. */
  magnify(factor, about = [0, 0]) {
    const zoom = Math.max(0.4, Math.min(200, this.zoom * factor));
    this.shift = this.shift.map((shift, axis) => about[axis] + ((shift - about[axis]) * zoom) / this.zoom);
    this.zoom = zoom;
    this.redraw();
  }
}
