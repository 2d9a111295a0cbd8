// The keys that the person holds, from the keyboard, any gamepad and the pad on the screen.
const [A, B, C, DOWN, LEFT, RIGHT, UP] = [1, 2, 4, 8, 16, 32, 64];
// By the keys' places, so that every layout of keyboard works alike.
const KEYBOARD = {
  ArrowDown: DOWN, ArrowLeft: LEFT, ArrowRight: RIGHT, ArrowUp: UP, KeyZ: A, KeyX: B, KeyC: C,
  KeyS: DOWN, KeyA: LEFT, KeyD: RIGHT, KeyW: UP, KeyJ: A, KeyK: B, KeyL: C,
};
// By the buttons' numbers in the standard layout of gamepads.
const GAMEPAD = { 0: A, 1: B, 2: C, 3: C, 12: UP, 13: DOWN, 14: LEFT, 15: RIGHT };
const GAMEPAD_START = 9;
const DEAD_ZONE = { stick: 0.5, screen: 0.25 };
const OCTANTS = [RIGHT, RIGHT | DOWN, DOWN, DOWN | LEFT, LEFT, LEFT | UP, UP, UP | RIGHT];

function direction(x, y, deadZone) {
  return Math.hypot(x, y) < deadZone ? 0 : OCTANTS.at(Math.round((4 * Math.atan2(y, x)) / Math.PI));
}

// `read` gives the keys held, with any that were tapped since `forgetTaps`.
export function watchControls(pad, { isPlaying, onStart }) {
  const held = new Map(); // by a key's code or a pointer's id
  let tapped = 0, startWasDown = false;

  function press(source, keys) {
    tapped |= keys & ~held.get(source);
    held.set(source, keys);
  }

  addEventListener("keydown", (event) => {
    if (!(event.code in KEYBOARD) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (isPlaying()) event.preventDefault(); // in a pause, the arrows scroll the move list
    press(event.code, KEYBOARD[event.code]);
  });
  addEventListener("keyup", ({ code }) => held.delete(code));
  addEventListener("blur", () => held.clear());

  for (const control of pad.children) {
    const keysAt = ({ clientX, clientY }) => {
      if (control.dataset.key) return Number(control.dataset.key);
      const { x, y, width, height } = control.getBoundingClientRect();
      return direction((2 * (clientX - x)) / width - 1, (2 * (clientY - y)) / height - 1, DEAD_ZONE.screen);
    };
    control.onpointerdown = (event) => {
      control.setPointerCapture(event.pointerId);
      press(event.pointerId, keysAt(event));
    };
    control.onpointermove = (event) => {
      if (held.has(event.pointerId)) held.set(event.pointerId, keysAt(event));
    };
    control.onlostpointercapture = ({ pointerId }) => held.delete(pointerId);
    control.oncontextmenu = (event) => event.preventDefault(); // a long touch is a held key
  }

  function read() {
    let keys = tapped, startIsDown = false;
    for (const each of held.values()) keys |= each;
    for (const { buttons, axes } of navigator.getGamepads().filter(Boolean)) {
      keys |= direction(axes[0] ?? 0, axes[1] ?? 0, DEAD_ZONE.stick);
      for (const number in GAMEPAD) if (buttons[number]?.pressed) keys |= GAMEPAD[number];
      startIsDown ||= buttons[GAMEPAD_START]?.pressed;
    }
    if (startIsDown && !startWasDown) onStart();
    startWasDown = startIsDown;
    return keys;
  }

  return { read, forgetTaps: () => (tapped = 0) };
}
