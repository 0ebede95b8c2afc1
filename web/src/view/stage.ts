import { Color, Group, MathUtils, PerspectiveCamera, type Ray, Raycaster, Scene, Vector2, WebGLRenderer } from 'three';

const FIELD_DEG = 68;
/** An upright phone gets a taller field, so that it still sees this much across. */
const LEAST_FIELD_ACROSS_DEG = 58;
const MOST_PIXEL_RATIO = 2;

/** The canvas and its camera. It draws only when something has changed, or for a headset. */
export class Stage {
  readonly renderer: WebGLRenderer;
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(FIELD_DEG, 1, 0.05, 2000);
  /** Carries the camera. In a headset it is the floor on which the user stands. */
  readonly rig = new Group();
  framesDrawn = 0;
  private isStale = true;

  constructor() {
    try {
      this.renderer = new WebGLRenderer({ antialias: true });
    } catch {
      throw new Error('This browser has no WebGL 2, or has it turned off.');
    }
    this.renderer.xr.enabled = true;
    this.scene.background = new Color('#11141a');
    this.scene.add(this.rig.add(this.camera));
    addEventListener('resize', () => this.fitWindow());
    this.canvas.addEventListener('webglcontextrestored', () => this.invalidate());
    this.fitWindow();
  }

  get canvas(): HTMLCanvasElement {
    return this.renderer.domElement;
  }

  invalidate(): void {
    this.isStale = true;
  }

  /** Calls `step` for every frame of the display, with the time since the last one. */
  run(step: (seconds: number, frame: XRFrame | undefined) => void): void {
    let last = performance.now();
    this.renderer.setAnimationLoop((_, frame: XRFrame | undefined) => {
      const now = performance.now();
      step(Math.min((now - last) / 1000, 0.1), frame);
      last = now;
      if (!this.isStale && !this.renderer.xr.isPresenting) return;
      this.isStale = false;
      this.renderer.render(this.scene, this.camera);
      this.framesDrawn++;
    });
  }

  rayThrough({ x, y }: Vector2): Ray {
    const caster = new Raycaster();
    this.camera.updateWorldMatrix(true, false);
    caster.setFromCamera(new Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight), this.camera);
    return caster.ray;
  }

  fitWindow(): void {
    if (this.renderer.xr.isPresenting) return;
    const aspect = innerWidth / innerHeight;
    const tall = 2 * Math.atan(Math.tan(MathUtils.degToRad(LEAST_FIELD_ACROSS_DEG / 2)) / aspect);
    Object.assign(this.camera, { aspect, fov: Math.max(FIELD_DEG, MathUtils.radToDeg(tall)) }).updateProjectionMatrix();
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, MOST_PIXEL_RATIO));
    this.renderer.setSize(innerWidth, innerHeight, false);
    this.invalidate();
  }
}
