// Putting JupyterLab itself into the page's language, if the event has its language pack.

import { clock, plainFetch } from "./clock.js";

const SETTING = "/lab/api/settings/@jupyterlab/translation-extension:plugin";

// Whether it changed, so that the page must load again. A contestant's own choice stays.
export async function translateJupyterLab() {
  const read = async (path) => (await plainFetch(path)).json();
  const { language } = clock.said;
  if (language === "en" || (await read(SETTING)).settings.locale) return false;
  const locale = Object.keys((await read("/lab/api/translations")).data).find((each) => each.split("_")[0] === language);
  const body = JSON.stringify({ raw: JSON.stringify({ locale }) });
  return Boolean(locale) && (await plainFetch(SETTING, { method: "PUT", body })).ok;
}
