// How a fighter stands on each frame of an action. The rules know only boxes, so poses are
// made to fit the character's tables: a limb is fully out just as its attack goes live.
//
// Points are [forward, up], in hundredths of the fighter's height. The hip and feet are measured
// from the ground below it, and the hands from the shoulder. Pairs have the far limb first.
// `lean` and `nod` tip the trunk and the head forward, in radians.

const [TRUNK, ARM, LEG] = [29, 15.5, 23.5];

const STANCE = { hip: [-2, 45], lean: 0.12, nod: -0.06, hands: [[23, 5], [13, -3]], feet: [[16, 4], [-19, 4]] };
const CROUCH = { hip: [-8, 22], lean: 0.5, nod: -0.42, hands: [[21, 3], [13, -4]], feet: [[15, 4], [-14, 4]] };
const JUMP = { hip: [-2, 48], lean: 0.2, nod: -0.1, hands: [[21, 7], [11, -4]], feet: [[10, 26], [-12, 12]] };
const FALLING = { hip: [4, 32], lean: -1, nod: -0.3, hands: [[14, 22], [24, 6]], feet: [[42, 44], [40, 20]] };
const LYING = { hip: [4, 8], lean: -1.55, nod: 0.1, hands: [[16, 6], [27, -4]], feet: [[38, 4], [50, 4]] };
const GUARD = { hands: [[13, 15], [11, 10]], nod: 0.25 };

function blend(from, to, part) {
  if (typeof from === "number") return from + (to - from) * part;
  if (Array.isArray(from)) return from.map((value, index) => blend(value, to[index], part));
  const mixed = {};
  for (const name in from) mixed[name] = blend(from[name], to[name], part);
  return mixed;
}

// The pose at a time, between those of a list of [time, pose].
function animate(time, keys) {
  const next = keys.findIndex(([at]) => at > time);
  if (next <= 0) return keys.at(next)[1];
  const [[start, from], [end, to]] = [keys[next - 1], keys[next]];
  const part = (time - start) / (end - start);
  return blend(from, to, part * part * (3 - 2 * part));
}

function shoulderOf({ hip, lean }) {
  return [hip[0] + (TRUNK - 4) * Math.sin(lean), hip[1] + (TRUNK - 4) * Math.cos(lean)];
}

// A pose with the hip moved and the trunk tipped further.
function moved(pose, forward, up, lean) {
  return { ...pose, hip: [pose.hip[0] + forward, pose.hip[1] + up], lean: pose.lean + lean };
}

function poseOf({ action, state, age, motion, airborne }, frame) {
  const base = state === "CROUCH" ? CROUCH : airborne ? JUMP : STANCE;
  const { frames } = motion;
  if (action === "CHANGE_DOWN") return animate(age, [[0, reeling(STANCE)], [frames, FALLING]]);
  if (action === "DOWN") return airborne ? FALLING : LYING;
  if (action === "RISE") return animate(age, [[0, LYING], [frames * 0.6, CROUCH], [frames, STANCE]]);
  if (action === "THROW_SUFFER") return airborne ? FALLING : reeling(STANCE);
  if (action === "THROW_HIT") {
    const heaving = { ...moved(base, 2, 2, -0.2), hands: [[20, 22], [16, 24]] };
    return animate(age, [[frames * 0.4, heaving], [frames, base]]);
  }
  if (action.includes("GUARD")) return { ...moved(base, action.includes("RECOV") ? -5 : -2, -2, 0), ...GUARD };
  if (action.includes("RECOV")) return animate(age, [[frames * 0.4, reeling(base)], [frames, base]]);
  if (action === "LANDING") return blend(STANCE, CROUCH, 0.45);
  if (action === "FORWARD_WALK") return striding(STANCE, frame / 4, 15);
  if (action === "DASH") {
    return striding({ ...moved(STANCE, -2, -4, 0.45), nod: -0.4, hands: [[20, -2], [-14, -12]] }, frame / 2.6, 24);
  }
  if (action === "BACK_STEP") {
    const hop = { ...moved(STANCE, -2, 3, -0.3), feet: [[24, 10], [-10, 9]] };
    return animate(age, [[0, STANCE], [frames * 0.25, hop], [frames, STANCE]]);
  }
  if (/[ABC]$/.test(action)) return attacking(base, action, age, motion);
  const breath = Math.sin(frame / 7);
  return moved(base, 0, breath - 1, 0.02 * breath);
}

function reeling(base) {
  return { ...moved(base, -1, -2, -0.55), nod: -0.35, hands: [[22, -8], [8, -22]] };
}

function striding(base, phase, stride) {
  const foot = (angle) => [stride * Math.sin(angle) - 3, 4 + 0.45 * stride * Math.max(0, Math.cos(angle))];
  return { ...moved(base, 0, Math.cos(2 * phase), 0), feet: [foot(phase), foot(phase + Math.PI)] };
}

function attacking(base, action, age, { frames, startup, active, fires, target }) {
  const kicks = action.endsWith("B") ? !action.includes("F_D_DF") : target[1] < base.hip[1] - 8;
  const style = fires || action.startsWith("THROW") ? push : kicks ? kick : punch;
  const [ready, out] = style(base, target);
  const held = Math.min(startup + (fires ? 8 : active) + 2, frames - 1);
  return animate(age, [[0, base], [startup * 0.6, ready], [startup, out], [held, out], [frames, base]]);
}

// Each of these returns the pose that winds up, and the one that strikes at a target.

function punch(base, [forward, up]) {
  const rises = up > shoulderOf(base)[1] + 12;
  const lunge = clamp(forward - 42, 0, 14);
  const out = rises ? { ...moved(base, 6, 6, -0.1 - base.lean / 2), nod: -0.35 } : moved(base, lunge, -2, 0.25);
  const [x, y] = shoulderOf(out);
  return [
    { ...moved(base, -3, rises ? -8 : -1, -0.1), hands: [[22, 2], [-6, -11]] },
    { ...out, hands: [[6, -8], [forward - 4 - x, up - y + (rises ? 14 : 0)]] },
  ];
}

function kick(base, [forward, up]) {
  const out = moved(base, clamp(forward - 48, 0, 16), base === CROUCH ? -4 : 3, 0);
  const lean = -clamp(0.45 + (up - out.hip[1]) / 90, 0.1, 0.9);
  const standing = [out.hip[0] + (base === CROUCH ? 4 : -8), base.feet[0][1]];
  return [
    { ...moved(base, 0, 1, -0.15), feet: [standing, [8, base.hip[1] * 0.55]] },
    { ...out, lean, nod: -lean * 0.7, hands: [[16, 2], [-13, -15]], feet: [standing, [forward - 5, Math.max(up, 6)]] },
  ];
}

function push(base, [, up]) {
  const out = moved(base, 5, -4, 0.2);
  const height = clamp(up - shoulderOf(out)[1], -18, 8);
  return [
    { ...moved(base, -4, -3, -0.15), hands: [[-2, -14], [-9, -17]] },
    { ...out, hands: [[29, height + 5], [29, height - 3]] },
  ];
}
