// Putting JupyterLab itself into the page's language, if the event has its language pack.

import { clock, plainFetch } from "../../shared/clock.js";

const SETTING = "/lab/api/settings/@jupyterlab/translation-extension:plugin";

/** @param {string} path */
const read = async (path) => (await plainFetch(path)).json();

/** Returns whether the language changed, so that the page must load again. A contestant's own choice is kept. */
export async function translateJupyterLab() {
  const { language } = clock.said;
  if (language.split("-")[0] === "en" || (await read(SETTING)).settings.locale) return false;
  const { data } = await read("/lab/api/translations");
  const packs = Object.keys(data).filter((each) => each.split("_")[0] === language.split("-")[0]);
  const region = new Intl.Locale(language).maximize().region;
  const locale = packs.find((each) => each.endsWith(`_${region}`)) ?? packs[0];
  const body = JSON.stringify({ raw: JSON.stringify({ locale }) });
  return Boolean(locale) && (await plainFetch(SETTING, { method: "PUT", body })).ok;
}
