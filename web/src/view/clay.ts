/** The model in the colours of its classes, softly lit and darker in its corners. */

import {
  BufferAttribute,
  Color,
  Data3DTexture,
  DoubleSide,
  LinearFilter,
  Mesh,
  RedFormat,
  ShaderMaterial,
  SRGBColorSpace,
  Vector3,
} from 'three';

import type { Space } from '../room/space';
import type { Paint } from './dressing';

const CELLS = 30_000;
/** How many cells away a surface still darkens a corner. */
const REACH_CELLS = 6;

const VERTEX = /* glsl */ `
  attribute vec4 colour;
  varying vec3 point, facing;
  varying vec4 paint;
  void main() {
    point = position;
    paint = colour;
    facing = normal;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

// In the open, a point that is lifted off a surface is as far from everything as it was lifted. What it falls short
// of that tells how hemmed in it is.
const FRAGMENT = /* glsl */ `
  uniform mediump sampler3D clearances;
  uniform vec3 corner, size;
  uniform float reach;
  varying vec3 point, facing;
  varying vec4 paint;

  float hemmedIn(vec3 normal, float share) {
    return max(0.0, 1.0 - texture(clearances, (point + share * reach * normal - corner) / size).r / share);
  }

  void main() {
    vec3 normal = normalize(gl_FrontFacing ? facing : -facing);
    float shade = 0.24 * hemmedIn(normal, 0.2) + 0.22 * hemmedIn(normal, 0.45) + 0.2 * hemmedIn(normal, 0.9);
    float light = 0.87 + 0.15 * dot(normal, vec3(0.75, 0.4, 0.0)) + 0.15 * max(normal.z, 0.0);
    vec2 toLine = abs(fract(point.xy + 0.5) - 0.5) / fwidth(point.xy);
    float metres = normal.z > 0.99 && paint.a > 0.5 ? 1.0 - min(min(toLine.x, toLine.y), 1.0) : 0.0;
    gl_FragColor = vec4(paint.rgb * light * (1.0 - shade) * (1.0 - 0.2 * metres), 1.0);
    #include <colorspace_fragment>
  }`;

/** The distance to the nearest surface throughout the room, as a share of `reach`. */
function clearanceField(space: Space): { clearances: Data3DTexture; corner: Vector3; size: Vector3; reach: number } {
  const extent = space.bounds.getSize(new Vector3());
  const cell = Math.cbrt((extent.x * extent.y * extent.z) / CELLS);
  const counts = extent.clone().divideScalar(cell).ceil().addScalar(1);
  const step = extent.divide(counts.clone().subScalar(1));
  const [reach, point] = [REACH_CELLS * cell, new Vector3()];
  const levels = new Uint8Array(counts.x * counts.y * counts.z).map((_, at) => {
    point.set(at % counts.x, Math.floor(at / counts.x) % counts.y, Math.floor(at / (counts.x * counts.y)));
    return Math.round((255 * space.clearance(point.multiply(step).add(space.bounds.min), reach)) / reach);
  });
  const clearances = new Data3DTexture(levels, counts.x, counts.y, counts.z);
  Object.assign(clearances, { format: RedFormat, minFilter: LinearFilter, magFilter: LinearFilter, needsUpdate: true });
  return {
    clearances,
    corner: space.bounds.min.clone().addScaledVector(step, -0.5),
    size: counts.multiply(step),
    reach,
  };
}

export function clay(space: Space, surfaces: Paint[]): Mesh {
  // The fourth number says whether the surface is ruled in metres, where it is level.
  const paints = surfaces.map(({ colour: [r, g, b], is_furniture }) => [
    ...new Color().setRGB(r / 255, g / 255, b / 255, SRGBColorSpace),
    Number(!is_furniture),
  ]);
  const geometry = space.geometry.clone();
  const owners = geometry.getAttribute('surface');
  const colours = new Float32Array(4 * owners.count);
  for (let vertex = 0; vertex < owners.count; vertex++) colours.set(paints[owners.getX(vertex)], 4 * vertex);
  geometry.setAttribute('colour', new BufferAttribute(colours, 4)).computeVertexNormals();

  const uniforms = Object.fromEntries(Object.entries(clearanceField(space)).map(([name, value]) => [name, { value }]));
  const offset = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
  return new Mesh(
    geometry,
    new ShaderMaterial({ uniforms, vertexShader: VERTEX, fragmentShader: FRAGMENT, side: DoubleSide, ...offset }),
  );
}
