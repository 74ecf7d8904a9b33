// The inline script of a single HTML file. It loads the app, which the content security policy allows by hash.
import { APP_SCRIPT_FILE } from "../../../publish/site-files";
import { readEmbeddedFile } from "./embedded-files";

readEmbeddedFile(APP_SCRIPT_FILE)
  .then((file) => file!.text())
  .then((text) => document.head.append(Object.assign(document.createElement("script"), { text })))
  .catch(() => document.body.append("This file is damaged, or this browser is too old to open it."));
