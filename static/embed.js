// Defines <raftarium-player>. It works as a classic script and as a module, and its name never changes.
(() => {
  const script = document.currentScript?.src;
  const base = script || [...document.querySelectorAll("script[type=module][src]")].map(({ src }) => src).find((src) => /\/embed\.js([?#]|$)/.test(src));
  const reserved = new CSSStyleSheet();
  reserved.replaceSync(":where(raftarium-player:not(:defined)) { display: block; height: 680px; margin-block: 1em; overflow: auto }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, reserved];

  import(script ? new URL("@@player@@", script).href : "./@@player@@").catch((error) => {
    console.warn("Raftarium's player could not be loaded, so it is shown in a frame, with no methods or events.", error);
    if (!base || customElements.get("raftarium-player")) return;
    // A host that sends no CORS headers can still be framed.
    customElements.define(
      "raftarium-player",
      class extends HTMLElement {
        connectedCallback() {
          if (this.shadowRoot) return;
          const settings = new URLSearchParams([...this.attributes].map(({ name, value }) => [name, value]));
          if (settings.has("src")) settings.set("src", new URL(settings.get("src"), document.baseURI).href);
          settings.set("code", this.textContent);
          const frame = document.createElement("iframe");
          Object.assign(frame, { title: "Raftarium player", src: new URL(`embed.html#${settings}`, base).href });
          frame.style.cssText = "display: block; width: 100%; height: 680px; border: 0";
          this.attachShadow({ mode: "open" }).append(frame);
        }
      },
    );
  });
})();
