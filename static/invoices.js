// Sending an invoice's file, and the rows of its review. Uses caderninho.js.
"use strict";

{
  const LARGEST_FILE = 10 * 1024 * 1024;

  const send = (form, files) => {
    if (files.length > 1) return complain("Envie um arquivo por vez, ou junte os XMLs em um ZIP.");
    if (files[0]?.size > LARGEST_FILE) return complain(`${files[0].name} passa de 10 MiB.`);
    form.elements.file.files = files;
    if (files.length) form.requestSubmit();
  };
  on("change", "[data-pick]", (form, { target }) => send(form, target.files));
  for (const type of ["dragover", "drop"]) {
    on(type, "body:has([data-pick])", (body, event) => {
      event.preventDefault();
      if (type === "drop") send(body.querySelector("[data-pick]"), event.dataTransfer.files);
    });
  }

  // There is always a blank row at the end.
  on("input", "[data-row]", (row) => {
    if (!row.nextElementSibling) {
      const next = row.cloneNode(true);
      next.dataset.row = Number(row.dataset.row) + 1;
      next.ariaLabel = `Item ${Number(next.dataset.row) + 1}`;
      for (const input of next.elements) Object.assign(input, { name: input.name.replace(/^\d+/, next.dataset.row), value: "" });
      row.after(next);
    }
    row.dataset.typed = "";
  });

  // Only the rows that were touched are sent: 990 of them would pass the server's limit on fields.
  document.querySelector("[data-review]")?.addEventListener("formdata", ({ target, formData }) => {
    for (const input of target.querySelectorAll("[data-row]:not([data-typed]) input")) formData.delete(input.name);
  });
}
