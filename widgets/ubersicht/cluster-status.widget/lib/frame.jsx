// Übersicht takes every .jsx file for a widget, except under lib/.
import { React } from 'uebersicht';

// The shell script's card kept its place under the same key, so ours appears where that one was.
const POSITION = 'cluster-queue-pos';
const MARGIN = 24;

const onScreen = ({ x, y }) => ({
  x: Math.max(0, Math.min(x, window.innerWidth - 120)),
  y: Math.max(0, Math.min(y, window.innerHeight - 120)),
});

function withStorage(use) {
  try {
    return use(window.localStorage);
  } catch (error) {
    return error && null;
  }
}

// Null for a card that was never dragged. It stands at the top right, however wide the screen is.
function savedPosition() {
  const saved = withStorage((storage) => JSON.parse(storage.getItem(POSITION)));
  return saved && Number.isFinite(saved.x) && Number.isFinite(saved.y) ? onScreen(saved) : null;
}

export function Frame({ children }) {
  const [position, setPosition] = React.useState(savedPosition);
  const drag = (down) => {
    if (down.button !== 0 || down.target.closest('button, a')) return;
    const box = down.currentTarget.getBoundingClientRect();
    const [dx, dy] = [box.left - down.clientX, box.top - down.clientY];
    const move = (event) => {
      const next = onScreen({ x: event.clientX + dx, y: event.clientY + dy });
      setPosition(next);
      withStorage((storage) => storage.setItem(POSITION, JSON.stringify(next)));
    };
    window.addEventListener('mousemove', move);
    window.addEventListener('mouseup', () => window.removeEventListener('mousemove', move), { once: true });
  };
  const reset = (event) => {
    if (event.target.closest('button, a')) return;
    withStorage((storage) => storage.removeItem(POSITION));
    setPosition(null);
  };
  const place = position ? { left: position.x, top: position.y } : { right: MARGIN, top: MARGIN };
  return (
    <div
      className="card"
      style={{ ...place, maxHeight: `calc(100vh - ${place.top + 12}px)` }}
      onMouseDown={drag}
      onDoubleClick={reset}
    >
      {children}
    </div>
  );
}

// A throw while drawing would stop Übersicht's polling until the widget is reloaded.
export class Guard extends React.Component {
  constructor(props) {
    super(props);
    this.state = { failed: false };
  }

  static getDerivedStateFromError() {
    return { failed: true };
  }

  static getDerivedStateFromProps(props, state) {
    return props.input === state.input ? null : { failed: false, input: props.input };
  }

  render() {
    return this.state.failed ? this.props.fallback : this.props.children;
  }
}
