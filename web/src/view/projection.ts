/** A panorama thrown from its camera onto any geometry, as a slide projector would. */

import {
  DoubleSide,
  LinearFilter,
  Matrix3,
  Matrix4,
  type Quaternion,
  RepeatWrapping,
  ShaderMaterial,
  SRGBColorSpace,
  type Texture,
  TextureLoader,
  type Vector3,
} from 'three';

export interface Projector {
  photo: Texture;
  position: Vector3;
  worldFromCamera: Quaternion;
}

const VERTEX = /* glsl */ `
  uniform vec3 projector;
  uniform mat3 cameraFromWorld;
  varying vec3 way;
  void main() {
    way = cameraFromWorld * (position - projector);
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

// The centre column looks along +x, the top row up, and azimuth falls to the right.
const FRAGMENT = /* glsl */ `
  #include <common>
  uniform sampler2D photo, backdrop;
  uniform float opacity;
  varying vec3 way;
  void main() {
    vec2 place = 0.5 + vec2(-atan(way.y, way.x) / PI2, atan(way.z, length(way.xy)) / PI);
    gl_FragColor = vec4(texture(photo, place).rgb, opacity);
    #ifdef BACKDROP
      vec4 guess = texture(backdrop, place);
      gl_FragColor.rgb = mix(gl_FragColor.rgb, guess.rgb, guess.a);
    #endif
    #include <colorspace_fragment>
  }`;

export async function loadPanorama(path: string): Promise<Texture> {
  const texture = await new TextureLoader()
    .loadAsync(path)
    .catch(() => Promise.reject(new Error(`${path} cannot be loaded.`)));
  // Mipmaps would draw a line where the azimuth wraps.
  return Object.assign(texture, {
    colorSpace: SRGBColorSpace,
    wrapS: RepeatWrapping,
    generateMipmaps: false,
    minFilter: LinearFilter,
  });
}

/** Where a `backdrop` is opaque, it is shown in place of the photo. */
export function projection({ photo, position, worldFromCamera }: Projector, backdrop?: Texture): ShaderMaterial {
  const cameraFromWorld = new Matrix3()
    .setFromMatrix4(new Matrix4().makeRotationFromQuaternion(worldFromCamera))
    .transpose();
  return new ShaderMaterial({
    uniforms: {
      photo: { value: photo },
      backdrop: { value: backdrop },
      opacity: { value: 1 },
      projector: { value: position },
      cameraFromWorld: { value: cameraFromWorld },
    },
    defines: backdrop ? { BACKDROP: '' } : {},
    vertexShader: VERTEX,
    fragmentShader: FRAGMENT,
    side: DoubleSide,
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 1,
  });
}
