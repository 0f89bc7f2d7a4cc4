// Copies that lie beside a file, such as answer.edited-1.txt and answer.restored-1.txt.

/** @import { Contents } from "@jupyterlab/services" */

/**
 * Only a 404 shows that there is no such file. After any other failure, it must not be written over.
 * @param {Contents.IManager} contents @param {string} path
 */
export function lookAt(contents, path) {
  return contents.get(path, { content: false }).catch((error) => {
    if (error.response?.status !== 404) throw error;
  });
}

/** @param {Contents.IManager} contents @param {string} path @param {string} kind Such as "edited". */
export async function freeName(contents, path, kind) {
  for (let number = 1; ; number++) {
    const name = path.replace(/(?<=[^/])(\.[^./]*)?$/, `.${kind}-${number}$1`);
    if (!(await lookAt(contents, name))) return name;
  }
}
