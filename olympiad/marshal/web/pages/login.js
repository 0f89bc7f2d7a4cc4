// Changing the language keeps what has been typed, but for the password.

const typed = document.querySelector("input:not([type])");
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = () => (link.search += `&${new URLSearchParams({ [typed.name]: typed.value })}`);
}
