// Drop zones. A file is sent as the raw body of a POST, so the browser never holds it in memory.
((app) => {
  function send(file, query) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      const bar = app.activity(`Uploading ${file.name}`, () => request.abort());
      request.upload.onprogress = (event) => bar.update(event.loaded / event.total);
      request.onloadend = bar.end;
      request.onabort = () => resolve({});
      request.onerror = () => reject(new Error("The upload broke off. Your current table is unchanged."));
      request.onload = () =>
        request.status === 200 ? resolve(request.response) : reject(new Error(request.response?.error ?? "The upload was refused."));
      request.open("POST", `/api/upload?${query}`);
      request.responseType = "json";
      request.setRequestHeader("Content-Type", "application/octet-stream");
      request.send(file);
    });
  }

  async function upload(file, zone) {
    const query = new URLSearchParams({ name: file.name, size: file.size, page: location.pathname });
    if (zone.dataset.upload === "new-rows") query.set("project", app.project());
    else query.set("page", "/");
    try {
      await app.ask(`upload/room?${query}`, { method: "POST" });
      const { job } = await send(file, query);
      if (job) app.follow(job);
    } catch (error) {
      app.report(error);
    }
  }

  app.onAppear("[data-upload]", (zone) => {
    const input = app.make("input", { type: "file", ariaLabel: zone.innerText || "Choose a file" });
    input.onchange = async () => {
      if (input.files.length) await upload(input.files[0], zone);
      input.value = "";
    };
    zone.append(input);
  });

  // A file may be dropped anywhere: on a page without a zone, the browser would leave the app to show it.
  const zoneFor = (event) => event.target.closest?.("[data-upload]") ?? document.querySelector('[data-upload="table"]');
  const holdsFiles = (event) => event.dataTransfer?.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    zoneFor(event)?.classList.add("over");
  });
  document.addEventListener("dragleave", (event) => zoneFor(event)?.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    const zone = zoneFor(event);
    zone?.classList.remove("over");
    if (zone) upload(event.dataTransfer.files[0], zone);
    else app.toast("To open another table, drop it on the Data page.", "notice");
  });
})(window.betascope);
