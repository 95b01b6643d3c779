// Materials for what has none of the game's: sprites, decals, the models of effects and the insides of pieces.

import * as THREE from "three";
import type { Paint } from "./types.js";

/** The chips of a wall each have a shade of their own, so there is no end to the paints. */
const MOST_MATERIALS = 256;
const WRAPS = { repeat: THREE.RepeatWrapping, clamp: THREE.ClampToEdgeWrapping, mirror: THREE.MirroredRepeatWrapping };

function srgb([red = 0, green = 0, blue = 0]: number[]): THREE.Color {
  return new THREE.Color().setRGB(red / 255, green / 255, blue / 255, THREE.SRGBColorSpace);
}

export class Paints {
  readonly #pixels = new Map<string, Uint8Array>();
  readonly #textures = new Map<string, THREE.Texture>();
  readonly #materials = new Map<string, THREE.Material>();

  material(paint: Paint): THREE.Material {
    // None is disposed of here, as that could free a shader which the next break would have to compile again.
    if (this.#materials.size >= MOST_MATERIALS) this.#materials.clear();
    const material = this.#materials.get(paint.key) ?? this.#make(paint);
    this.#materials.set(paint.key, material);
    return material;
  }

  #texture({ texture, wrap, pixelated }: Paint): THREE.Texture | null {
    if (!texture) return null;
    if (texture.rgba) this.#pixels.set(texture.key, texture.rgba);
    const key = `${texture.key} ${wrap} ${pixelated}`;
    let made = this.#textures.get(key);
    if (!made) {
      made = new THREE.DataTexture(this.#pixels.get(texture.key), texture.width, texture.height);
      made.colorSpace = THREE.SRGBColorSpace;
      [made.wrapS, made.wrapT] = [WRAPS[wrap[0]], WRAPS[wrap[1]]];
      made.magFilter = made.minFilter = pixelated ? THREE.NearestFilter : THREE.LinearFilter;
      made.needsUpdate = true;
      this.#textures.set(key, made);
    }
    return made;
  }

  #make(paint: Paint): THREE.Material {
    const transparent = paint.blend !== "opaque" && paint.blend !== "mask";
    const common: THREE.MeshBasicMaterialParameters = {
      color: srgb(paint.color),
      opacity: paint.color[3] / 255,
      map: this.#texture(paint),
      vertexColors: true,
      side: paint.doubleSided ? THREE.DoubleSide : THREE.FrontSide,
      forceSinglePass: true,
      transparent,
      depthWrite: !transparent,
      alphaTest: paint.blend === "mask" ? paint.cutoff / 255 : 0,
    };
    if (paint.blend === "add" || paint.blend === "subtract") {
      // Fog would add its own colour to each, and the canvas's alpha must stay as it is.
      Object.assign(common, { fog: false, blending: THREE.CustomBlending, blendDst: THREE.OneFactor });
      Object.assign(common, { blendSrcAlpha: THREE.ZeroFactor, blendDstAlpha: THREE.OneFactor });
      common.blendEquation = paint.blend === "add" ? THREE.AddEquation : THREE.ReverseSubtractEquation;
      common.blendEquationAlpha = THREE.AddEquation;
    }
    if (paint.unlit) return new THREE.MeshBasicMaterial(common);
    return new THREE.MeshStandardMaterial({ ...common, roughness: 0.9, emissive: srgb(paint.glow ?? []) });
  }

  dispose(): void {
    for (const resource of [...this.#materials.values(), ...this.#textures.values()]) resource.dispose();
  }
}
