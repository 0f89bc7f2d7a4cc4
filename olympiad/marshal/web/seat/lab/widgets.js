// Everything that is open in JupyterLab. From a tab's menu, a contestant can move it to any of these areas.

const AREAS = ["main", "down", "left", "right"];

/** @param {Lab} app @returns {OpenWidget[]} */
export function openWidgets(app) {
  return AREAS.flatMap((area) => {
    try {
      return [...app.shell.widgets(area)];
    } catch {
      return []; // JupyterLab 4.4 and earlier throw when they are asked for "down".
    }
  });
}

/** The path of the file that has the focus. */
export const currentPath = () =>
  /** @type {OpenWidget | null} */ (window.jupyterapp?.shell.currentWidget)?.context?.path;
