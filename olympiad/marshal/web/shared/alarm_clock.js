// A worker that answers after the time it is given. A browser slows the timers of a tab that is out
// of sight to one a minute, but not a worker's.

addEventListener("message", ({ data: [id, milliseconds] }) => setTimeout(() => postMessage(id), milliseconds));
