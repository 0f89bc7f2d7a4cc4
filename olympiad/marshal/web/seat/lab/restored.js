// A version that is restored from history lies beside its file, where no hand-in takes it. This says
// so, and offers to put it in the file's place.

import { word } from "../../shared/words.js";
import { setBanners, storageKey } from "../banners.js";
import { freeName, lookAt } from "./copies.js";
import { openDocuments } from "./documents.js";

const AS_BYTES = /** @type {const} */ ({ type: "file", format: "base64" });

/** @type {Map<string, string>} By copy, the file that it is a version of. */
const offers = new Map();
/** @type {Set<string>} The copies that the seat last reported. */
let reported = new Set();

/** @param {Lab} app @param {string} copy @param {string} file */
export function offerRestored(app, copy, file) {
  localStorage.removeItem(storageKey(`restored/${copy}`)); // An earlier copy may have had this name.
  offers.set(copy, file);
  show(app);
}

/** The staff restore files too, which only the seat notices. @param {Lab} app @param {[string, string][]} found */
export function followRestored(app, found) {
  for (const copy of reported) if (!found.some(([each]) => each === copy)) offers.delete(copy);
  for (const [copy, file] of found) if (!reported.has(copy)) offers.set(copy, file);
  reported = new Set(found.map(([copy]) => copy));
  show(app);
}

/** @param {Lab} app */
function show(app) {
  /** @param {[string, string]} offer @returns {Banner} */
  const bannerOf = ([copy, file]) => ({
    id: `restored/${copy}`,
    kind: "news",
    text: word("only a copy", { copy, file }),
    choices: [[word("use the copy"), () => use(app, copy, file)]],
  });
  setBanners("restored", [...offers].map(bannerOf));
}

/** @param {Lab} app @param {string} copy @param {string} file */
async function use(app, copy, file) {
  offers.delete(copy);
  show(app);
  const id = `used/${Date.now()}`;
  const told = await swap(app, copy, file).then(
    (aside) => ({ id, kind: "news", text: word(aside ? "copy used" : "copy renamed", { file, aside }) }),
    () => ({ id, text: word("copy not used", { copy, file }) }),
  );
  setBanners("used", [/** @type {Banner} */ (told)]);
}

/**
 * The file is written and not renamed, so that it keeps its tab and its kernel.
 * @param {Lab} app @param {string} copy @param {string} file
 * @returns {Promise<string | undefined>} Where the file's own content has gone, if it had any.
 */
async function swap(app, copy, file) {
  const { contents } = app.serviceManager;
  const open = openDocuments(app).filter(({ path }) => path === file || path === copy);
  await Promise.all(open.map((each) => each.isEdited && each.save()));
  if (open.some((each) => each.isEdited)) throw new Error("not saved");
  /** @param {string} from @param {string} to */
  const write = async (from, to) => {
    const { content } = await contents.get(from, { ...AS_BYTES, content: true });
    await contents.save(to, { ...AS_BYTES, content });
  };
  const aside = (await lookAt(contents, file)) ? await freeName(contents, file, "replaced") : undefined;
  if (aside) await write(file, aside);
  await write(copy, file);
  await Promise.all(open.map(({ path, context }) => path === file && context.revert()));
  if (!open.some(({ path }) => path === copy)) await contents.delete(copy);
  return aside;
}
