// What both panels' pages share: talking to the extension, and building elements from text.

import type { FromPage, ToPage } from "../src/protocol";

const host = acquireVsCodeApi();

export function send(message: FromPage): void {
  host.postMessage(message);
}

/** Strings among the children become text nodes, so a rule's text can never become markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(className: string, text: string, onclick: () => void): HTMLButtonElement {
  return Object.assign(element("button", className, text), { onclick });
}

/** Draws each answer. An error is shown above the last good drawing. */
export function listen<Content>(draw: (content: Content, uri: string) => void | Promise<void>): void {
  const banner = Object.assign(element("p", "error"), { role: "alert" });
  document.body.prepend(banner);
  window.addEventListener("message", async ({ data }: MessageEvent<ToPage<Content>>) => {
    try {
      if ("error" in data) throw new Error(data.error);
      await draw(data.content, data.uri);
      banner.textContent = "";
    } catch (error) {
      banner.textContent = (error as Error).message;
    }
  });
  send({ kind: "ready" });
}
