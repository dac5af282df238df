// Keeps a served page up to date without disturbing its reader, and keeps its addresses short.

const kFocusable = 'a, button, input, select, summary, [tabindex]';
const kSavedView = 'cluster-status view';
const kRetryMs = 10_000;

/** When the data on the page arrived. A laptop's sleep counts, so it is the wall clock's time. */
let arrivedAt = Date.now();
let triedAt = Date.now();
let isUpdating = false;
let isOutOfTouch = false;

/**
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(root, selector) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

// Forms

/** @returns {HTMLInputElement[]} The lists too, which have all that is used of an input. */
function controls() {
  return /** @type {HTMLInputElement[]} */ (all(document, '[data-usual]'));
}

/** @param {HTMLInputElement} control */
function valueOf(control) {
  return control.type === 'checkbox' ? String(Number(control.checked)) : control.value;
}

/**
 * @param {HTMLInputElement} control
 * @param {string} value
 */
function setValue(control, value) {
  if (control.type === 'checkbox') {
    control.checked = value === '1';
  } else {
    control.value = value;
  }
  control.dataset.edited = '';
}

/** @param {SubmitEvent} event */
function sendForm(event) {
  event.preventDefault();
  const address = new URL(location.pathname, location.href);
  for (const control of controls()) {
    if (valueOf(control) !== control.dataset.usual) {
      address.searchParams.set(control.name, valueOf(control));
    }
  }
  address.hash = /** @type {HTMLElement} */ (event.target).dataset.anchor ?? '';
  if (address.hash && address.search === location.search) {
    // The browser would only scroll.
    location.assign(address);
    location.reload();
  } else {
    location.assign(address);
  }
}

// What the reader has done to the page

function captureView() {
  const edited = controls().filter((control) => 'edited' in control.dataset);
  return {
    address: location.href,
    top: scrollY,
    values: Object.fromEntries(edited.map((control) => [control.name, valueOf(control)])),
    open: Object.fromEntries(all(document, 'details').map((fold) => [fold.id, fold.hasAttribute('open')])),
    scrolled: all(document, '.scroll').map((box) => [box.scrollLeft, box.scrollTop]),
  };
}

/** @param {ReturnType<typeof captureView>} view */
function restoreView(view) {
  for (const control of controls()) {
    if (control.name in view.values && valueOf(control) !== view.values[control.name]) {
      setValue(control, view.values[control.name]);
    }
  }
  for (const fold of all(document, 'details')) {
    if (fold.id in view.open) fold.toggleAttribute('open', view.open[fold.id]);
  }
  all(document, '.scroll').forEach((box, index) => {
    [box.scrollLeft, box.scrollTop] = view.scrolled[index] ?? [0, 0];
  });
  if (scrollY !== view.top) scrollTo(scrollX, view.top);
}

// After a reload all of it comes back, and after the form was sent its further options stay open.
function restoreSavedView() {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const view = JSON.parse(sessionStorage.getItem(kSavedView) ?? 'null');
  if (view === null) return;
  if (navigation?.type === 'reload' && view.address === location.href) {
    restoreView(view);
  } else if (view.open['more-fields'] && new URL(view.address).pathname === location.pathname) {
    document.getElementById('more-fields')?.setAttribute('open', '');
  }
}

// Bringing it up to date

/**
 * As the server's `format_duration`.
 * @param {number} seconds
 */
function durationText(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`.replace(' 0h', '');
  if (hours >= 1) return `${hours}h ${minutes % 60}m`.replace(' 0m', '');
  return minutes >= 1 ? `${minutes}m` : `${seconds}s`;
}

function showAges() {
  const passed = Math.max(0, Math.floor((Date.now() - arrivedAt) / 1000));
  for (const line of all(document, '.age')) {
    const age = Number(line.dataset.age) + passed;
    all(line, 'span')[0].textContent = durationText(age);
    line.classList.toggle('old', isOutOfTouch || age > Number(line.dataset.oldAfter));
  }
}

function showOutOfTouch() {
  if (isOutOfTouch) return;
  isOutOfTouch = true;
  const notice = document.createElement('div');
  notice.className = 'notice failure';
  notice.setAttribute('role', 'alert');
  notice.textContent = 'The server does not answer, so this page is out of date. Is cluster-status serve running?';
  document.getElementById('status')?.append(notice);
}

/**
 * @param {HTMLElement} region
 * @param {HTMLElement} fresh
 */
function replaceRegion(region, fresh) {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  // Replacing it would close an open list, and move the caret.
  if (region.contains(focused) && focused.closest('form')) return;
  const place = all(region, kFocusable).indexOf(focused);
  region.replaceChildren(...fresh.childNodes);
  all(region, kFocusable)[place]?.focus({ preventScroll: true });
}

/** @param {Document} fresh */
function takeOver(fresh) {
  const view = captureView();
  const [main, freshMain] = [document, fresh].map((page) => all(page, 'main')[0]);
  const [regions, freshRegions] = [main, freshMain].map((root) => all(root, '[data-live]'));
  main.dataset.reload = freshMain.dataset.reload;
  document.title = fresh.title;
  all(document, 'style')[0].textContent = all(fresh, 'style')[0].textContent;
  if (regions.map(({ id }) => id).join() === freshRegions.map(({ id }) => id).join()) {
    regions.forEach((region, index) => replaceRegion(region, freshRegions[index]));
  } else {
    main.replaceChildren(...freshMain.childNodes);
  }
  restoreView(view);
}

async function update() {
  isUpdating = true;
  try {
    const response = await fetch(location.href, { headers: { Accept: 'text/html' } });
    takeOver(new DOMParser().parseFromString(await response.text(), 'text/html'));
    arrivedAt = Date.now();
    isOutOfTouch = false;
  } catch {
    showOutOfTouch();
  } finally {
    triedAt = Date.now();
    isUpdating = false;
  }
}

// A page that nobody sees asks nothing, and text that is being copied stays.
function tick() {
  if (document.hidden) return;
  showAges();
  const pause = isOutOfTouch ? kRetryMs : 1000 * Number(all(document, 'main')[0].dataset.reload);
  const isDue = pause > 0 && Math.abs(Date.now() - triedAt) >= pause;
  if (isDue && !isUpdating && getSelection()?.isCollapsed !== false) update();
}

addEventListener('submit', sendForm);
addEventListener('input', (event) => {
  /** @type {HTMLElement} */ (event.target).dataset.edited = '';
});
addEventListener('pagehide', () => sessionStorage.setItem(kSavedView, JSON.stringify(captureView())));
document.addEventListener('visibilitychange', tick);
setInterval(tick, 1000);
restoreSavedView();
