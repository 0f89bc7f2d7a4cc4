// All that is open in JupyterLab. From a tab's menu, a contestant can move it to any of these areas.

const AREAS = ["main", "down", "left", "right"];

export const openWidgets = (app) => AREAS.flatMap((area) => [...app.shell.widgets(area)]);
