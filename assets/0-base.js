// What the other scripts share. Dash loads this one first, by its name. They are plain scripts with one global scope.

/**
 * @typedef {object} Basics
 * @property {(selector: string, setUp: (element: HTMLElement) => unknown) => void} onAppear
 *   Call `setUp` once for each element that matches, now or later.
 * @property {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties?: object, ...children: (Node | string)[]) => HTMLElementTagNameMap[Tag]} make
 *   A new element. Its children are elements or plain text, never markup.
 * @property {(id: string | object, props: object) => void} setProps Of a Dash component.
 * @property {() => string | undefined} project The id of the page's project.
 *
 * @typedef {object} Services What server.js, work.js and live.js add.
 * @property {(path: string, options?: RequestInit) => Promise<Response>} ask
 * @property {new (message: string) => Error} Offline What `ask` throws when the server is away.
 * @property {(error: any) => void} report
 * @property {(message: string, kind?: "alert" | "notice") => void} toast
 * @property {(label: string | Node, cancel: () => unknown) => {update: (share: number) => void, end: () => void}} activity
 * @property {(path?: string) => void} visit
 * @property {(job: string) => Promise<JobStatus>} follow
 * @property {(effect: Effect) => void} carryOut
 * @property {{refresh: () => unknown}} live
 */

/** Loaded before this script. @type {any} */
var Plotly;
/** @type {any} */
var dash_clientside;

var betascope = (() => {
  /** @type {{selector: string, seen: WeakSet<Element>, setUp: (element: HTMLElement) => unknown}[]} */
  const watchers = [];

  function look() {
    for (const { selector, seen, setUp } of watchers) {
      for (const element of document.querySelectorAll(selector)) {
        if (!seen.has(element)) {
          seen.add(element);
          setUp(/** @type {HTMLElement} */ (element));
        }
      }
    }
  }

  /** Places that change all the time, and never gain anything that is watched for. @param {MutationRecord} change */
  const isRoutine = ({ target }) => target instanceof Element && target.closest(".figure, .player, [data-text], .ag-root");
  new MutationObserver((changes) => changes.every(isRoutine) || look()).observe(document.documentElement, {
    childList: true,
    subtree: true,
  });
  document.addEventListener("DOMContentLoaded", look);

  /** @type {Basics} */
  const basics = {
    onAppear: (selector, setUp) => watchers.push({ selector, setUp, seen: new WeakSet() }),
    make(tag, properties = {}, ...children) {
      const element = Object.assign(document.createElement(tag), properties);
      element.append(...children);
      return element;
    },
    setProps: (id, props) => dash_clientside.set_props(id, props),
    project: () => document.querySelector("[data-project]")?.getAttribute("data-project") ?? undefined,
  };
  return /** @type {Basics & Services} */ (basics);
})();
