// Drop zones. A file is sent as the raw body of a POST, so the browser never holds it in memory.
((app) => {
  /**
   * @param {File} file
   * @param {URLSearchParams} query
   * @returns {Promise<{job?: string, upload?: string}>} empty if the user cancelled
   */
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

  /**
   * Files that come together are sent one after another, and read as one table.
   * @param {File[]} files
   * @param {string} purpose "table", "added" or "new-rows"
   */
  async function upload(files, purpose) {
    const query = new URLSearchParams({ purpose, page: purpose === "new-rows" ? location.pathname : "/" });
    if (purpose !== "table") query.set("project", app.project() ?? "");
    files.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    try {
      if (purpose === "new-rows" && files.length > 1) throw new Error("New rows come from one file at a time.");
      for (const file of files) {
        query.set("name", file.name);
        query.set("size", String(file.size));
        if (file === files.at(-1)) query.delete("more");
        else query.set("more", "");
        await app.ask(`upload/room?${query}`, { method: "POST" });
        const reply = await send(file, query);
        if (reply.job) app.follow(reply.job);
        if (!reply.upload) return;
        query.set("upload", reply.upload);
      }
    } catch (error) {
      app.report(/** @type {Error} */ (error));
    }
  }

  /** @param {string} purpose */
  function fileInput(purpose) {
    const input = app.make("input", { type: "file", multiple: purpose !== "new-rows" });
    input.onchange = async () => {
      await upload([...(input.files ?? [])], purpose);
      input.value = "";
    };
    return input;
  }

  /** @param {HTMLElement} zone */
  const purposeOf = (zone) => zone.dataset.upload ?? "added";

  app.onAppear("[data-upload]", (zone) => {
    zone.append(Object.assign(fileInput(purposeOf(zone)), { ariaLabel: zone.innerText || "Choose a file" }));
  });
  app.onAppear("[data-add]", (button) => {
    const input = fileInput("added");
    button.onclick = () => input.click();
  });

  /**
   * A file may be dropped anywhere: on a page without a zone, the browser would leave the app to show it.
   * @param {DragEvent} event
   * @returns {HTMLElement | null}
   */
  const zoneFor = ({ target }) =>
    (target instanceof Element && target.closest("[data-upload], [data-add]")) || document.querySelector('[data-upload="table"]');
  /** @param {DragEvent} event */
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
    if (zone) upload([...(event.dataTransfer?.files ?? [])], purposeOf(zone));
    else app.toast("To open another table, drop it on the Data page.", "notice");
  });
})(window.betascope);
