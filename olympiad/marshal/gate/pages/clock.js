// The countdown, on the waiting page and in JupyterLab. It only shows: the gate decides.
// It counts from the gate's last answer, so the laptop's own clock does not matter.
(() => {
  const inLab = !document.getElementById("olympiad-time");
  if (inLab) {
    // A curtain, not another page: what is not yet saved must survive a pause.
    document.body.insertAdjacentHTML("beforeend", `
      <link rel="stylesheet" href="/_olympiad/lab.css">
      <p id="olympiad-time" role="timer"></p>
      <dialog id="olympiad-curtain" aria-labelledby="olympiad-phase">
        <h1 id="olympiad-phase"></h1><p id="olympiad-more"></p>
      </dialog>`);
  }
  const part = (name) => document.getElementById(`olympiad-${name}`);
  const say = (name, text) => part(name).textContent !== text && (part(name).textContent = text);
  const isOpen = (phase) => ["open", "running", "review"].includes(phase);
  let state, heardAt, lastSave = 0;

  function secondsLeft() {
    const passed = state.phase === "paused" ? 0 : (performance.now() - heardAt) / 1000;
    return state.seconds === null ? null : Math.max(0, state.seconds - passed);
  }

  function draw() {
    if (!state) return;
    const { phase, words } = state, left = secondsLeft();
    const counting = phase === "running" || phase === "paused";
    if (left === null) {
      say("time", phase === "review" ? words.review : "");
    } else {
      const whole = Math.ceil(left), rest = new Date(whole * 1000).toISOString().slice(13, 19);
      say("time", `${words[counting ? "left" : "starts in"]} ${Math.floor(whole / 3600)}${rest}`);
    }
    part("time").classList.toggle("soon", counting && left < 300);
    if (!isOpen(phase)) {
      say("phase", words[phase]);
      say("more", words[`${phase} more`]);
    }
    if (!inLab) return;
    if (isOpen(phase)) part("curtain").close();
    else if (!part("curtain").open) part("curtain").showModal();
    // Only what is saved is collected. The last save is done well before the processes end.
    if (phase === "running" && left < 15 && left > 0.7 && performance.now() - lastSave > 1000) {
      lastSave = performance.now();
      window.jupyterapp?.commands.execute("docmanager:save-all");
    }
  }

  // JupyterLab takes a refusal to mean that its kernel is dead. So while the gate is shut, its
  // requests wait, and after a pause it carries on as if they had been slow.
  const fetchOnce = window.fetch.bind(window);
  window.fetch = async (...given) => {
    const request = new Request(...given);
    for (;;) {
      const answer = await fetchOnce(request.clone());
      if (answer.status !== 423 || state?.phase === "review") return answer;
      do await new Promise((done) => setTimeout(done, 500));
      while (!isOpen(state?.phase));
    }
  };

  // A terminal stops trying after a while, and a kernel shows as unknown until it is asked.
  function reconnect() {
    for (const widget of window.jupyterapp?.shell.widgets("main") ?? []) {
      widget.sessionContext?.session?.kernel?.requestKernelInfo();
      widget.content?.session?.reconnect?.();
    }
  }

  async function ask() {
    try {
      const answer = await fetch("/_olympiad/now", { signal: AbortSignal.timeout(5000) });
      if (answer.status === 403 || answer.status === 421) return location.assign("/_olympiad/wait");
      const before = state?.phase;
      state = await answer.json();
      heardAt = performance.now();
      if (!inLab && isOpen(state.phase)) return location.assign("/lab");
      if (before === "paused" && state.phase === "running") reconnect();
      // After a deadline the server is a new one, and so may the round be.
      if ((before === "over" || before === "review") && isOpen(state.phase) && state.phase !== before) {
        return location.reload();
      }
    } catch {
      // The gate is away for a moment. Go on counting.
    }
    const left = state && state.phase !== "paused" ? secondsLeft() : null;
    setTimeout(ask, left ? Math.min(1000, left * 1000 + 20) : 1000);
  }

  setInterval(draw, 200);
  ask();
})();
