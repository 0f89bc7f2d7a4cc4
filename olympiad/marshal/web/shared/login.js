// On a login page, changing the language keeps the seat or name that has been typed.

const typed = /** @type {HTMLInputElement} */ (document.querySelector("input:not([type])"));
for (const link of document.querySelectorAll("a")) {
  link.onclick = () => {
    link.search += `&${new URLSearchParams({ [typed.name]: typed.value })}`;
  };
}
